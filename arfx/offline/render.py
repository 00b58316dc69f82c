"""Rendering effects on a file."""

from collections.abc import Iterable, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

from arfx.errors import ArfxError
from arfx.files import check_output
from arfx.media.codecs import Encoding
from arfx.media.frame import Frame
from arfx.media.reader import StrPath, open_source
from arfx.media.standard import StandardView
from arfx.media.tuning import release_memory
from arfx.media.writer import no_transparency
from arfx.offline.analysis import Analysed, Analysis
from arfx.offline.output import Output, side_by_side
from arfx.offline.report import Report
from arfx.offline.threads import behind
from arfx.pipeline import Pipeline
from arfx.plugin.look import EffectLike, gather
from arfx.plugin.spec import EffectSpec


def render_file(
    source: StrPath,
    output: StrPath,
    effects: Iterable[EffectLike] | EffectLike = (),
    *,
    start: float | None = None,
    end: float | None = None,
    alpha: bool = False,
    compare: bool = False,
    codec: str | None = None,
    lossless: bool = False,
    crf: int | None = None,
    preset: str | None = None,
    fps: Fraction | float | str | None = None,
    tracks: StrPath | None = None,
    causal: bool = False,
    max_faces: int = 4,
    tracker: str = "litert",
    calibration: StrPath | None = None,
    keep_location: bool = False,
    overwrite: bool = False,
    progress: bool = False,
) -> Report:
    """Do what `arfx render` does; the keywords are its options. Raises ArfxError."""
    if alpha and compare:
        raise ArfxError("--alpha leaves the source out, so it can't go with --compare")
    footage, specs = open_source(source, fps=fps), gather(effects).effects
    encoding = Encoding(codec, lossless, crf, preset)
    target = Output(Path(output), footage, encoding, overwrite, start, end, keep_location)
    target.check()
    analysis = Analysis(
        footage,
        target.folder,
        start,
        end,
        max_faces,
        tracker,
        None if calibration is None else Path(calibration),
        causal,
        None if tracks is None else Path(tracks),
        progress,
    )
    if target.path.is_file():
        check_output(target.path, overwrite=True, inputs=_files_of(specs))
    if alpha and not target.holds_alpha(_as_rgb(footage.first)):
        raise no_transparency(target.path)
    try:
        return _render(analysis, target, specs, overlay=alpha, compare=compare, transparent=False)
    except _TurnedTransparent:
        return _render(analysis, target, specs, overlay=alpha, compare=compare, transparent=True)


class _TurnedTransparent(Exception):
    """An effect that begins midway made transparency, after the output was opened without."""


def _render(
    analysis: Analysis,
    target: Output,
    specs: Sequence[EffectSpec],
    *,
    overlay: bool,
    compare: bool,
    transparent: bool,
) -> Report:
    source, view = analysis.source, StandardView(analysis.source)
    count = with_faces = 0
    ids: set[int] = set()
    idle = list(specs)
    with ExitStack() as stack:
        pipeline = stack.enter_context(Pipeline(specs, overlay_only=overlay))
        analysed = stack.enter_context(closing(analysis.run(pipeline.needs, "Rendering")))
        write = None
        for item in analysed:
            frame = _draw(pipeline, view, item, overlay=overlay)
            gained_alpha = frame.alpha is not None and (overlay or source.first.alpha is None)
            if write is None:
                if frame.alpha is not None or transparent:
                    transparent = target.holds_alpha(frame)
                opened = stack.enter_context(target.open(alpha=transparent))
                write = stack.enter_context(behind(opened, heavy=source.is_heavy))
            if gained_alpha and not transparent:
                if target.holds_alpha(frame):
                    raise _TurnedTransparent
                raise no_transparency(target.path)
            write(side_by_side(item.stored, frame) if compare else frame)
            if source.is_heavy:
                release_memory()
            count += 1
            with_faces += bool(item.scene.faces)
            idle = [spec for spec in idle if spec.view(item.scene) is None]
            ids.update(face.id for face in item.scene.faces)
    if not with_faces:
        source.note("no face was found")
    for spec in idle:
        source.note(f"{spec.name} was not drawn: no frame falls between its start and end")
    for spec in specs:
        for absent in sorted((spec.faces or set()) - ids):
            source.note(f"{spec.name} is for face {absent}, which never appears")
    return Report(count, with_faces, source.notes)


def _draw(pipeline: Pipeline, view: StandardView, item: Analysed, *, overlay: bool) -> Frame:
    stored, shown, scene = item
    if pipeline.hides:  # in a filled gap the face's place is a guess, and a wrong one would show it
        scene = replace(scene, faces=tuple(face for face in scene.faces if face.confidence))
    drawn = pipeline.render(shown, scene)
    if overlay or (drawn is not shown and not pipeline.shows_camera):
        return view.undo(drawn)
    return view.restore(stored, shown, drawn)


def _as_rgb(frame: Frame) -> Frame:
    """A stand-in with the size and format that an overlay on this frame has."""
    return Frame((frame.read(frame.box),), replace(frame.color, matrix="rgb", full_range=True))


def _files_of(specs: Iterable[EffectSpec]) -> list[Path]:
    """Pictures, videos and models that effects read."""
    values = (value for spec in specs for value in spec.package().parse(spec.params).values())
    return [value for value in values if isinstance(value, Path)]
