"""A 3D model as plain arrays, and one pose of it.

Axes are glTF's: metres, y up, the model faces +z and its left is +x, as in head space.
Matrices act on column vectors. Colours are linear. UV (0, 0) is an image's top-left corner.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, Self

import numpy as np

from arfx.geometry import Floats, Ints, Pixels

Vec2 = tuple[float, float]
Vec3 = tuple[float, float, float]
Vec4 = tuple[float, float, float, float]
Wrap = Literal["repeat", "clamp", "mirror"]


@dataclass(frozen=True)
class Texture:
    """One use of an image. Colour, emissive, shade, matcap and rim textures hold sRGB."""

    image: int
    uv_set: int = 0  # 0 or 1
    wrap: tuple[Wrap, Wrap] = ("repeat", "repeat")
    nearest: bool = False  # magnify without smoothing
    offset: Vec2 = (0.0, 0.0)
    rotation: float = 0.0
    scale: Vec2 = (1.0, 1.0)

    @property
    def matrix(self) -> Floats:
        """2x3, from a vertex's (u, v, 1) to the place to sample."""
        cos, sin = math.cos(self.rotation), math.sin(self.rotation)
        (across, down), (u, v) = self.scale, self.offset
        return np.array([[cos * across, sin * down, u], [-sin * across, cos * down, v]])


@dataclass(frozen=True)
class Toon:
    """MToon as VRMC_materials_mtoon 1.0 defines it. VRM 0.x materials are converted to it."""

    shade: Vec3 = (0.0, 0.0, 0.0)
    shade_texture: Texture | None = None
    shift: float = 0.0
    shift_texture: Texture | None = None  # red, times shift_scale, adds to shift
    shift_scale: float = 1.0
    toony: float = 0.9
    matcap: Vec3 = (1.0, 1.0, 1.0)
    matcap_texture: Texture | None = None  # no matcap without it
    rim: Vec3 = (0.0, 0.0, 0.0)
    rim_texture: Texture | None = None
    rim_lighting_mix: float = 1.0
    rim_power: float = 5.0
    rim_lift: float = 0.0
    outline: Literal["none", "world", "screen"] = "none"
    outline_width: float = 0.0  # in the model's units, or a fraction of the picture's height
    outline_width_texture: Texture | None = None  # green
    outline_color: Vec3 = (0.0, 0.0, 0.0)
    outline_lighting_mix: float = 1.0
    writes_depth: bool = False  # even when blended
    queue: int = 0  # blended materials draw in rising order


@dataclass(frozen=True)
class Material:
    name: str = ""
    color: Vec4 = (1.0, 1.0, 1.0, 1.0)  # multiplies the texture and the vertex colours
    color_texture: Texture | None = None
    metallic: float = 0.0
    roughness: float = 1.0
    metallic_roughness_texture: Texture | None = None  # green is roughness, blue is metal
    normal_texture: Texture | None = None
    normal_scale: float = 1.0
    occlusion_texture: Texture | None = None  # red
    occlusion_strength: float = 1.0
    emissive: Vec3 = (0.0, 0.0, 0.0)
    emissive_texture: Texture | None = None
    alpha_mode: Literal["OPAQUE", "MASK", "BLEND"] = "OPAQUE"
    alpha_cutoff: float = 0.5
    double_sided: bool = False
    unlit: bool = False
    transmission: float = 0.0
    ior: float = 1.5
    toon: Toon | None = None  # when set, it decides the shading, whatever `unlit` says


@dataclass(frozen=True, eq=False)
class Morph:
    """What one morph target adds, at weight 1, to the vertices that it moves."""

    vertices: Ints  # (K,), rising
    positions: Floats  # (K, 3)
    normals: Floats | None = None  # (K, 3)

    @classmethod
    def from_dense(cls, positions: Floats, normals: Floats | None = None) -> Self:
        """From offsets for every vertex. Exporters leave rounding noise on the still ones."""
        moved = np.abs(positions) @ np.ones(3, np.float32) > 1e-7
        if normals is not None:
            moved |= np.abs(normals) @ np.ones(3, np.float32) > 1e-3
            normals = normals[moved].astype(np.float32)
        return cls(np.flatnonzero(moved), positions[moved].astype(np.float32), normals)

    def taking(self, used: Ints) -> "Morph":
        """The same morph, for a primitive made of these vertices of its own."""
        if not len(self.vertices):
            return self
        rows = np.searchsorted(self.vertices, used).clip(max=len(self.vertices) - 1)
        moved = np.flatnonzero(self.vertices[rows] == used)
        normals = None if self.normals is None else self.normals[rows[moved]]
        return Morph(moved.astype(np.int32), self.positions[rows[moved]], normals)


