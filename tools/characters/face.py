"""Puts together what every character's face has."""

from collections.abc import Callable

from numpy.typing import ArrayLike

from arfx.geometry import Floats
from tools.characters.expressions import lower_face
from tools.characters.eyes import Eye
from tools.characters.mesh import Part, both_sides
from tools.characters.mouth import Mouth
from tools.characters.skin import mesh_skin


def build_face(
    material: str,
    eye: Eye,
    mouth: Mouth,
    *,
    coarseness: Callable[[Floats], Floats],
    lid_tint: ArrayLike,
    lip_tint: ArrayLike,
) -> list[Part]:
    """The skin first, then the parts of the eyes and the mouth."""
    lips, lids = mouth.lips(material, lip_tint), eye.lids(material, lid_tint)
    skin = mesh_skin(mouth.clay, [lips, lids, lids.mirrored()], coarseness)
    anchors = skin.points.copy()
    anchors[: len(lips.part.points)] = mouth.anchors(lips)
    for name, offsets in lower_face(mouth, eye, skin.points, anchors).items():
        skin.morphs[name] = offsets + skin.morphs.get(name, 0)
    return [
        *mouth.split_lining(skin),
        *mouth.parts(),
        *both_sides(*eye.parts()),
        *eye.catchlights(),
    ]
