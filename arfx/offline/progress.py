"""Progress bars on standard error."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import closing
from typing import NoReturn, TypeVar

from tqdm import tqdm

T = TypeVar("T")


def bar(label: str, total: float | None, layout: str, *, shown: bool) -> "tqdm[NoReturn]":
    """A log gets a line now and then, a terminal a moving bar."""
    interval = 0.1 if sys.stderr and sys.stderr.isatty() else 30
    return tqdm(
        desc=label,
        total=total,
        bar_format=layout,
        disable=not shown,
        mininterval=interval,
        maxinterval=max(interval, 10),
    )


class FrameProgress:
    """One bar for both passes over the frames, which may take turns."""

    def __init__(self, label: str, estimate: int | None, *, shown: bool) -> None:
        timed = "{l_bar}{bar}| {elapsed}<{remaining}"
        self._bar = bar(
            label, estimate, timed if estimate else "{desc}: {n:.0f} frames, {elapsed}", shown=shown
        )

    def add(self, frames: float) -> None:
        if self._bar.total:  # an estimate may fall short
            frames = min(frames, self._bar.total - self._bar.n)
        self._bar.update(frames)

    def finish(self) -> None:
        self.add(self._bar.total or 0)

    def close(self) -> None:
        self._bar.close()


def counted(frames: Iterable[T], label: str, estimate: int | None, *, shown: bool) -> Iterator[T]:
    with closing(FrameProgress(label, estimate, shown=shown)) as progress:
        for frame in frames:
            yield frame
            progress.add(1)
        progress.finish()
