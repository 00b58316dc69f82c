"""The folder of results, which changes only once every new file is whole."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec

from arfx.errors import ArfxError
from arfx.files import check_output

INDEX = "index.json"
VERSION = 1
_NAME = re.compile(r"moment_\d+\.(mp4|jpg)", re.IGNORECASE)


class Moment(msgspec.Struct):
    """Times are seconds in the recording; the names are of files beside the index."""

    clip: str
    still: str
    start: float
    end: float
    still_time: float
    score: float
    parts: dict[str, float]  # of the still's score


class Index(msgspec.Struct):
    version: int
    source: str
    moments: list[Moment]  # the best first


@dataclass(frozen=True)
class Folder:
    path: Path
    inputs: Sequence[Path]
    overwrite: bool

    def check(self) -> None:
        if self.path.exists() and not self.path.is_dir():
            raise ArfxError(f"{self.path}: not a folder; name a folder for the moments")
        for path in self._results():
            check_output(path, overwrite=self.overwrite, inputs=self.inputs)

    @contextmanager
    def staging(self) -> Iterator[Path]:
        """Yield a hidden folder to fill, the index included."""
        self.path.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(".partial", ".arfx-", self.path) as hidden:
            yield Path(hidden)
            self.check()  # something else may have taken a name meanwhile
            # An earlier run's extra stills could show a face that this run hides.
            for stale in self._listed():
                stale.unlink()
            for staged in sorted(Path(hidden).iterdir(), key=lambda path: path.name == INDEX):
                staged.replace(self.path / staged.name)

    def _results(self) -> list[Path]:
        files = sorted(self.path.iterdir()) if self.path.is_dir() else []
        return [path for path in files if path.name.lower() == INDEX or _NAME.fullmatch(path.name)]

    def _listed(self) -> list[Path]:
        try:
            index = msgspec.json.decode((self.path / INDEX).read_text("utf-8-sig"), type=Index)
        except (FileNotFoundError, UnicodeDecodeError, msgspec.DecodeError):
            return []
        names = {name for moment in index.moments for name in (moment.clip, moment.still)}
        return [path for path in self._results() if path.name in names]
