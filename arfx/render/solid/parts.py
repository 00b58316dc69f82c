"""A model's primitives on the GPU, the matrices that place them, and their extent."""

from typing import NamedTuple

import moderngl
import numpy as np

from arfx.geometry import Floats, Ints
from arfx.gltf.model import Model, Pose, Primitive
from arfx.render.solid.morphs import Morpher


def _spread_directions(count: int) -> Floats:
    """A Fibonacci lattice on the sphere, and the six axes."""
    height = np.linspace(-1, 1, count)
    turn, radius = np.arange(count) * np.pi * (3 - 5**0.5), np.sqrt(1 - height**2)
    lattice = np.column_stack([radius * np.cos(turn), height, radius * np.sin(turn)])
    return np.vstack([lattice, np.eye(3), -np.eye(3)], dtype=np.float32)


_DIRECTIONS = _spread_directions(96)


def _outermost(points: Floats) -> Ints:
    """Indices of points whose hull is within about 2% of the whole cloud's."""
    batches = np.array_split(_DIRECTIONS, 1 + len(points) // 20_000)  # to bound the memory
    return np.unique(np.hstack([(batch @ points.T).argmax(axis=1) for batch in batches]))


class Palette:
    """Every matrix that a model's parts need: one for each rigid node and each joint in use."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._slots: dict[tuple[int | None, int], int] = {}
        self._nodes: list[int] = []
        self._binds: Floats = np.empty((0, 4, 4))

    def add(self, skin: int | None, indices: list[int]) -> Ints:
        """The slots for a skin's joints or, with no skin, for nodes."""
        new = [index for index in indices if (skin, index) not in self._slots]
        self._slots.update({(skin, index): len(self._nodes) + n for n, index in enumerate(new)})
        if skin is None:
            nodes = new
            binds: Floats = np.tile(np.eye(4), (len(new), 1, 1))
        else:
            joints = self._model.skins[skin]
            nodes, binds = joints.joints[new].tolist(), joints.inverse_binds[new]
        self._nodes += nodes
        self._binds = np.concatenate([self._binds, binds])
        return np.array([self._slots[skin, index] for index in indices])

    def __len__(self) -> int:
        return len(self._nodes)

    def matrices(self, to_camera: Floats, pose: Pose) -> Floats:
        """(slots, 3, 4), from vertices to camera space."""
        placed: Floats = to_camera[:3] @ pose.world[self._nodes] @ self._binds
        return placed.astype(np.float32)


class Probes(NamedTuple):
    """The few vertices that can lie on a part's outline, each with a matrix that moves it."""

    vertices: Ints
    slots: Ints


class Part:
    """One primitive of one node."""

    def __init__(
        self, gl: moderngl.Context, model: Model, node: int, primitive: Primitive, palette: Palette
    ) -> None:
        self.node, self.material = node, primitive.material
        self._gl = gl
        self._morpher = morpher = Morpher(primitive)
        slots, weights = _influences(model, node, primitive, palette)
        slots, weights = slots[morpher.order], weights[morpher.order]
        self.slot = int(slots[0, 0])
        # A mesh that follows one joint, as most faces and eyes do, is drawn as a rigid one.
        self.influences = 0 if (slots == self.slot).all() else slots.shape[1]
        self.probes = self._find_probes(primitive, slots, weights)

        self._shape = gl.buffer(morpher.vertices, dynamic=bool(morpher.moving))
        self._triangles = gl.buffer(morpher.place[primitive.triangles].astype(np.uint32))
        columns = {f"uv{n}": uv[morpher.order] for n, uv in enumerate(primitive.uvs)}
        if primitive.colors is not None:
            columns["color"] = primitive.colors[morpher.order]
        if self.influences:
            padding = ((0, 0), (0, 4 - self.influences))
            columns["joints"], columns["weights"] = np.pad(slots, padding), np.pad(weights, padding)
        self._columns = {
            name: (gl.buffer(values.astype(np.float32)), f"{values.shape[1]}f", name)
            for name, values in columns.items()
        }
        self.uv_sets, self.colored = len(primitive.uvs), primitive.colors is not None

    def _find_probes(self, primitive: Primitive, slots: Ints, weights: Floats) -> Probes:
        """A skinned vertex lies between the places that its joints would each take it to."""
        points = self._morpher.vertices[:, :3]
        strong = weights > 0.1
        vertices, joints = strong.nonzero()[0], slots[strong]
        pairs = []
        for joint in np.unique(joints).tolist():
            group = vertices[joints == joint]
            chosen = group[_outermost(points[group])]
            pairs.append(np.column_stack([chosen, np.full_like(chosen, joint)]))
        for morph in primitive.morphs:
            if len(morph.vertices):
                moved = primitive.positions[morph.vertices] + morph.positions
                chosen = self._morpher.place[morph.vertices[_outermost(moved)]]
                pairs.append(np.column_stack([chosen, slots[chosen, 0]]))
        return Probes(*np.unique(np.vstack(pairs), axis=0).T)

    def probe_points(self) -> Floats:
        return self._morpher.vertices[self.probes.vertices, :3]

    def morph(self, pose: Pose) -> bool:
        """Take on the pose's morph weights. Says whether the shape changed."""
        weights = pose.weights.get(self.node)
        if weights is None or not self._morpher.apply(weights):
            return False
        self._shape.write(self._morpher.vertices[: self._morpher.moving])
        return True

    def vertex_array(self, program: moderngl.Program) -> moderngl.VertexArray:
        """Feeds the program those attributes that it reads."""
        used = set(program)
        shape = ("3f 3f", "position", "normal") if "normal" in used else ("3f 12x", "position")
        columns = [column for name, column in self._columns.items() if name in used]
        return self._gl.vertex_array(program, [(self._shape, *shape), *columns], self._triangles)


def _influences(
    model: Model, node: int, primitive: Primitive, palette: Palette
) -> tuple[Ints, Floats]:
    """Each vertex's palette slots and weights, strongest first, without idle columns."""
    skin, count = model.nodes[node].skin, len(primitive.positions)
    if skin is None or primitive.joints is None or primitive.weights is None:
        return np.full((count, 1), palette.add(None, [node])[0]), np.ones((count, 1))
    order = np.argsort(-primitive.weights, axis=1)
    weights = np.take_along_axis(primitive.weights, order, axis=1)
    joints = np.take_along_axis(primitive.joints, order, axis=1)
    joints = np.where(weights > 0, joints, joints[:, :1])
    width = int(np.count_nonzero(weights.any(axis=0)))
    used, inverse = np.unique(joints[:, :width], return_inverse=True)
    return palette.add(skin, used.tolist())[inverse].reshape(count, width), weights[:, :width]
