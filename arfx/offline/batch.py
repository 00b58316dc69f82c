"""Rendering every video and picture under a folder."""

import hashlib
import json
import os
import secrets
import shutil
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import msgspec
from filelock import FileLock, Timeout

from arfx.errors import ArfxError, suggest
from arfx.files import whole_file
from arfx.media.codecs import CONTAINERS, suffix_for
from arfx.media.source import digest
from arfx.media.stills import FORMATS
from arfx.offline.jobs import VERSION, Job, Result, name_digest
from arfx.offline.progress import bar
from arfx.offline.workers import run_here, run_on_cluster
from arfx.pipeline import Pipeline
from arfx.plugin.look import EffectLike, gather
from arfx.plugin.spec import EffectSpec

REPORT = "arfx-report.json"
_VIDEO_SETTINGS = ("codec", "crf", "preset")
_PROGRESS = "{l_bar}{bar}| {n}/{total} files, {elapsed}<{remaining}"
_STATE = ".arfx-batch"
_VIDEOS = {
    *CONTAINERS, ".3gp", ".apng", ".asf", ".avi", ".dv", ".flv", ".m2ts", ".mpeg", ".mpg", ".mts",
    ".mxf", ".ogv", ".qt", ".vob", ".wmv", ".y4m",
}  # fmt: skip


def render_folder(
    source: Path,
    output: Path,
    effects: Iterable[EffectLike] | EffectLike = (),
    *,
    video_format: str | None = None,
    jobs: int | None = None,
    cluster: str | None = None,
    overwrite: bool = False,
    progress: bool = False,
    tell: Callable[[str], None] = lambda _: None,
    **settings: Any,
) -> list[Result]:
    """Do what `arfx batch` does. Other keywords go to render_file; `tell` hears of each fault."""
    if not source.is_dir():
        raise ArfxError(f"{source}: not a folder")
    source, output = source.resolve(), output.resolve()
    if source.is_relative_to(output):
        raise ArfxError(f"{output}: this holds the input; choose another folder for the output")
    files, others = _find(source)
    if any((source / file).is_relative_to(output) for file in files):
        raise ArfxError(f"{output}: this holds some of the input; choose another folder")
    if not files:
        raise ArfxError(f"{source}: holds no video or picture")
    if others:
        tell(f"Note: {len(others)} files are not videos or pictures by name, such as {others[0]}")
    names = _output_names(files, video_format, settings)
    specs = tuple(map(_pinned, gather(effects).effects))
    if settings.get("calibration"):
        settings["calibration"] = Path(settings["calibration"]).resolve()
    if cluster is None:  # a fault in the look would otherwise be reported once for each file
        Pipeline(specs, overlay_only=bool(settings.get("alpha"))).close()
    look = _describe(specs, settings)

    for_pictures = {key: value for key, value in settings.items() if key not in _VIDEO_SETTINGS}

    results = []
    with _state_folder(output) as (receipts, staging):
        work = []
        for number, file in enumerate(files):
            receipt = receipts / name_digest(names[file])
            paths = source / file, output / names[file], receipt, staging / str(number)
            own = for_pictures if file.suffix.lower() in FORMATS else settings
            work.append(Job(*paths, specs, own, look, overwrite))
        work.sort(key=lambda job: -_size(job.source))  # so that no long one is left for last
        count = jobs or _usual_workers()
        running = run_here(work, count) if cluster is None else run_on_cluster(work, cluster)
        try:
            with closing(running), bar("Batch", len(work), _PROGRESS, shown=progress) as shown:
                for result in running:
                    results.append(result)
                    with shown.external_write_mode():
                        for line in [f"Failed: {result.error}"] if result.error else result.notes:
                            tell(line if result.error else f"Note: {line}")
                    shown.update()
        finally:
            results.sort(key=lambda result: result.input)
            _write_report(output / REPORT, results, len(work), others)
    return results


def _find(source: Path) -> tuple[list[Path], list[Path]]:
    """Videos and pictures, and the other files, relative to `source`.

    Hidden ones are left out, and so are the folders that a batch wrote.
    """

    def refuse(error: OSError) -> None:
        raise ArfxError(f"{error.filename}: {error.strerror}")

    files: list[Path] = []
    others: list[Path] = []
    for folder, folders, names in os.walk(source, onerror=refuse):
        folders[:] = [n for n in folders if not (n[0] == "." or Path(folder, n, _STATE).exists())]
        for path in (Path(folder, name) for name in names if not name.startswith(".")):
            known = path.suffix.lower() in _VIDEOS or path.suffix.lower() in FORMATS
            (files if known else others).append(path.relative_to(source))
    return sorted(files), sorted(others)


