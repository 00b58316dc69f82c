"""A generated VRM 1.0 of the size that VTubers use. Only its load is lifelike, not its looks."""

from dataclasses import replace
from typing import Any

import numpy as np

from arfx.geometry import Floats
from arfx.gltf.model import Material, Mesh, Model, Morph, Node, Primitive, Skin, Texture, Toon
from arfx.gltf.rotation import affine
from arfx.signals.names import BLENDSHAPES

_STRANDS, _JOINTS = 14, 7  # and one more strand of two: 100 joints
_BODY = {
    "hips": (None, (0, 0.9, 0)), "spine": ("hips", (0, 0.1, 0)), "chest": ("spine", (0, 0.1, 0)),
    "upperChest": ("chest", (0, 0.12, 0)), "neck": ("upperChest", (0, 0.13, 0)),
    "head": ("neck", (0, 0.07, 0)),
}  # fmt: skip
_UP = np.array([0, 1, 0])


class _Builder:
    def __init__(self) -> None:
        self.nodes: list[Node] = []
        self.index: dict[str | None, int] = {}
        for name, (parent, offset) in _BODY.items():
            self.add(name, parent, offset)
        for side, sign in (("left", 1), ("right", -1)):
            self.add(f"{side}UpperArm", "upperChest", (0.13 * sign, 0.07, 0))
            self.add(f"{side}LowerArm", f"{side}UpperArm", (0.22 * sign, 0, 0))
            self.add(f"{side}Hand", f"{side}LowerArm", (0.22 * sign, 0, 0))
            for joint in range(20):
                above = f"{side}Finger{joint - 1}" if joint % 4 else f"{side}Hand"
                self.add(f"{side}Finger{joint}", above, (0.02 * sign, 0, 0))
        self.bones = {name: {"node": node} for name, node in self.index.items()}

    def add(self, name: str, parent: str | None, offset: Any) -> int:
        self.index[name] = len(self.nodes)
        self.nodes.append(Node(name, self.index.get(parent), affine(1.0, offset)))
        return self.index[name]

    def skinned(self, chain: list[str], rows: int) -> tuple[Any, Any]:
        """Joints and weights for rows of vertices that run along a chain of bones."""
        along = np.linspace(0, len(chain) - 1, rows)
        nodes = np.array([self.index[name] for name in chain])
        joints = nodes[np.minimum(along.astype(int)[:, None] + (0, 1, 0, 0), len(chain) - 1)]
        return joints, np.column_stack([1 - along % 1, along % 1, np.zeros((rows, 2))])


def _spindle(
    start: Any, end: Any, radius: float, around: int, skin: Any, material: int
) -> Primitive:
    """An ellipsoid between two points, with a row of vertices for each row of `skin`."""
    joints, weights = (rows.repeat(around + 1, axis=0) for rows in skin)
    v, u = (grid.ravel() for grid in np.mgrid[0 : 1 : len(skin[0]) * 1j, 0 : 1 : (around + 1) * 1j])
    axis = np.subtract(end, start)
    along = axis / np.linalg.norm(axis)
    across = np.cross(along, (0, 0, 1))
    out = np.outer(np.cos(2 * np.pi * u), across) + np.outer(
        np.sin(2 * np.pi * u), np.cross(along, across)
    )
    bulge, rise = np.sin(np.pi * v)[:, None], -np.cos(np.pi * v)[:, None]
    normals = out * bulge + along * rise * 2 * radius / np.linalg.norm(axis)
    corners = np.flatnonzero((u < 1) & (v < 1))[:, None]
    triangles = corners + np.array([0, 1, around + 2, 0, around + 2, around + 1])
    return Primitive(
        start + axis * (1 + rise) / 2 + out * bulge * radius,
        normals / np.linalg.norm(normals, axis=1, keepdims=True),
        triangles.reshape(-1, 3),
        material,
        (np.column_stack([u, v]),),
        joints=joints,
        weights=weights,
    )


