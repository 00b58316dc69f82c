"""The humanoid bones of a model that is not a VRM, found by their usual names."""

from collections import defaultdict

from arfx.avatar.channels import words
from arfx.errors import ArfxError, suggest
from arfx.gltf.model import Model

# Added by Mixamo, Blender, 3ds Max, Character Creator, VRoid, Maya and others.
_NOISE = frozenset(
    ["mixamorig", "def", "bip", "cc", "base", "j", "c", "adj", "face", "joint", "jnt", "bone", "b",
     "grp", "armature", "twist"]
)  # fmt: skip
_KINDS = {
    "head": "head", "neck": "neck", "eye": "eye", "eyeball": "eye",
    "spine": "spine", "chest": "spine", "upperchest": "spine", "torso": "spine", "body": "spine",
    "arm": "UpperArm", "upperarm": "UpperArm", "forearm": "LowerArm", "lowerarm": "LowerArm",
    "elbow": "LowerArm", "hand": "Hand", "wrist": "Hand", "shoulder": "Shoulder",
    "clavicle": "Shoulder",
}  # fmt: skip


def find_bones(model: Model) -> dict[str, int]:
    """Nodes by VRM's names for bones."""
    joints = {int(joint) for skin in model.skins for joint in skin.joints}
    depths, children = model.depths(), model.children()
    named: dict[tuple[str, str], list[int]] = defaultdict(list)
    # Joints before other nodes, which are often meshes of the same name; then from the root out.
    for index in sorted(range(len(model.nodes)), key=lambda i: (i not in joints, depths[i])):
        found, side = words(model.nodes[index].name.rpartition(":")[2])
        kind = _KINDS.get("".join(word for word in found if word not in _NOISE))
        if kind and model.nodes[index].skin is None:
            named[kind, side].append(index)

    bones = {
        f"{side}Eye": named["eye", side][0] for side in ("left", "right") if named["eye", side]
    }
    necks, spines = named["neck", ""], named["spine", ""]
    heads = named["head", ""] or [neck for neck in necks if neck in joints][-1:]
    # A model that is all head may still call one of its meshes so.
    if heads and (heads[0] in joints or necks or spines):
        bones["head"] = heads[0]
        bones |= dict(zip(["neck"], (neck for neck in necks if neck != heads[0]), strict=False))
        spines = [spine for spine in spines if (spine in joints) == (spines[0] in joints)]
        bones |= dict(zip(["spine", "chest", "upperChest"], spines, strict=False))
    for side in ("left", "right"):
        limb = named["UpperArm", side]
        if limb and (shoulder := model.nodes[limb[0]].parent) in named["Shoulder", side]:
            bones[f"{side}Shoulder"] = shoulder
        for kind, following in (("UpperArm", "LowerArm"), ("LowerArm", "Hand"), ("Hand", "")):
            if limb:
                bones[side + kind] = limb[0]
                limb = named[following, side] or [c for c in children[limb[0]] if c in joints]
    return bones


def node_named(model: Model, name: str) -> int:
    names = [node.name for node in model.nodes]
    if name not in names:
        raise ArfxError(f"the model has no node {name[:80]!r}. {suggest(name[:80], names)[:600]}")
    return names.index(name)