def _output_names(
    files: list[Path], video_format: str | None, settings: Mapping[str, Any]
) -> dict[Path, Path]:
    chosen = video_format and f".{video_format.lstrip('.').lower()}"
    if chosen and chosen not in CONTAINERS:
        raise ArfxError(f"--format {video_format}: no such format. {suggest(chosen, CONTAINERS)}")
    exact, alpha = bool(settings.get("lossless")), bool(settings.get("alpha"))

    def suffix(file: Path) -> str:
        if file.suffix.lower() in FORMATS:
            return ".png" if exact or alpha else file.suffix
        return chosen or suffix_for(file.suffix, settings.get("codec"), lossless=exact, alpha=alpha)

    names = {file: file.with_suffix(suffix(file)) for file in files}
    # a.mpg and a.avi would both become a.mp4. Some disks ignore case.
    while clashes := {
        name for name, uses in Counter(map(_folded, names.values())).items() if uses > 1
    }:
        before = dict(names)
        for file, name in before.items():
            if _folded(name) in clashes and name.suffix != file.suffix:
                names[file] = file.with_name(file.name + name.suffix)
        if names == before:
            break
    if len(set(names.values())) < len(names):
        raise ArfxError(
            f"two inputs would both be written as {Counter(names.values()).most_common(1)[0][0]}"
        )
    return names


def _folded(name: Path) -> str:
    return str(name).casefold()


def _pinned(spec: EffectSpec) -> EffectSpec:
    """With its paths made absolute, since a worker has another working folder."""
    package = spec.package()
    installed = Path(spec.name).name == spec.name and package.path.is_absolute()
    name = spec.name if installed else str(package.folder)
    return replace(spec, name=name, params=package.parse(spec.params))


def _describe(specs: Iterable[EffectSpec], settings: Mapping[str, Any]) -> str:
    """A digest of all that decides how a file looks: values, and the contents of files."""
    parts: list[object] = [version("arfx")]
    for spec in specs:
        package = spec.package()
        inside = sorted(package.folder.rglob("*"))
        own = [path for path in inside if path.is_file() and "__pycache__" not in path.parts]
        faces = None if spec.faces is None else sorted(spec.faces)
        parts += [digest(own), faces, spec.start, spec.end, spec.occlusion, _values(spec.params)]
    return hashlib.sha256(repr([*parts, _values(settings)]).encode()).hexdigest()


def _values(values: Mapping[str, Any]) -> list[tuple[str, object]]:
    return [
        (name, digest(_with_companions(value)) if isinstance(value, Path) else value)
        for name, value in sorted(values.items())
    ]


def _with_companions(path: Path) -> list[Path]:
    """A .gltf model keeps its buffers and textures in files beside it."""
    if path.suffix.lower() != ".gltf":
        return [path]
    try:
        model = msgspec.json.decode(path.read_text("utf-8-sig"))
        uris = [
            part.get("uri", "data:")
            for kind in ("buffers", "images")
            for part in model.get(kind, ())
        ]
        named = [
            (path.parent / unquote(uri)).resolve() for uri in uris if not uri.startswith("data:")
        ]
    except (ValueError, TypeError, AttributeError, msgspec.DecodeError):  # its loader says why
        return [path]
    return [
        path,
        *(file for file in named if file.is_relative_to(path.parent.resolve()) and file.is_file()),
    ]


@contextmanager
def _state_folder(output: Path) -> Iterator[tuple[Path, Path]]:
    """The folder of receipts, and one for unfinished files that is emptied before and after."""
    receipts, unfinished = output / _STATE / "receipts", output / _STATE / "unfinished"
    receipts.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(output / _STATE / "lock").acquire(timeout=0)
    except Timeout as error:
        raise ArfxError(f"{output}: another batch is writing here") from error
    with lock:
        shutil.rmtree(unfinished, ignore_errors=True)
        try:
            yield receipts, unfinished / secrets.token_hex(4)
        finally:
            shutil.rmtree(unfinished, ignore_errors=True)


def _write_report(path: Path, results: list[Result], total: int, others: list[Path]) -> None:
    counts = Counter(result.status for result in results)
    report = {
        "version": VERSION,
        **{status: counts[status] for status in ("rendered", "skipped", "failed")},
        "not_reached": total - len(results),
        "files": msgspec.to_builtins(results),
        "ignored": list(map(str, others)),
    }
    with whole_file(path, overwrite=True) as partial:
        # A file's name need not be valid Unicode.
        partial.write_text(
            json.dumps(report, indent=2, ensure_ascii=False), "utf-8", "backslashreplace"
        )


def _size(path: Path) -> int:
    return path.stat().st_size if path.is_file() else 0


def _usual_workers() -> int:
    """One render keeps about two cores busy."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return max((cores or 1) // 2, min(cores or 1, 2))
