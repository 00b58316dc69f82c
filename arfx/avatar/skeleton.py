"""A model's nodes, turned in the model's own axes whatever axes its bones have."""

from collections.abc import Mapping

import numpy as np

from arfx.geometry import Floats, Ints
from arfx.gltf.model import Model
from arfx.gltf.rotation import between, from_angles, from_quaternion, to_quaternion
from arfx.gltf.vrm1 import Constraint

# How much of the head's turn each bone has made, counting the bones below it.
TURN_SHARES = {"spine": 0.1, "chest": 0.16, "upperChest": 0.22, "neck": 0.55, "head": 1.0}
# Where the bones of a left arm point at rest: clear of the hips, the elbow slightly bent.
ARM_AT_REST = {"UpperArm": (0.28, -1.0, -0.03), "LowerArm": (0.16, -1.0, 0.2)}
_SHOULDER_SHARE = 0.12  # of an arm's drop; without it the shoulders stay hunched


class Skeleton:
    def __init__(self, model: Model) -> None:
        self.local: Floats = np.array([node.matrix for node in model.nodes], float)
        self.parents: Ints = np.array([-1 if n.parent is None else n.parent for n in model.nodes])
        self.depths: Ints = np.array(model.depths())
        levels = (np.flatnonzero(self.depths == d) for d in range(1, self.depths.max() + 1))
        self._levels = [(nodes, self.parents[nodes]) for nodes in levels]
        self.rest = self.world(self.local)
        self._inverses: dict[int, Floats] = {}

    def world(self, local: Floats) -> Floats:
        world = local.copy()
        for nodes, parents in self._levels:
            world[nodes] = world.take(parents, 0) @ local.take(nodes, 0)
        return world

    def below(self, node: int) -> Ints:
        """A node and its descendants."""
        inside = np.arange(len(self.local)) == node
        for nodes, parents in self._levels:
            inside[nodes] |= inside[parents]
        return np.flatnonzero(inside)

    def turn(self, local: Floats, node: int, rotation: Floats) -> None:
        """Turn a node about its origin, by a rotation given in the resting model's axes."""
        axes = self.rest[node, :3, :3]
        if node not in self._inverses:
            self._inverses[node] = np.linalg.pinv(axes)
        local[node, :3, :3] = local[node, :3, :3] @ self._inverses[node] @ rotation @ axes

    def lower_arms(self, bones: Mapping[str, int], constraints: Mapping[int, Constraint]) -> None:
        """Make the resting pose one with the arms at the sides."""
        before = self.local.copy()
        for side, sign in (("left", 1), ("right", -1)):
            if {f"{side}Shoulder", f"{side}UpperArm", f"{side}LowerArm"} <= bones.keys():
                arm = self.rest[bones[f"{side}LowerArm"]] - self.rest[bones[f"{side}UpperArm"]]
                drop = between(arm[:3, 3], np.multiply(ARM_AT_REST["UpperArm"], (sign, 1, 1)))
                self._rest_turned(bones[f"{side}Shoulder"], _part_of(drop, _SHOULDER_SHARE))
            for bone, end in (("UpperArm", "LowerArm"), ("LowerArm", "Hand")):
                if side + bone in bones and side + end in bones:
                    node, tip = bones[side + bone], bones[side + end]
                    pointing = self.rest[tip, :3, 3] - self.rest[node, :3, 3]
                    wanted = np.multiply(ARM_AT_REST[bone], (sign, 1, 1))
                    self._rest_turned(node, between(pointing, wanted))
        # Sleeves follow the arms by constraints. The arms stay put, so once is enough.
        for node in sorted(constraints, key=lambda node: int(self.depths[node])):
            self._constrain(node, constraints[node], before)

    def _constrain(self, node: int, constraint: Constraint, before: Floats) -> None:
        axes = self.rest[node, :3, :3]
        if aim := constraint.aim:
            sign = 1 if aim.aim_axis.startswith("Positive") else -1
            pointing = sign * axes[:, "XYZ".index(aim.aim_axis[-1])]
            wanted = self.rest[aim.source, :3, 3] - self.rest[node, :3, 3]
            self._rest_turned(node, _part_of(between(pointing, wanted), aim.weight))
        elif follow := constraint.rotation:
            source = follow.source
            turned = np.linalg.pinv(before[source, :3, :3]) @ self.local[source, :3, :3]
            self._rest_turned(node, axes @ _part_of(turned, follow.weight) @ np.linalg.pinv(axes))

    def _rest_turned(self, node: int, rotation: Floats) -> None:
        self.turn(self.local, node, rotation)
        self.rest = self.world(self.local)
        self._inverses.clear()


class Spine:
    """Shares the head's turn between the bones from the hips up."""

    def __init__(self, skeleton: Skeleton, bones: Mapping[str, int]) -> None:
        self._skeleton = skeleton
        shares = {bones[name]: share for name, share in TURN_SHARES.items() if name in bones}
        self._steps = []
        for node, share in shares.items():
            above = int(skeleton.parents[node])
            while above >= 0 and above not in shares:
                above = int(skeleton.parents[above])
            self._steps.append((node, shares.get(above, 0.0), share))

    def bend(self, local: Floats, turn: Floats) -> None:
        for node, inherited, share in self._steps:
            self._skeleton.turn(local, node, turn_between(turn, inherited, share))


def turn_between(turn: Floats, inherited: float, share: float) -> Floats:
    """What a bone adds so as to have made `share` of a turn."""
    return from_angles(*turn * inherited).T @ from_angles(*turn * share)


def _part_of(rotation: Floats, weight: float) -> Floats:
    weight = min(max(weight, 0), 1)
    return from_quaternion((to_quaternion(rotation) * weight + (0, 0, 0, 1 - weight)).tolist())
