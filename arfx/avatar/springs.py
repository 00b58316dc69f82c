"""VRM spring bones: hair, ears and clothes that sway.

The algorithm is VRMC_springBone's, run on all joints at one depth at once. Its results depend on
the frame rate, so each frame here covers as many sixtieths of a second as have passed.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from arfx.avatar.skeleton import Skeleton
from arfx.geometry import Floats, Ints
from arfx.gltf import vrm1

_RATE = 60  # steps a second that models are tuned for
_LONGEST_FRAME = 0.1  # seconds
_SETTLING_FRAMES = 12
_LAST_BONE = 0.07  # metres: VRM 0.x swings a chain's last node too, with a tail this long
_TINY = 1e-9
_IDENTITY = np.eye(3)


@dataclass(frozen=True)
class _Level:
    nodes: Ints  # the joints first, then nodes that only follow their parents
    parents: Ints
    local: Floats
    joints: slice  # of the arrays over all joints
    colliders: Ints
    reach: Floats  # (joints, colliders): how near a tail may come; 0 where they never collide


class Springs:
    def __init__(self, bones: vrm1.SpringBones, skeleton: Skeleton, *, swing_ends: bool) -> None:
        found = _joints(bones, skeleton, swing_ends)
        depth = np.full(len(skeleton.local), -1)  # below the topmost joint above
        for node in np.argsort(skeleton.depths).tolist():
            above = depth[parent] if (parent := skeleton.parents[node]) >= 0 else -1
            depth[node] = above + 1 if above >= 0 or node in found else -1
        order = sorted(found, key=lambda node: int(depth[node]))
        joints = [found[node][0] for node in order]
        self.nodes = np.array(order, int)
        self._tips = np.array([found[node][2] for node in order]).reshape(-1, 3, 1)
        self._stiffness = _column([joint.stiffness for joint in joints]) / _RATE
        self._keep = (1 - _column([joint.drag_force for joint in joints])).clip(0, 0.999)
        self._gravity = np.array([j.gravity_dir for j in joints], float).reshape(-1, 3)
        self._gravity *= _column([joint.gravity_power for joint in joints]) / _RATE
        owners = [found[node][1] for node in order]
        centres = np.array([bones.springs[owner].center for owner in owners], int)
        self._centred = np.flatnonzero(centres >= 0)
        self._centres, self._centre_of = np.unique(centres[self._centred], return_inverse=True)

        shapes = [c.shape.sphere or c.shape.capsule or vrm1.Capsule() for c in bones.colliders]
        self._carriers = np.array([collider.node for collider in bones.colliders], int)
        ends = [[(*shape.offset, 1), (*(shape.tail or shape.offset), 1)] for shape in shapes]
        self._ends = np.array(ends, float).reshape(-1, 2, 4).transpose(0, 2, 1)
        radii = np.array([shape.radius for shape in shapes])
        meets = np.zeros((len(bones.springs), len(shapes)), bool)
        for row, spring in enumerate(bones.springs):
            for group in spring.collider_groups:
                meets[row, bones.collider_groups[group].colliders] = True
        reach = (radii + _column([joint.hit_radius for joint in joints])) * meets[owners]

        self._levels, first = [], 0
        for level in range(depth.max() + 1):
            span = slice(first, first := first + int((depth[self.nodes] == level).sum()))
            followers = np.setdiff1d(np.flatnonzero(depth == level), self.nodes)
            nodes = np.concatenate([self.nodes[span], followers])
            near = np.flatnonzero((reach[span] > 0).any(axis=0))
            parents, local = skeleton.parents[nodes], skeleton.local[nodes]
            self._levels.append(_Level(nodes, parents, local, span, near, reach[span][:, near]))
        self._time: float | None = None
        self._tails = self._speeds = np.zeros((len(order), 3))
        self._centres_were = np.zeros((0, 4, 4))

    def sway(self, world: Floats, time: float | None, *, jumped: bool = False) -> None:
        """Turn the joints of a posed skeleton, in place. After a jump they start from rest."""
        if not len(self.nodes):
            return
        if jumped or time is None or self._time is None or time < self._time:
            placed = world[self.nodes]
            self._tails = (placed[:, :3, :3] @ self._tips)[..., 0] + placed[:, :3, 3]
            self._centres_were = world[self._centres]
            for _ in range(_SETTLING_FRAMES):
                self._speeds = np.zeros_like(self._tails)
                self._step(world, _LONGEST_FRAME / 2)
        else:
            self._follow_centres(world)
            self._step(world, min(time - self._time, _LONGEST_FRAME))
        self._time = time

    def _follow_centres(self, world: Floats) -> None:
        """A spring with a centre feels no inertia from that node's motion."""
        if len(self._centres):
            now = world[self._centres]
            moved = (now @ np.linalg.pinv(self._centres_were))[self._centre_of]
            tails = self._tails[self._centred, :, None]
            self._tails[self._centred] = (moved[:, :3, :3] @ tails)[..., 0] + moved[:, :3, 3]
            self._centres_were = now

    def _step(self, world: Floats, seconds: float) -> None:
        # The sums of the geometric series that `steps` steps of drag and force make.
        steps, keep = seconds * _RATE, self._keep
        coasting = keep * (1 - keep**steps) / (1 - keep)
        pushing = np.maximum(steps - coasting, 0) / (1 - keep)
        free = self._tails + self._speeds * coasting + self._gravity * pushing
        pull = self._stiffness * pushing
        capsules = (world[self._carriers, :3] @ self._ends).transpose(2, 0, 1)

        tails = np.empty_like(free)
        for level in self._levels:
            placed = world.take(level.parents, 0) @ level.local
            span = level.joints
            if count := span.stop - span.start:
                axes, heads = placed[:count, :3, :3], placed[:count, :3, 3]
                resting, lengths = _unit((axes @ self._tips[span])[..., 0])
                aimed, _ = _unit(free[span] + resting * pull[span] - heads)
                if len(level.colliders):
                    near = capsules.take(level.colliders, 1)
                    pushed = _push_out(heads + aimed * lengths, near, level.reach)
                    aimed, _ = _unit(pushed - heads)
                tails[span] = heads + aimed * lengths
                axes[:] = _turns(resting, aimed) @ axes
            world[level.nodes] = placed
        if steps:
            self._speeds = (tails - self._tails) / max(steps, 0.1)
        self._tails = tails


