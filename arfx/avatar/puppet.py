"""One rig in motion: a performance in, a pose out."""

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from arfx.avatar import eyes
from arfx.avatar.channels import CHANNELS, channel_values
from arfx.avatar.expressions import Mixer
from arfx.avatar.performance import Performance
from arfx.avatar.rig import Rig
from arfx.avatar.skeleton import Spine
from arfx.avatar.springs import Springs
from arfx.avatar.wiring import find_target
from arfx.geometry import Floats, transform
from arfx.gltf.model import Material, Pose
from arfx.gltf.vrm0 import PRESETS
from arfx.gltf.vrm1 import SpringBones
from arfx.scene import Gaze, Rgb

_DARK, _SHEEN = 0.16, 0.5  # dark skin shows its shape by highlights, so it is given some
_FASTEST_TURN = 10  # radians a second
_NECK = np.array([[0, -0.06, -0.04]])  # in head space: where a model that is all head pivots


class Puppet:
    def __init__(self, rig: Rig, held: Mapping[str, float] = {}) -> None:
        """`held` gives weights to expressions or morphs, by name, for every frame."""
        self.rig = rig
        self.materials = rig.model.materials
        held = {_held_target(name, rig): weight for name, weight in held.items()}
        names = dict.fromkeys([*(wire.target for wire in rig.wires), *held])
        rows = {name: row for row, name in enumerate(names)}
        self._mixer = Mixer(rig.model, {name: rig.targets[name] for name in names})
        self._held = np.array([held.get(name, 0.0) for name in names])
        self._wiring = np.zeros((len(names), len(CHANNELS)))
        looks = eyes.look_gains(rig.look_at)
        for channel, target, weight in rig.wires:
            self._wiring[rows[target], CHANNELS.index(channel)] += weight * looks.get(channel, 1)

        self._spine = Spine(rig.skeleton, rig.bones)
        self._from_head = np.linalg.inv(rig.to_head)
        self._last: tuple[Floats, float] = np.zeros(3), 0.0  # a turn, and its time
        self._pivot = transform(self._from_head, _NECK)[0]
        self.springs = Springs(
            rig.vrm.springs if rig.vrm else SpringBones(),
            rig.skeleton,
            swing_ends=rig.vrm is not None and rig.vrm.version == "0.x",
        )

    def pose(self, performance: Performance, time: float | None = None) -> Pose:
        weights = self._held + self._wiring @ channel_values(performance.shapes)
        world = self.rig.skeleton.world(self._local(performance))
        self.springs.sway(world, time, jumped=self._jumped(performance.turn, time))
        return Pose(world, *self._mixer.mix(weights, self.materials))

    def to_head(self, pose: Pose) -> Floats:
        """4x4, from the posed model's space to head space."""
        head = self.rig.bones["head"]
        unturned = self.rig.skeleton.rest[head] @ np.linalg.pinv(pose.world[head])
        placed: Floats = self.rig.to_head @ unturned
        return placed

    def recolor(self, colors: Mapping[str, Rgb]) -> None:
        """Give materials new linear colours, by name. "skin.lips" changes in step with "skin"."""
        original = self.rig.model.materials
        ratios = {
            material.name: np.divide(colors[material.name], np.maximum(material.color[:3], 1e-4))
            for material in original
            if material.name in colors
        }

        def changed(material: Material) -> Material:
            if (ratio := ratios.get(material.name.partition(".")[0])) is None:
                return material
            red, green, blue = np.minimum(np.maximum(material.color[:3], 1e-4) * ratio, 1).tolist()
            dark = material.name == "skin" and max(red, green, blue) < _DARK
            roughness = min(material.roughness, _SHEEN) if dark else material.roughness
            return replace(
                material, color=(red, green, blue, material.color[3]), roughness=roughness
            )

        self.materials = tuple(map(changed, original))

    def _jumped(self, turn: Floats, time: float | None) -> bool:
        """At a cut, or when a lost face is back, the head moves faster than any neck."""
        (before, then), self._last = self._last, (turn, time or 0.0)
        return math.dist(turn, before) > _FASTEST_TURN * max((time or 0.0) - then, 1 / 30)

    def _local(self, performance: Performance) -> Floats:
        rig, local = self.rig, self.rig.skeleton.local.copy()
        self._spine.bend(local, performance.turn)
        yaw, pitch = performance.gaze
        yaw *= rig.gains.get("lookLeft" if yaw > 0 else "lookRight", 1)
        pitch *= rig.gains.get("lookUp" if pitch > 0 else "lookDown", 1)
        for node, left in zip(rig.eyes, (True, False), strict=False):
            rotation = eyes.eye_rotation(Gaze(yaw, pitch), rig.look_at, left=left)
            rig.skeleton.turn(local, node, rotation)
        root = local[rig.root]
        root[:3, 3] = self._from_head[:3, :3] @ performance.shift
        if rig.bones["head"] == rig.root:
            turned = root[:3, :3] @ rig.skeleton.local[rig.root, :3, :3].T
            root[:3, 3] += self._pivot - turned @ self._pivot
        return local


def _held_target(name: str, rig: Rig) -> str:
    """VRM 0.x's names for the presets work too."""
    preset = PRESETS.get(name.title(), "")
    return (
        preset
        if name not in rig.targets and preset in rig.targets
        else find_target(name, rig.targets)
    )
