"""Tracking a file, and writing what was found."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

from arfx.avatar.export import write_animation, write_live_link
from arfx.avatar.rig import load_rig
from arfx.errors import ArfxError
from arfx.files import whole_file
from arfx.media.reader import StrPath, open_source
from arfx.media.stills import FORMATS
from arfx.media.writer import reporting
from arfx.offline.analysis import Analysis
from arfx.offline.report import Report
from arfx.offline.sheet import Sheet
from arfx.offline.spool import Spool
from arfx.offline.table import write_table
from arfx.offline.track_file import write_tracks
from arfx.scene import Scene

_KINDS = {".jsonl": "tracks", ".csv": "table", ".glb": "animation"}
# What the built-in effects draw with. It is small beside the landmarks.
_ALWAYS_HELD = frozenset({"light", "occlusion"})


def track_file(
    source: StrPath,
    *outputs: StrPath,
    livelink: StrPath | None = None,
    sheet: StrPath | None = None,
    face: int | None = None,
    model: Path | str = "person",
    hands: bool = False,
    person: bool = False,
    start: float | None = None,
    end: float | None = None,
    fps: Fraction | float | str | None = None,
    causal: bool = False,
    max_faces: int = 4,
    tracker: str = "litert",
    calibration: StrPath | None = None,
    overwrite: bool = False,
    progress: bool = False,
) -> Report:
    """Do what `arfx track` does; the keywords are its options. Raises ArfxError."""
    footage = open_source(source, fps=fps)
    kinds = _kinds(outputs, livelink, sheet)
    holds = frozenset[str]()
    if "tracks" in kinds.values():
        holds = _ALWAYS_HELD | {name for name, on in (("hands", hands), ("person", person)) if on}
    elif hands or person:
        raise ArfxError("--hands and --person go in a track file; name a .jsonl output")
    if "animation" in kinds.values():
        load_rig(model)  # a bad model is refused before the long part
    folder = next(iter(kinds)).parent
    profile = None if calibration is None else Path(calibration)
    analysis = Analysis(
        footage, folder, start, end, max_faces, tracker, profile, causal, None, progress
    )
    with ExitStack() as stack:
        partials = {
            path: stack.enter_context(whole_file(path, overwrite=overwrite, inputs=footage.files))
            for path in kinds
        }
        scenes = stack.enter_context(closing(Spool[Scene](folder)))
        faces, with_faces = Sheet(), 0
        for _, shown, scene in stack.enter_context(closing(analysis.run(holds, "Tracking"))):
            scenes.append(scene)
            with_faces += bool(scene.faces)
            if sheet is not None:
                faces.add(shown, scene)
        for path, kind in kinds.items():
            if kind in ("livelink", "animation") and not any(s.faces for s in _only(face, scenes)):
                whose = "no face" if face is None else f"no face with id {face}"
                raise ArfxError(f"{path}: nothing to write, as {footage.path} has {whose}")
            with reporting(path):
                if kind == "tracks":
                    write_tracks(partials[path], footage, scenes, holds=holds, start=start, end=end)
                elif kind == "table":
                    write_table(partials[path], scenes)
                elif kind == "sheet":
                    faces.save(partials[path], FORMATS[path.suffix.lower()])
                elif kind == "livelink":
                    write_live_link(partials[path], _only(face, scenes))
                else:
                    write_animation(partials[path], _only(face, scenes), model)
        if not with_faces:
            footage.note("no face was found")
        return Report(len(scenes), with_faces, footage.notes)


def _only(face: int | None, scenes: Iterable[Scene]) -> Iterator[Scene]:
    for scene in scenes:
        yield replace(scene, faces=tuple(f for f in scene.faces if face in (None, f.id)))


def _kinds(
    outputs: Iterable[StrPath], livelink: StrPath | None, sheet: StrPath | None
) -> dict[Path, str]:
    named = []
    for path in map(Path, outputs):
        if (kind := _KINDS.get(path.suffix.lower())) is None:
            raise ArfxError(f"{path}: the name must end in one of {', '.join(_KINDS)}")
        named.append((path, kind))
    if livelink is not None:
        named.append((Path(livelink), "livelink"))
    if sheet is not None:
        if Path(sheet).suffix.lower() not in FORMATS:
            raise ArfxError(f"{sheet}: a picture's name must end in one of {', '.join(FORMATS)}")
        named.append((Path(sheet), "sheet"))
    if not named:
        raise ArfxError("name a file to write, such as tracks.jsonl")
    if len({path.resolve() for path, _ in named}) < len(named):
        raise ArfxError("two of the outputs have the same name")
    return dict(named)
