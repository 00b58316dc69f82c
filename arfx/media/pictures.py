"""Stills, image sequences and animated WebP as sources."""

import re
from collections.abc import Generator
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import numpy as np
from PIL import ImageSequence

from arfx.errors import ArfxError
from arfx.media.convert import resized
from arfx.media.frame import Frame
from arfx.media.source import Source, digest, is_before, is_past
from arfx.media.standard import to_srgb
from arfx.media.stills import FORMATS, from_image, open_picture, read_picture

_COUNTER = re.compile(r"%(0\d)?d")


class _Pictures(Source):
    def fingerprint(self) -> str:
        return digest(self.files)


class Still(_Pictures):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self.first, self.icc_profile, self.exif, self.dpi = read_picture(path)

    def frames(
        self, start: float | None = None, end: float | None = None
    ) -> Generator[Frame, None, None]:
        yield self.first


class Sequence(_Pictures):
    """The pictures in a folder, or those that fit a name such as shot_%04d.png."""

    seeks = True

    def __init__(self, path: Path, rate: Fraction) -> None:
        super().__init__(path)
        self._files = _in_folder(path) if path.is_dir() else list(numbered_files(path).values())
        if not self._files:
            raise ArfxError(f"{path}: no pictures found")
        self.rate, self.time_base, self.duration = rate, 1 / rate, float(len(self._files) / rate)
        first, self.icc_profile, *_ = read_picture(self._files[0])
        self.first = replace(first, time=0.0)
        numbers = [0] if path.is_dir() else list(numbered_files(path))
        if missing := numbers[-1] - numbers[0] + 1 - len(numbers):
            self.note(f"{missing} numbers between {numbers[0]} and {numbers[-1]} are missing")

    @property
    def files(self) -> list[Path]:
        return self._files

    def frames(
        self, start: float | None = None, end: float | None = None
    ) -> Generator[Frame, None, None]:
        for number, path in enumerate(self._files):
            time = float(number / self.rate)
            if is_past(time, end):
                return
            if not is_before(time, start):
                yield replace(self._like_first(read_picture(path).frame), time=time)

    def _like_first(self, frame: Frame) -> Frame:
        first = self.first
        if (frame.width, frame.height) != (first.width, first.height):
            self.note(f"its size changes; all is scaled to {first.width} x {first.height}")
        frame = resized(frame, first.width, first.height)
        if frame.color != first.color:
            frame = to_srgb(frame, deep=first.color.depth > 8)
        if first.alpha is None:
            return replace(frame, alpha=None)
        opaque = np.full_like(first.alpha, first.color.peak)
        return replace(frame, alpha=opaque) if frame.alpha is None else frame


class Animation(_Pictures):
    """Animated WebP and AVIF."""

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self.time_base = Fraction(1, 1000)
        with open_picture(path) as image:
            self.first = replace(from_image(image), time=0.0)
            self.rate = Fraction(1000, round(image.info.get("duration") or 100))

    def frames(
        self, start: float | None = None, end: float | None = None
    ) -> Generator[Frame, None, None]:
        time = 0.0
        with open_picture(self.path) as image:
            for page in ImageSequence.Iterator(image):
                if is_past(time, end):
                    return
                frame = from_image(page)
                if not is_before(time, start):
                    yield replace(frame, time=time)
                time += (page.info.get("duration") or 100) / 1000


def is_numbered(path: Path) -> bool:
    return path.suffix.lower() in FORMATS and len(_COUNTER.findall(path.name)) == 1


def numbered_name(pattern: Path, number: int) -> str:
    return _COUNTER.sub(lambda counter: counter[0] % number, pattern.name)


def numbered_files(pattern: Path) -> dict[int, Path]:
    """The existing files that fit the pattern, in order."""
    before, _, after = _COUNTER.split(pattern.name)
    shape = re.compile(f"{re.escape(before)}([0-9]+){re.escape(after)}")
    found = {}
    for path in pattern.parent.iterdir() if pattern.parent.is_dir() else ():
        if (match := shape.fullmatch(path.name)) and (
            numbered_name(pattern, int(match[1])) == path.name
        ):
            found[int(match[1])] = path
    return dict(sorted(found.items()))


def _in_folder(folder: Path) -> list[Path]:
    """In the order that people count: 2 before 10."""
    files = [
        path
        for path in folder.iterdir()
        if path.suffix.lower() in FORMATS and not path.name.startswith(".")
    ]
    return sorted(files, key=lambda path: re.sub(r"[0-9]+", lambda n: n[0].zfill(20), path.name))
