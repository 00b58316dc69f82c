"""One file of a batch: rendered unless a receipt shows that it is done already."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import msgspec

from arfx.errors import ArfxError
from arfx.files import check_output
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
    wanted = f"{digest([job.source])} {job.look}"
    present = digest([job.output]) if job.output.is_file() else None
    made = {key: value for key, value in _read_receipt(job.receipt).items() if key == present}
    if wanted in made.values():
        return Result(str(job.source), str(job.output), "skipped")
    job.output.parent.mkdir(parents=True, exist_ok=True)
    # An untouched output of an earlier batch is this job's to replace; anything else is not.
    overwrite = job.overwrite or bool(made)
    check_output(job.output, overwrite=overwrite, inputs=[job.source])

    job.staging.mkdir(parents=True, exist_ok=True)
    staged = job.staging / f"output{job.output.suffix}"  # its own name might read as a pattern
    report = render_file(job.source, staged, job.effects, overwrite=True, **job.settings)
    receipt = job.staging / "receipt"
    receipt.write_bytes(msgspec.json.encode(_Receipt(VERSION, made | {digest([staged]): wanted})))
    receipt.replace(job.receipt)
    check_output(job.output, overwrite=overwrite)
    staged.replace(job.output)
    return Result(str(job.source), str(job.output), "rendered", notes=report.notes)


def _read_receipt(path: Path) -> dict[str, str]:
    try:
        receipt = msgspec.json.decode(path.read_bytes(), type=_Receipt)
    except (FileNotFoundError, msgspec.DecodeError):
        return {}
    return receipt.made if receipt.version == VERSION else {}


def digest(files: Iterable[Path]) -> str:
    whole = hashlib.sha256()
    for path in files:
        with path.open("rb") as file:
            whole.update(hashlib.file_digest(file, "sha256").digest())
    return whole.hexdigest()
