"""A model made ready to be driven: its bones, the channels' wiring, and its fit to a head."""

import math
from dataclasses import replace
from pathlib import Path

import numpy as np

from arfx.avatar import eyes
from arfx.avatar.anatomy import Anatomy, fit_head
from arfx.avatar.bones import find_bones, node_named
from arfx.avatar.expressions import morph_expressions
from arfx.avatar.rigmap import BONES, RigMap, load_rig_map
from arfx.avatar.skeleton import TURN_SHARES, Skeleton
from arfx.avatar.wiring import Wire, apply_map, match_names, swap_sides
from arfx.errors import ArfxError
from arfx.geometry import Floats
from arfx.gltf.limits import within
from arfx.gltf.load import load_model
from arfx.gltf.model import Model, Node
from arfx.gltf.rotation import affine, from_angles
from arfx.gltf.vrm import read_vrm
from arfx.gltf.vrm1 import Expression
from arfx.resources import ASSETS

BUILT_IN = {name: ASSETS / "avatars" / f"{name}.glb" for name in ("person", "fox")}
_POSED_TWIST = math.tan(math.radians(20))  # shoulders turned less are a pose, not a turned root


def load_rig(model: Path | str = "person", rig_map: Path | None = None) -> "Rig":
    """`model` is a file or a built-in character. MODEL.rig.toml is the map if none is given."""
    path = BUILT_IN.get(str(model)) or Path(model)
    loaded = load_model(path)
    if rig_map is None and (beside := path.with_suffix(".rig.toml")).is_file():
        rig_map = beside
    stored = load_rig_map(rig_map) if rig_map else RigMap()
    with within(f"{path} with {rig_map}" if rig_map else path):
        return Rig(loaded, stored)


class Rig:
    """Its `model` faces +z with its arms down, under one added root, which is the last node."""

    def __init__(self, model: Model, rig_map: RigMap | None = None) -> None:
        rig_map = rig_map or RigMap()
        self.vrm = vrm = read_vrm(model)
        found = vrm.bones if vrm else find_bones(model)
        self.bones = {name: found[name] for name in BONES if name in found}
        self.bones |= {bone: node_named(model, name) for bone, name in rig_map.bones.items()}
        self.root = len(model.nodes)
        self.targets: dict[str, Expression] = morph_expressions(model)
        if vrm:
            self.targets |= {name: e for name, e in vrm.expressions.items() if e.binds}
        wires = match_names(self.targets, vrm)

        turn = (
            self._turn_to_front(model, wires)
            if rig_map.turn is None
            else math.radians(rig_map.turn)
        )
        self.model, self.skeleton = self._stand_up(model, turn)
        self.anatomy = Anatomy(self.model)
        if not np.abs(self.anatomy.points).max() < 1e15:
            raise ArfxError("its vertices lie absurdly far away")
        self.sides_swapped = self._lids_crossed(self.anatomy, wires)
        self.wires = apply_map(
            swap_sides(wires) if self.sides_swapped else wires, self.targets, rig_map
        )
        self.gains = rig_map.gain
        self.look_at = vrm.look_at if vrm else eyes.NATURAL
        self.eyes = self._turning_eyes()

        # At least 0 at the vertices of the head.
        carrying = self.skeleton.below(self.bones.get("head", self.root))
        self.head = self.anatomy.carried_by(carrying) - 0.5
        if self.head.max() <= 0 or "head" not in self.bones:  # then all of it is the head
            self.head[:] = 1
            self.bones = {n: node for n, node in self.bones.items() if n not in TURN_SHARES}
            self.bones["head"] = self.root
        self.to_head = self._fit()

    def _turn_to_front(self, model: Model, wires: list[Wire]) -> float:
        """The yaw that makes the model face +z, whichever way its root was left turned."""
        arms = [self.bones.get(f"{side}UpperArm") for side in ("left", "right")]
        if None not in arms:
            left, right = model.rest_pose().world[np.array(arms), :3, 3]
            x, y, z = left - right
            if math.hypot(x, z) > abs(y):
                yaw, square = math.atan2(z, x), math.pi * (x < 0)
                return square if abs(z) < _POSED_TWIST * abs(x) else yaw
        if self.vrm:
            return math.pi * (self.vrm.version == "0.x")
        # Either sign alone misleads: shapes may have mirrored names, and a beak may be long.
        anatomy = Anatomy(model)
        lids, depths = anatomy.centre_of(self._driven_by(wires, "eyeBlink")), anatomy.points[:, 2]
        behind = lids is not None and lids[2] < (depths.min() + depths.max()) / 2
        return math.pi * (behind and self._lids_crossed(anatomy, wires))

    def _stand_up(self, model: Model, turn: float) -> tuple[Model, Skeleton]:
        nodes = [replace(n, parent=self.root) if n.parent is None else n for n in model.nodes]
        nodes.append(Node("arfx", matrix=affine(from_angles(turn, 0))))
        skeleton = Skeleton(replace(model, nodes=tuple(nodes)))
        skeleton.lower_arms(self.bones, self.vrm.constraints if self.vrm else {})
        posed = (replace(n, matrix=matrix) for n, matrix in zip(nodes, skeleton.local, strict=True))
        return replace(model, nodes=tuple(posed)), skeleton

    def _driven_by(self, wires: list[Wire], *prefixes: str) -> list[Expression]:
        return [self.targets[wire.target] for wire in wires if wire.channel.startswith(prefixes)]

    def _lids_crossed(self, anatomy: Anatomy, wires: list[Wire]) -> bool:
        """Whether eyeBlinkLeft moves the eye that lies further to -x."""
        left, right = (
            anatomy.centre_of(self._driven_by(wires, f"eyeBlink{side}"))
            for side in ("Left", "Right")
        )
        return left is not None and right is not None and bool(left[0] < right[0])

    def _turning_eyes(self) -> list[int]:
        """The left and right eye bones, unless morphs or expressions move the eyeballs."""
        nodes = [self.bones[name] for name in ("leftEye", "rightEye") if name in self.bones]
        if len(nodes) < 2 or self.look_at.type == "expression":
            return []
        eyeball = self.anatomy.carried_by(self.skeleton.below(nodes[0])) >= 0.5
        if not eyeball.any():
            return []
        motion = self.anatomy.motion(self._driven_by(self.wires, "eyeLook", "look"))
        points, pivot = self.anatomy.points[eyeball], self.skeleton.rest[nodes[0], :3, 3]
        # A mesh named "eye" whose origin is elsewhere would swing out of the head.
        adrift = np.linalg.norm(points.mean(axis=0) - pivot) > 3 * np.ptp(points, axis=0).max()
        if (motion[eyeball] > 0).mean() > 0.25 or (adrift and not self.vrm):
            return []
        return sorted(nodes, key=lambda node: -float(self.skeleton.rest[node, 0, 3]))

    def _fit(self) -> Floats:
        if self.model.extras.get("arfx") == {"head_space": True}:
            return np.eye(4)
        firm = head = self.head >= 0
        if self.vrm:
            joints = [joint.node for spring in self.vrm.springs.springs for joint in spring.joints]
            firm = head & (self.anatomy.carried_by(np.array(joints, int)) < 0.5)
        lids = self.anatomy.centre_of(self._driven_by(self.wires, "eyeBlink", "blink"))
        return fit_head(self.anatomy.points[firm if firm.any() else head], lids)