def _face(builder: _Builder) -> Primitive:
    skin = builder.skinned(["head"], 61)
    plain = _spindle((0, 1.4, 0), (0, 1.62, 0), 0.09, 66, skin, 0)
    front = np.flatnonzero(plain.positions[:, 2] > 0.05)
    morphs = []
    for centre in np.random.default_rng(0).choice(front, len(BLENDSHAPES)):
        near = np.maximum(
            1 - np.linalg.norm(plain.positions - plain.positions[centre], axis=1) / 0.05, 0
        )
        offsets: Floats = plain.normals * near[:, None] * 0.004
        morphs.append(Morph.from_dense(offsets, offsets * 20))
    return replace(plain, morphs=tuple(morphs))


def vtuber() -> Model:
    builder, springs = _Builder(), []
    parts = []
    for strand in range(_STRANDS + 1):
        angle = np.pi * (0.3 + 1.4 * strand / _STRANDS)
        root = np.array([0.095 * np.sin(angle), 0.17, 0.095 * np.cos(angle)])
        names = [f"hair{strand}.{joint}" for joint in range(1 + (_JOINTS if strand else 2))]
        for name, parent in zip(names, ["head", *names], strict=False):
            builder.add(name, parent, root if parent == "head" else (0, -0.055, 0))
        joints = [{"node": builder.index[name], "hitRadius": 0.01} for name in names]
        springs.append({"joints": joints, "colliderGroups": [0]})
        top = root + 1.42 * _UP
        bottom = top - 0.055 * (len(names) - 1) * _UP
        parts.append(_spindle(top + 0.03 * _UP, bottom, 0.024, 16, builder.skinned(names, 43), 1))
    parts.append(
        _spindle((0, 0.1, 0), (0, 1.42, 0), 0.19, 64, builder.skinned(list(_BODY)[:5], 126), 2)
    )
    for side, sign in (("left", 1), ("right", -1)):
        skin = builder.skinned([f"{side}{bone}" for bone in ("UpperArm", "LowerArm", "Hand")], 51)
        parts.append(_spindle((0.08 * sign, 1.29, 0), (0.65 * sign, 1.29, 0), 0.05, 30, skin, 2))

    carriers = ["head", "neck", "upperChest", "chest", "leftUpperArm", "rightUpperArm"] * 4
    capsule = {"offset": (0, 0.02, 0), "tail": (0, 0.08, 0), "radius": 0.07}
    colliders = [{"node": builder.index[name], "shape": {"capsule": capsule}} for name in carriers]
    extensions = {
        "VRMC_vrm": {"specVersion": "1.0", "humanoid": {"humanBones": builder.bones}},
        "VRMC_springBone": {
            "colliders": colliders,
            "colliderGroups": [{"colliders": list(range(len(colliders)))}],
            "springs": springs,
        },
    }
    binds = np.linalg.inv(Model(tuple(builder.nodes)).rest_pose().world)
    return Model(
        (*builder.nodes, Node("face", mesh=0, skin=0), Node("body", mesh=1, skin=0)),
        (Mesh("face", (_face(builder),), BLENDSHAPES), Mesh("body", tuple(parts))),
        tuple(map(_toon, range(3))),
        (Skin(np.arange(len(binds)), binds),),
        tuple(map(_stripes, [(255, 220, 200), (150, 110, 200), (70, 110, 170)])),
        extensions,
    )


def _toon(image: int) -> Material:
    texture = Texture(image)
    toon = Toon((0.7, 0.6, 0.7), texture, outline="world", outline_width=0.001)
    return Material(color_texture=texture, toon=toon)


def _stripes(color: tuple[int, int, int]) -> Any:
    shades = 0.9 + 0.1 * np.sin(np.arange(2048) / 20)
    row = np.column_stack([np.outer(shades, color), np.full(2048, 255)])
    return np.tile(row.astype(np.uint8), (2048, 1, 1))
