"""Opening whatever a user names as footage."""

import os
from collections.abc import Generator
from contextlib import closing
from fractions import Fraction
from pathlib import Path

from arfx.errors import ArfxError
from arfx.media.frame import Frame
from arfx.media.pictures import Animation, Sequence, Still, is_numbered
from arfx.media.source import DEFAULT_RATE, Source
from arfx.media.standard import StandardView
from arfx.media.stills import picture_format
from arfx.media.video import Video

StrPath = str | os.PathLike[str]


def open_source(path: StrPath, *, fps: Fraction | float | str | None = None) -> Source:
    """A video, a still, or an image sequence at `fps`. The contents decide, not the suffix."""
    path = Path(path)
    if path.is_dir() or (not path.exists() and is_numbered(path)):
        return Sequence(path, DEFAULT_RATE if fps is None else parse_rate(fps))
    if not path.is_file():
        raise ArfxError(f"{path}: {'not a regular file' if path.exists() else 'no such file'}")
    if not path.stat().st_size:
        raise ArfxError(f"{path}: the file is empty")
    if fps is not None:
        raise ArfxError(f"{path}: --fps is for image sequences; a file keeps its own frame rate")
    if path.suffix.lower() in (".mjpeg", ".mjpg"):  # it begins as one JPEG does
        return Video(path)
    try:
        kind, several = picture_format(path)
    except OSError as error:
        raise ArfxError(f"{path}: {error.strerror}") from error
    if kind is None or (several and kind in ("GIF", "PNG")):
        return Video(path)
    if several and kind in ("WEBP", "AVIF"):
        return Animation(path)
    still = Still(path)
    if several and kind != "MPO":  # a phone's JPEG, whose others are previews and depth maps
        still.note("only the first of its pictures is used")
    return still


def read_frames(
    path: StrPath, start: float | None = None, end: float | None = None
) -> Generator[Frame, None, None]:
    """Upright frames with square pixels, start <= time < end. A still gives one, with no time."""
    source = open_source(path)
    view = StandardView(source)
    with closing(source.frames(start, end)) as frames:
        yield from map(view.show, frames)


def parse_rate(fps: Fraction | float | str) -> Fraction:
    try:
        rate = Fraction(str(fps))
    except (ValueError, ZeroDivisionError):
        rate = Fraction(0)
    if not 0.001 <= rate <= 1000:
        raise ArfxError(f"{fps}: not a frame rate; give up to 1000, such as 24 or 30000/1001")
    # 23.976, 29.97 and 59.94 are short for these.
    ntsc = Fraction(round(rate) * 1000, 1001)
    return (
        ntsc if rate != round(rate) and abs(rate - ntsc) < 0.005 else rate.limit_denominator(1001)
    )
