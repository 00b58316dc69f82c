"""Progress bars on standard error."""

import sys
from collections.abc import Iterable, Iterator
from typing import NoReturn, TypeVar

from tqdm import tqdm

T = TypeVar("T")


def bar(label: str, total: int | None, unit: str, *, shown: bool) -> "tqdm[NoReturn]":
    """A log gets a line now and then, a terminal a moving bar."""
    interval = 0.1 if sys.stderr and sys.stderr.isatty() else 30
    return tqdm(
        desc=label,
        total=total,
        unit=unit,
        disable=not shown,
        mininterval=interval,
        maxinterval=max(interval, 10),
    )


def counted(frames: Iterable[T], label: str, estimate: int | None, *, shown: bool) -> Iterator[T]:
    with bar(label, estimate, " frames", shown=shown) as progress:
        for frame in frames:
            yield frame
            progress.update()
        progress.total = progress.n
