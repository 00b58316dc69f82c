"""Writing a still, or a video as numbered pictures."""

import secrets
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from arfx.errors import ArfxError
from arfx.files import check_output, whole_file
from arfx.media.frame import Frame
from arfx.media.pictures import Still, numbered_files, numbered_name
from arfx.media.source import Source
from arfx.media.stills import Picture, encode_picture
from arfx.media.writer import reporting

Write = Callable[[Frame], None]
FOLDER_PATTERN = "frame_%06d.png"


@contextmanager
def write_still(
    path: Path, source: Source, *, overwrite: bool, lossless: bool, keep_location: bool
) -> Iterator[Write]:
    tags = (source.exif, source.dpi) if isinstance(source, Still) else (None, None)
    with whole_file(path, overwrite=overwrite, inputs=source.files) as partial:

        def write(frame: Frame) -> None:
            picture = Picture(frame, source.icc_profile, *tags)
            with reporting(path):
                partial.write_bytes(
                    encode_picture(
                        picture, path.suffix, lossless=lossless, keep_location=keep_location
                    )
                )

        yield write


def check_sequence(pattern: Path, source: Source, *, overwrite: bool) -> None:
    folder = pattern.parent
    if not folder.is_dir():
        check_output(folder, overwrite=False)
        return
    existing = numbered_files(pattern).values()
    inputs = {path.resolve() for path in (source.path, *source.files)}
    if inputs & {path.resolve() for path in (folder, *existing)}:
        raise ArfxError(f"{pattern}: this is the input; choose another name for the output")
    for path in existing:
        check_output(path, overwrite=overwrite)


@contextmanager
def write_sequence(
    pattern: Path, source: Source, *, overwrite: bool, lossless: bool
) -> Iterator[Write]:
    """Numbered from 1. The pictures wait in a hidden folder until the last is written."""
    check_sequence(pattern, source, overwrite=overwrite)
    folder = pattern.parent
    staging = (
        folder if folder.is_dir() else folder.parent
    ) / f".arfx-{secrets.token_hex(6)}.partial"
    numbers = count(1)

    def write(frame: Frame) -> None:
        stored = encode_picture(
            Picture(frame, source.icc_profile), pattern.suffix, lossless=lossless
        )
        with reporting(pattern):
            (staging / numbered_name(pattern, next(numbers))).write_bytes(stored)

    with reporting(pattern):
        staging.mkdir()
    try:
        yield write
        check_sequence(pattern, source, overwrite=overwrite)
        if not folder.is_dir():
            staging.rename(folder)
            return
        written = {path.replace(folder / path.name) for path in list(staging.iterdir())}
        for stale in set(numbered_files(pattern).values()) - written:  # of a longer rendering
            stale.unlink()
    finally:
        shutil.rmtree(staging, ignore_errors=True)