def _joints(
    bones: vrm1.SpringBones, skeleton: Skeleton, swing_ends: bool
) -> dict[int, tuple[vrm1.Joint, int, Floats]]:
    """Each swinging node's settings, the index of its spring, and its tail in its own space."""
    found, places = {}, skeleton.rest[:, :3, 3]
    for index, spring in enumerate(bones.springs):
        reaches = [places[b.node] - places[a.node] for a, b in pairwise(spring.joints)]
        if swing_ends and spring.joints:
            last = spring.joints[-1].node
            reaches.append(
                _unit(places[[last]] - places[skeleton.parents[last]])[0][0] * _LAST_BONE
            )
        for joint, reach in zip(spring.joints, reaches, strict=False):
            if np.abs(reach).max() > 1e-6:
                tip = np.linalg.pinv(skeleton.rest[joint.node, :3, :3]) @ reach
                found[joint.node] = joint, index, tip
    return found


def _column(values: list[float]) -> Floats:
    return np.array(values, float).reshape(-1, 1)


def _unit(vectors: Floats) -> tuple[Floats, Floats]:
    lengths = np.sqrt(np.vecdot(vectors, vectors))[..., None] + _TINY
    return vectors / lengths, lengths


def _push_out(tails: Floats, capsules: Floats, reach: Floats) -> Floats:
    """Move each tail out of the capsule that it is deepest in. Summing overlaps would overshoot."""
    starts, ends = capsules
    along = ends - starts
    offsets = tails[:, None] - starts
    share = np.vecdot(offsets, along) / (np.vecdot(along, along) + _TINY)
    offsets -= np.minimum(np.maximum(share, 0), 1)[..., None] * along
    distances = np.sqrt(np.vecdot(offsets, offsets)) + _TINY
    depths = reach - distances
    deepest = np.arange(len(tails)), depths.argmax(axis=1)
    push = np.maximum(depths[deepest], 0) / distances[deepest]
    pushed: Floats = tails + offsets[deepest] * push[:, None]
    return pushed


def _turns(start: Floats, end: Floats) -> Floats:
    """The shortest rotations between rows of unit vectors, as products of two reflections."""
    middle, _ = _unit(start + end)
    turns: Floats = _IDENTITY + 2 * (
        end[:, :, None] * start[:, None] - middle[:, :, None] * middle[:, None]
    )
    return turns
