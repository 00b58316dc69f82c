"""`arfx moments`: choose the moments, and write a clip and a still of each."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from pathlib import Path

import msgspec

from arfx.errors import ArfxError
from arfx.media.codecs import Encoding
from arfx.media.reader import StrPath, open_source, read_frames
from arfx.media.source import Source
from arfx.media.stills import Picture, encode_picture
from arfx.offline.moments.choose import Choice, choose
from arfx.offline.moments.folder import INDEX, VERSION, Folder, Index, Moment
from arfx.offline.output import Output
from arfx.offline.progress import bar
from arfx.offline.render import render_file
from arfx.pipeline import Pipeline
from arfx.plugin.look import EffectLike, gather
from arfx.plugin.spec import EffectSpec


def find_moments(
    source: StrPath,
    folder: StrPath,
    effects: Iterable[EffectLike] | EffectLike = (),
    *,
    count: int = 5,
    max_faces: int = 4,
    overwrite: bool = False,
    progress: bool = False,
    tell: Callable[[str], None] | None = None,
) -> list[Moment]:
    """Do what `arfx moments` does, and return the best first. `tell` hears of what was left out."""
    if count < 1:
        raise ArfxError(f"count must be 1 or more, not {count}")
    footage, specs = open_source(source), gather(effects).effects
    if footage.is_still:
        raise ArfxError(f"{footage.path}: this is a still; moments are found in videos")
    _check_effects(specs)
    results = Folder(Path(folder), footage.files, overwrite)
    results.check()
    with results.staging() as staging:
        choices = choose(footage, count, progress=progress)
        moments = [_describe(choice, rank) for rank, choice in enumerate(choices, 1)]
        layout, shown = "{l_bar}{bar}| {n}/{total}", progress and bool(moments)
        with closing(bar("Writing", len(moments), layout, shown=shown)) as written:
            for choice, moment in zip(choices, moments, strict=True):
                clip = staging / moment.clip
                try:
                    _write_clip(footage, choice, clip, specs, max_faces)
                except ArfxError as error:
                    raise ArfxError(str(error).replace(str(staging), str(results.path))) from error
                _write_still(clip, choice.verdict.still_time - choice.start, staging / moment.still)
                written.update()
        index = msgspec.json.encode(Index(VERSION, footage.path.name, moments))
        (staging / INDEX).write_bytes(msgspec.json.format(index) + b"\n")
    if tell:
        for note in footage.notes:
            tell(note)
    return moments


def _check_effects(specs: Iterable[EffectSpec]) -> None:
    """Before the long part begins."""
    for spec in specs:
        if spec.faces is not None:
            raise ArfxError(
                f"{spec.name}: faces= can't be used here, as a face's id differs from clip to clip"
            )
        Pipeline([spec]).close()


def _describe(choice: Choice, rank: int) -> Moment:
    _, score, still_time, parts, _ = choice.verdict
    return Moment(
        f"moment_{rank:02}.mp4",
        f"moment_{rank:02}.jpg",
        start=round(choice.start, 3),
        end=round(choice.end, 3),
        still_time=round(still_time, 3),
        score=round(score, 3),
        parts={name: round(value, 2) for name, value in parts._asdict().items()},
    )


def _write_clip(
    source: Source, choice: Choice, path: Path, specs: Sequence[EffectSpec], max_faces: int
) -> None:
    start, end = choice.start, choice.end
    if specs:
        report = render_file(source.path, path, specs, start=start, end=end, max_faces=max_faces)
        source.notes += [note for note in report.notes if note not in source.notes]
        return
    # With nothing to draw there is no need to track again.
    output = Output(path, source, Encoding(), start=start, end=end)
    with output.open(alpha=False) as write, closing(source.frames(start, end)) as frames:
        for frame in frames:
            write(frame)


def _write_still(clip: Path, time: float, path: Path) -> None:
    """From the finished clip, so that it shows nothing that the clip hides."""
    with closing(read_frames(clip, max(time - 0.1, 0), time + 0.1)) as frames:
        frame = min(frames, key=lambda frame: abs((frame.time or 0) - time))
    path.write_bytes(encode_picture(Picture(frame), path.suffix))
