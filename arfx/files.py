"""Writing files so that a failure never leaves half of one."""

import os
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path, PureWindowsPath

from arfx.errors import ArfxError


def check_output(path: Path, *, overwrite: bool, inputs: Iterable[Path] = ()) -> None:
    """Refuse an output path that would lose something or cannot be written."""
    if not path.parent.is_dir():
        raise ArfxError(f"{path}: the folder {path.parent} does not exist")
    if not path.exists():
        return
    if any(source.exists() and path.samefile(source) for source in inputs):
        raise ArfxError(f"{path}: this is the input; choose another name for the output")
    if not path.is_file():
        raise ArfxError(f"{path}: not a file; give the name of a file to write")
    if not overwrite:
        raise ArfxError(f"{path}: already exists; pass --overwrite to replace it")


@contextmanager
def whole_file(path: Path, *, overwrite: bool, inputs: Iterable[Path] = ()) -> Iterator[Path]:
    """Yield a hidden path to write; it takes the name `path` only if the block completes."""
    check_output(path, overwrite=overwrite, inputs=inputs)
    partial = path.with_name(f".arfx-{secrets.token_hex(6)}.partial")
    try:
        try:
            partial.touch()
        except OSError as error:
            raise ArfxError(f"{path}: cannot write here: {error.strerror}") from error
        yield partial
        with partial.open("rb+") as written:
            os.fsync(written.fileno())
        # Something else may have taken the name during a long job.
        check_output(path, overwrite=overwrite)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def on_other_share(name: object, folder: Path) -> bool:
    """Told from the text alone: merely looking for such a file makes Windows log in to its host."""
    drive = PureWindowsPath(str(name)).drive.lower()
    return drive.startswith("\\\\") and drive != PureWindowsPath(folder).drive.lower()
