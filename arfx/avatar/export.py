"""The wearer's performance as files for animation tools."""

import csv
import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from arfx.avatar.performance import Performance
from arfx.avatar.performer import Performer
from arfx.avatar.puppet import Puppet
from arfx.avatar.rig import load_rig
from arfx.avatar.skeleton import TURN_SHARES
from arfx.avatar.wearer import Wearer
from arfx.errors import ArfxError
from arfx.geometry import Floats
from arfx.gltf.rotation import split_scale, to_quaternion
from arfx.gltf.writer import Track, encode_glb
from arfx.scene import Scene
from arfx.signals.names import INDEX

_LIVE_LINK_RATE = 60
_EYE = ("Blink", "LookDown", "LookIn", "LookOut", "LookUp", "Squint", "Wide")
_FACE = (
    "jawForward jawRight jawLeft jawOpen mouthClose mouthFunnel mouthPucker mouthRight mouthLeft "
    "mouthSmile* mouthFrown* mouthDimple* mouthStretch* mouthRollLower mouthRollUpper "
    "mouthShrugLower mouthShrugUpper mouthPress* mouthLowerDown* mouthUpperUp* browDown* "
    "browInnerUp browOuterUp* cheekPuff cheekSquint* noseSneer* tongueOut"
)
_SIDES = ("Left", "Right")
_SHAPES = [f"eye{shape}{side}" for side in _SIDES for shape in _EYE] + [
    name for word in _FACE.split() for name in dict.fromkeys(word.replace("*", s) for s in _SIDES)
]
_ANGLES = [p + a for p in ("Head", "LeftEye", "RightEye") for a in ("Yaw", "Pitch", "Roll")]


def write_live_link(path: Path, scenes: Iterable[Scene]) -> None:
    """Live Link Face's CSV. Importers take each row as a sixtieth of a second, so rows are."""
    order = [INDEX[name] for name in _SHAPES]
    with path.open("w", newline="", encoding="utf-8") as file:
        table = csv.writer(file)
        columns = [name[0].upper() + name[1:] for name in _SHAPES] + _ANGLES
        table.writerow(["Timecode", "BlendShapeCount", *columns])
        for frame, shown in enumerate(_resampled(_performances(scenes), _LIVE_LINK_RATE)):
            seconds, part = divmod(frame, _LIVE_LINK_RATE)
            timecode = (
                f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}:{part:02}.000"
            )
            # Radians; its yaw is positive to the character's right.
            (yaw, pitch, roll), eye = shown.turn, (-shown.gaze.yaw, shown.gaze.pitch, 0)
            values = [*shown.shapes[order], -yaw, pitch, roll, *eye, *eye]
            table.writerow([timecode, len(values), *(f"{value:z.6f}" for value in values)])


def write_animation(path: Path, scenes: Iterable[Scene], model: Path | str = "person") -> None:
    """A GLB of the model, with a key on each frame for every bone and morph that moves."""
    rig = load_rig(model)
    puppet, parents = Puppet(rig), rig.skeleton.parents
    turning = (rig.bones[name] for name in TURN_SHARES if name in rig.bones)
    moving = np.array(sorted({*turning, *rig.eyes, *puppet.springs.nodes.tolist()}))
    times: list[float] = []
    turns, places = [], []
    weights: dict[int, list[Floats]] = {}
    for time, performance in _performances(scenes):
        if times and np.float32(time) <= np.float32(times[-1]):  # glTF's times must rise
            continue
        pose = puppet.pose(performance, time)
        above = np.where(parents[moving, None, None] < 0, np.eye(4), pose.world[parents[moving]])
        times.append(time)
        local = np.linalg.pinv(above) @ pose.world[moving]
        turns.append(np.array([to_quaternion(split_scale(matrix)[0]) for matrix in local], "f4"))
        places.append(pose.world[rig.root, :3, 3].copy())
        for node, values in pose.weights.items():
            weights.setdefault(node, []).append(values)

    tracks = [Track(node, "weights", np.array(rows)) for node, rows in weights.items()]
    tracks.append(Track(rig.root, "translation", np.array(places)))
    for node, quaternions in zip(moving.tolist(), np.stack(turns, axis=1), strict=True):
        tracks.append(Track(node, "rotation", _continuous(quaternions)))
    # The springs are baked and the rest pose has changed, so it is no longer a VRM.
    nodes = tuple(replace(node, extensions={}) for node in rig.model.nodes)
    plain = replace(rig.model, nodes=nodes, extensions={})
    path.write_bytes(encode_glb(plain, np.array(times), tracks))


def _continuous(quaternions: Floats) -> Floats:
    """With signs chosen so that a tool that blends them component by component never spins."""
    flips = np.cumsum(np.vecdot(quaternions[1:], quaternions[:-1]) < 0)
    signed: Floats = quaternions * np.concatenate([[1], (-1) ** flips])[:, None]
    return signed


def _performances(scenes: Iterable[Scene]) -> Iterator[tuple[float, Performance]]:
    """Times count from the first frame."""
    wearer, performer = Wearer(), Performer()
    start, found = None, False
    for scene in scenes:
        start = (scene.time or 0.0) if start is None else start
        face = wearer.find(scene)
        found = found or face is not None
        yield (scene.time or 0.0) - start, performer.follow(face, scene.time)
    if not found:
        raise ArfxError("no face was found, so there is no performance to write")


def _resampled(timed: Iterable[tuple[float, Performance]], rate: float) -> Iterator[Performance]:
    frame, then, before = 0, -math.inf, None
    for time, performance in timed:
        while frame <= time * rate + 0.01:
            if before is None or time <= then:
                yield performance
            else:
                yield before.towards(performance, min((frame / rate - then) / (time - then), 1))
            frame += 1
        then, before = time, performance
