"""What videos, stills and image sequences have in common."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Generator, Iterable
from fractions import Fraction
from pathlib import Path

from arfx.errors import ArfxError
from arfx.media.convert import ColorTags
from arfx.media.frame import Frame

MAX_SIDE = 8192  # 8K
DEFAULT_RATE = Fraction(25)
# Times closer than this are the same time.
INSTANT = 1e-6


class Source(ABC):
    """Footage on disk. It holds no file open, and any number of readings may run at once."""

    path: Path
    first: Frame  # every frame has its size and format
    rate = DEFAULT_RATE  # frames a second, as declared; the frames' times are what counts
    time_base: Fraction | None = None  # the unit of those times
    duration: float | None = None
    pixel_aspect = Fraction(1)  # a pixel's width over its height
    icc_profile: bytes | None = None  # None for sRGB
    color_tags: ColorTags | None = None
    seeks = False  # whether reading from the middle is about as quick as from the start

    def __init__(self, path: Path) -> None:
        self.path = path
        self.notes: list[str] = []  # what the user should hear; reading adds to it

    @property
    def is_still(self) -> bool:
        return self.first.time is None

    @property
    def frame_bytes(self) -> int:
        return sum(plane.nbytes for plane in self.first.planes)

    @property
    def is_heavy(self) -> bool:
        """From 10-bit 4K up, every frame that waits in a queue counts."""
        return self.frame_bytes > 20_000_000

    @property
    def files(self) -> list[Path]:
        return [self.path]

    @abstractmethod
    def frames(
        self, start: float | None = None, end: float | None = None
    ) -> Generator[Frame, None, None]:
        """Upright frames, as stored, with start <= time < end. Times never run backwards."""

    def showing_since(self, time: float) -> float:
        """When the frame on show at `time` began, if it stays for long after. Else `time`."""
        return time

    @abstractmethod
    def fingerprint(self) -> str:
        """A digest of the pictures, which a renamed copy shares."""

    def note(self, text: str) -> None:
        if (line := f"{self.path}: {text}") not in self.notes:
            self.notes.append(line)


def check_size(path: Path, width: int, height: int) -> None:
    if max(width, height) > MAX_SIDE:
        raise ArfxError(
            f"{path}: {width} x {height} is above the limit of 8K ({MAX_SIDE} pixels a side)"
        )


def digest(files: Iterable[Path]) -> str:
    whole = hashlib.sha256()
    for path in files:
        with path.open("rb") as file:
            whole.update(hashlib.file_digest(file, "sha256").digest())
    return whole.hexdigest()


def is_before(time: float, limit: float | None) -> bool:
    return limit is not None and time < limit - INSTANT


def is_past(time: float, limit: float | None) -> bool:
    return limit is not None and time >= limit - INSTANT
