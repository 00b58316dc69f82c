"""One file of a batch: rendered unless a receipt shows that it is done already."""

import hashlib
import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import msgspec

from arfx.errors import ArfxError
from arfx.files import check_output
from arfx.media.source import digest
from arfx.offline.render import render_file
from arfx.plugin.spec import EffectSpec

VERSION = 1


class Result(msgspec.Struct, omit_defaults=True):
    input: str
    output: str
    status: Literal["rendered", "skipped", "failed"]
    error: str | None = None
    notes: list[str] = []


class _Receipt(msgspec.Struct):
    version: int
    # For the digest of each output that a batch wrote, that of its input and look. The last but
    # one stays listed, since the receipt is written before the output takes its name.
    made: dict[str, str]
    source: str = ""  # a digest of the input's path


@dataclass(frozen=True)
class Job:
    """Its paths are absolute, and mean the same on every worker."""

    source: Path
    output: Path
    receipt: Path
    staging: Path  # a folder for this job's unfinished files, on the output's disk
    effects: tuple[EffectSpec, ...]
    settings: Mapping[str, Any]  # keywords for render_file
    look: str  # a digest of the effects and settings
    overwrite: bool

    def failure(self, error: str) -> Result:
        return Result(str(self.source), str(self.output), "failed", error)


def run(job: Job) -> Result:
    try:
        return _run(job)
    except ArfxError as error:
        return job.failure(str(error).replace(str(job.staging), str(job.output.parent)))
    except OSError as error:
        return job.failure(f"{error.filename or job.source}: {error.strerror or error}")
    except Exception as error:  # whatever one file sets off, the rest go on
        return job.failure(f"{job.source}: unexpected {type(error).__name__}: {error}")


def _run(job: Job) -> Result:
    contents, place = digest([job.source]), name_digest(job.source)
    wanted = f"{contents} {job.look}"
    present = digest([job.output]) if job.output.is_file() else None
    earlier = _read_receipt(job.receipt)
    made = {key: value for key, value in earlier.made.items() if key == present}
    if wanted in made.values():
        return Result(str(job.source), str(job.output), "skipped")
    job.output.parent.mkdir(parents=True, exist_ok=True)
    # Only an untouched rendering of this input is replaced: two cards can both hold C0001.MP4.
    own = any(earlier.source == place or how.startswith(contents) for how in made.values())
    overwrite = job.overwrite or own
    if made and not overwrite:
        raise ArfxError(f"{job.output}: made from another input; pass --overwrite to replace it")
    check_output(job.output, overwrite=overwrite, inputs=[job.source])

    job.staging.mkdir(parents=True, exist_ok=True)
    staged = job.staging / f"output{job.output.suffix}"  # its own name might read as a pattern
    report = render_file(job.source, staged, job.effects, overwrite=True, **job.settings)
    receipt = job.staging / "receipt"
    made[digest([staged])] = wanted
    receipt.write_bytes(msgspec.json.encode(_Receipt(VERSION, made, place)))
    receipt.replace(job.receipt)
    check_output(job.output, overwrite=overwrite)
    staged.replace(job.output)
    return Result(str(job.source), str(job.output), "rendered", notes=report.notes)


def _read_receipt(path: Path) -> _Receipt:
    with suppress(FileNotFoundError, msgspec.DecodeError):
        receipt = msgspec.json.decode(path.read_bytes(), type=_Receipt)
        if receipt.version == VERSION:
            return receipt
    return _Receipt(VERSION, {})


def name_digest(path: Path) -> str:
    """A file's name need not be valid Unicode, or short."""
    return hashlib.sha256(os.fsencode(path)).hexdigest()[:32]