@dataclass(frozen=True, eq=False)
class Primitive:
    """Triangles of one material. The reader gives float32 and int32, all finite and in range."""

    positions: Floats  # (V, 3)
    normals: Floats  # (V, 3), unit
    triangles: Ints  # (T, 3), anticlockwise from the front
    material: int = 0
    uvs: tuple[Floats, ...] = ()  # up to two sets, each (V, 2)
    colors: Floats | None = None  # (V, 4)
    joints: Ints | None = None  # (V, 4), into the skin's joints
    weights: Floats | None = None  # (V, 4), each row sums to 1
    morphs: tuple[Morph, ...] = ()  # one for each of the mesh's morph_names


@dataclass(frozen=True, eq=False)
class Mesh:
    name: str
    primitives: tuple[Primitive, ...]
    morph_names: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Skin:
    joints: Ints  # (J,) nodes
    inverse_binds: Floats  # (J, 4, 4)


@dataclass(frozen=True, eq=False)
class Node:
    name: str = ""
    parent: int | None = None
    matrix: Floats = field(default_factory=lambda: np.eye(4))  # to the parent's space
    mesh: int | None = None
    skin: int | None = None  # with one, the joints place the mesh and this node's matrix does not
    weights: tuple[float, ...] = ()  # of the morphs at rest; none means all 0
    extensions: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Pose:
    """Everything about a model that changes from frame to frame."""

    world: Floats  # (nodes, 4, 4), from each node's space to the model's
    weights: Mapping[int, Floats]  # for each node whose mesh has morphs, a weight for each
    materials: tuple[Material, ...]  # colours and texture transforms may differ from the model's


@dataclass(frozen=True, eq=False)
class Model:
    """Every node that has a mesh is drawn. Indices are those of the file."""

    nodes: tuple[Node, ...]
    meshes: tuple[Mesh, ...] = ()
    materials: tuple[Material, ...] = (Material(),)
    skins: tuple[Skin, ...] = ()
    images: tuple[Pixels, ...] = ()  # each (H, W, 4) uint8, straight alpha, row 0 at the top
    extensions: Mapping[str, Any] = field(default_factory=dict)  # the file's own, such as VRM's
    extras: Mapping[str, Any] = field(default_factory=dict)

    def depths(self) -> list[int]:
        """How many ancestors each node has."""
        depths: dict[int | None, int] = {None: -1}
        for start in range(len(self.nodes)):
            chain: list[int] = []
            node: int | None = start
            while node is not None and node not in depths:
                chain.append(node)
                node = self.nodes[node].parent
            depths.update(zip(reversed(chain), range(depths[node] + 1, 1 << 31), strict=False))
        return [depths[node] for node in range(len(self.nodes))]

    def children(self) -> list[list[int]]:
        children: list[list[int]] = [[] for _ in self.nodes]
        for index, node in enumerate(self.nodes):
            if node.parent is not None:
                children[node.parent].append(index)
        return children

    def rest_pose(self) -> Pose:
        world = np.array([node.matrix for node in self.nodes], float).reshape(-1, 4, 4)
        weights = {}
        for index in np.argsort(self.depths()).tolist():
            node = self.nodes[index]
            if node.parent is not None:
                world[index] = world[node.parent] @ world[index]
            if node.mesh is not None and (count := len(self.meshes[node.mesh].morph_names)):
                weights[index] = np.array(node.weights or [0] * count, np.float32)
        return Pose(world, weights, self.materials)

    def points(self, pose: Pose, index: int, primitive: Primitive) -> Floats:
        """Where a primitive of node `index` lies in the model's space. Slow: for measuring."""
        points = np.column_stack([primitive.positions, np.ones(len(primitive.positions))])
        for morph, weight in zip(primitive.morphs, pose.weights.get(index, ()), strict=True):
            if weight:
                points[morph.vertices, :3] += weight * morph.positions
        skin = self.nodes[index].skin
        placed: Floats
        if skin is None or primitive.joints is None or primitive.weights is None:
            placed = points @ pose.world[index, :3].T
            return placed
        joints = (pose.world[self.skins[skin].joints] @ self.skins[skin].inverse_binds)[:, :3]
        placed = np.zeros((len(points), 3))
        for joint, share in zip(primitive.joints.T, primitive.weights.T, strict=True):
            placed += np.einsum("vij,vj->vi", joints[joint], points * share[:, None])
        return placed

    def parts(self) -> list[tuple[int, Primitive]]:
        """Each primitive that is drawn, with the index of its node."""
        return [
            (index, primitive)
            for index, node in enumerate(self.nodes)
            if node.mesh is not None
            for primitive in self.meshes[node.mesh].primitives
        ]
