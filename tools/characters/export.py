"""A character as a glTF model: a Head node that pivots on the neck, and a Body node."""

from collections.abc import Sequence

import numpy as np

from arfx.gltf.model import Material, Mesh, Model, Morph, Node, Primitive
from arfx.signals.names import BLENDSHAPES
from tools.characters.body import NECK_PIVOT
from tools.characters.character import Character, Finish
from tools.characters.mesh import Part, join, ramp, rgb, unit, vertex_normals

METRES = 0.01
UNSEEN_MOVE = 0.04  # under a pixel at 720p; dropping less than this keeps the morphs sparse


def to_model(character: Character) -> Model:
    materials = list(character.finishes)
    pivot = np.eye(4)
    pivot[:3, 3] = np.multiply(NECK_PIVOT, METRES)
    return Model(
        (Node("Head", None, pivot), Node("Face", 0, np.linalg.inv(pivot), 0), Node("Body", mesh=1)),
        (_mesh("Face", character.head, materials), _mesh("Body", character.body, materials)),
        tuple(_material(*entry) for entry in character.finishes.items()),
        extras={"arfx": {"head_space": True}},
    )


def _material(name: str, finish: Finish) -> Material:
    red, green, blue = rgb(finish.color).round(5).tolist()
    return Material(name, (red, green, blue, 1), roughness=finish.roughness, unlit=finish.unlit)


def _mesh(name: str, parts: Sequence[Part], materials: list[str]) -> Mesh:
    targets = tuple(t for t in BLENDSHAPES if any(t in part.morphs for part in parts))
    primitives = []
    for index, material in enumerate(materials):
        if group := [part for part in parts if part.material == material]:
            part = join(group)
            primitives.append(
                Primitive(
                    part.points * METRES,
                    unit(part.normals),
                    part.triangles,
                    index,
                    colors=np.column_stack([part.colors.clip(0, 1), np.ones(len(part.colors))]),
                    morphs=tuple(_morph(part, target) for target in targets),
                )
            )
    return Mesh(name, tuple(primitives), targets)


def _morph(part: Part, target: str) -> Morph:
    offsets = part.morphs.get(target, 0 * part.points)
    fade = ramp(UNSEEN_MOVE / 2, UNSEEN_MOVE * 2, np.linalg.norm(offsets, axis=1))[:, None]
    # mouthClose only ever applies on top of an open jaw; alone, it would fold the lips over.
    base = part.posed({"jawOpen": float(target == "mouthClose")})
    turn = vertex_normals(base + offsets, part.triangles) - vertex_normals(base, part.triangles)
    return Morph.from_dense(offsets * fade * METRES, turn * fade)
