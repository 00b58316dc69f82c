"""A list that lives on disk, so that a long video takes no more memory than a short one."""

import pickle
import tempfile
from array import array
from collections.abc import Iterator
from pathlib import Path
from typing import Generic, TypeVar

from arfx.media.writer import reporting

T = TypeVar("T")


class Spool(Generic[T]):
    """The file has no name, so it goes with the process. It avoids /tmp, which may be memory."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        with reporting(folder):
            self._file = tempfile.TemporaryFile(dir=folder, buffering=0)  # noqa: SIM115
        self._spans = array("q")  # where each item begins, and its length
        self._end = 0

    def __len__(self) -> int:
        return len(self._spans) // 2

    def append(self, item: T) -> None:
        self._spans.extend(self._store(item))

    def __setitem__(self, index: int, item: T) -> None:
        self._spans[2 * index], self._spans[2 * index + 1] = self._store(item)

    def __getitem__(self, index: int) -> T:
        self._file.seek(self._spans[2 * index])
        item: T = pickle.loads(self._file.read(self._spans[2 * index + 1]))
        return item

    def __iter__(self) -> Iterator[T]:
        return map(self.__getitem__, range(len(self)))

    def clear(self) -> None:
        del self._spans[:]
        self._end = 0

    def close(self) -> None:
        self._file.close()

    def _store(self, item: T) -> tuple[int, int]:
        data = pickle.dumps(item, pickle.HIGHEST_PROTOCOL)
        self._file.seek(self._end)
        with reporting(self._folder):
            written = 0
            while written < len(data):
                written += self._file.write(data[written:])
        self._end += len(data)
        return self._end - len(data), len(data)
