"""A contact sheet: effects on the mannequin, over poses and expressions."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from hashlib import sha256
from itertools import count, cycle
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont
from PIL.PngImagePlugin import PngInfo

from arfx.files import whole_file
from arfx.geometry import Pixels
from arfx.gestures import GESTURES
from arfx.pipeline import Pipeline
from arfx.signals.names import BLENDSHAPES
from arfx.testing import SKIN_TONES, Actor, Studio, Take

TILE = 400, 480
_COLUMNS, _CAPTION = 4, 30
_RATE, _REST_FRAMES, _HELD_FRAMES = 15, 2, 10
_MARK = "arfx sheet"
_MIDDLE = Actor(position=(0, -0.04, -0.43), hand=(0.125, -0.06, 0.03))
_POSES = {
    "at rest": _MIDDLE,
    "turned to their right": replace(_MIDDLE, yaw=-35),
    "turned far to their left": replace(_MIDDLE, yaw=55),
    "tilted": replace(_MIDDLE, roll=25),
    "looking up": replace(_MIDDLE, pitch=22),
    "looking down": replace(_MIDDLE, pitch=-22),
    "mouth open": replace(_MIDDLE, mouth_open=1),
    "smile": replace(_MIDDLE, smile=1, mouth_open=0.2),
    "blink": replace(_MIDDLE, eye_open_left=0, eye_open_right=0),
    "wink, brows raised": replace(_MIDDLE, eye_open_left=0, brows=1),
}
_PAIR = (
    Actor(position=(-0.12, -0.04, -0.62), yaw=15, smile=1, mouth_open=0.6, skin="deep"),
    Actor(position=(0.14, -0.04, -0.75), yaw=-15, gaze_yaw=-20, skin="pale"),
)


def rehearse(pipeline: Pipeline) -> dict[str, Take]:
    """Each pose after two thirds of a second, by when events have fired and particles flown."""
    takes, clock = {}, (index / _RATE for index in count())
    with Studio(TILE) as studio:
        for caption, cast in _casts(pipeline):
            resting = [
                Actor(yaw=a.yaw, pitch=a.pitch, roll=a.roll, skin=a.skin, position=a.position)
                for a in cast
            ]
            for step in range(_REST_FRAMES + _HELD_FRAMES):
                now = resting if step < _REST_FRAMES else cast
                shot = studio.shot(now, next(clock), cut=step == 0)
                result = shot.through(pipeline)
            takes[caption] = Take(shot.frame.to_rgb(), result.to_rgb(), shot.scene)
    return takes


def _casts(pipeline: Pipeline) -> Iterator[tuple[str, tuple[Actor, ...]]]:
    poses = dict(_POSES)
    for slot in pipeline.effects:
        for param in slot.package.params.values():
            if param.follow and (name := param.follow.signal) in BLENDSHAPES:
                poses[str(name)] = replace(_MIDDLE, blendshapes={str(name): 1})
    if "hands" in pipeline.needs:
        poses |= {gesture: replace(_MIDDLE, gesture=gesture) for gesture in GESTURES}
    for (caption, actor), skin in zip(poses.items(), cycle(SKIN_TONES)):
        yield caption, (replace(actor, skin=skin),)
    yield "two people", _PAIR
    yield "no one", ()


def save_sheet(tiles: Mapping[str, Pixels], path: Path, *, overwrite: bool) -> None:
    across, down = TILE[0], TILE[1] + _CAPTION
    page = Image.new("RGB", (_COLUMNS * across, -(-len(tiles) // _COLUMNS) * down), (28, 29, 33))
    draw, font = ImageDraw.Draw(page), ImageFont.load_default(18)
    for place, (caption, tile) in enumerate(tiles.items()):
        x, y = place % _COLUMNS * across, place // _COLUMNS * down
        page.paste(Image.fromarray(tile), (x, y))
        draw.text((x + 10, y + TILE[1] + 4), caption, "white", font)
    (notes := PngInfo()).add_text(_MARK, _digest(page))
    with whole_file(path, overwrite=overwrite) as partial:
        page.save(partial, "PNG", pnginfo=notes, compress_level=2)


def is_unedited_sheet(path: Path) -> bool:
    """Only such a file may be replaced unasked."""
    with suppress(OSError, Image.DecompressionBombError), Image.open(path) as image:
        return _MARK in image.info and image.info[_MARK] == _digest(image)
    return False


def _digest(image: Image.Image) -> str:
    return sha256(image.tobytes()).hexdigest()
