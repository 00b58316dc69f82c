from dataclasses import replace

import numpy as np
import pytest

from arfx import Face, canonical
from arfx.geometry import Camera, transform
from arfx.gltf.model import Material, Mesh, Model, Morph, Node, Primitive, Skin, Texture, Toon
from arfx.gltf.rotation import affine, from_angles
from arfx.gltf.writer import encode_glb
from arfx.scene import Gaze

# Each bone's parent and place in a T-pose that faces +z.
BONES = {
    "hips": (None, (0, 1, 0)), "spine": ("hips", (0, 1.1, 0)), "neck": ("spine", (0, 1.4, 0)),
    "head": ("neck", (0, 1.5, 0)),
    "leftEye": ("head", (0.03, 1.6, 0.08)), "rightEye": ("head", (-0.03, 1.6, 0.08)),
    "leftUpperArm": ("spine", (0.2, 1.35, 0)), "leftLowerArm": ("leftUpperArm", (0.45, 1.35, 0)),
    "leftHand": ("leftLowerArm", (0.7, 1.35, 0)),
    "rightUpperArm": ("spine", (-0.2, 1.35, 0)),
    "rightLowerArm": ("rightUpperArm", (-0.45, 1.35, 0)),
    "rightHand": ("rightLowerArm", (-0.7, 1.35, 0)),
    "hair": ("head", (0, 1.7, -0.12)), "hairMiddle": ("hair", (0, 1.6, -0.12)),
    "hairEnd": ("hairMiddle", (0, 1.5, -0.12)),
}  # fmt: skip
NODE = {name: index for index, name in enumerate(BONES)}
SHAPES = {"shutL": "leftEye", "shutR": "rightEye", "open": "head", "round": "head", "grin": "head"}
PRESETS = {"blinkLeft": "blink_l", "blinkRight": "blink_r", "aa": "a", "ou": "u", "happy": "joy"}


@pytest.fixture(scope="session")
def make_face():
    def make(size=(320, 240), *, id=0, turn=(0, 0, 0), place=(0, 0, -0.6), gaze=(0, 0), **shapes):
        pose = affine(from_angles(*turn), place)
        pixels = Camera(*size).project(transform(pose, canonical.VERTICES))
        landmarks = np.pad(pixels, ((0, 10), (0, 1)), "edge") * (1, 1, 0)
        return Face(id, landmarks, pose, gaze=Gaze(*gaze), blendshapes=shapes)

    return make


def figure(facing, morph_names):
    """A triangle on each bone. The bones' own axes point every way, as real rigs' do."""
    random, turn = np.random.default_rng(1), from_angles(np.pi * (facing < 0), 0)
    world = {
        name: affine(from_angles(*random.uniform(-3, 3, 3)), turn @ place)
        for name, (_, place) in BONES.items()
    }
    nodes = [
        Node(name, NODE.get(parent), np.linalg.inv(world.get(parent, np.eye(4))) @ world[name])
        for name, (parent, _) in BONES.items()
    ]
    owners = np.arange(len(BONES)).repeat(3)
    corners = np.tile([(-0.02, 0, 0), (0.02, 0, 0), (0, 0.03, 0)], (len(BONES), 1))
    positions = (np.array([place for _, place in BONES.values()])[owners] + corners) @ turn.T
    morphs = (
        Morph.from_dense(np.outer(owners == NODE[bone], (0, -0.01, 0))) for bone in SHAPES.values()
    )
    primitive = Primitive(
        positions,
        np.tile(turn[:, 2], (len(owners), 1)),
        np.arange(len(owners)).reshape(-1, 3),
        uvs=(positions[:, :2],),
        joints=np.outer(owners, (1, 0, 0, 0)),
        weights=np.tile((1.0, 0, 0, 0), (len(owners), 1)),
        morphs=tuple(morphs),
    )
    return Model(
        (*nodes, Node("figure", mesh=0, skin=0)),
        (Mesh("figure", (primitive,), tuple(morph_names)),),
        (Material("paint", color_texture=Texture(0), toon=Toon()),),
        (Skin(np.arange(len(BONES)), np.linalg.inv(list(world.values()))),),
        (np.full((2, 2, 4), 255, np.uint8),),
    )


def vrm_1():
    binds = (
        {"morphTargetBinds": [{"node": len(BONES), "index": n, "weight": 1}]} for n in range(9)
    )
    presets = dict(zip(PRESETS, binds, strict=False))
    presets["happy"] |= {
        "materialColorBinds": [{"material": 0, "type": "color", "targetValue": [1, 0, 0, 1]}],
        "textureTransformBinds": [{"material": 0, "offset": [0.5, 0]}],
    }
    joints = [{"node": NODE[name], "dragForce": 0.4} for name in BONES if name.startswith("hair")]
    return {
        "VRMC_vrm": {
            "meta": {"name": "Figure", "authors": ["arfx"]},
            "humanoid": {"humanBones": {name: {"node": node} for name, node in NODE.items()}},
            "expressions": {"preset": presets, "custom": {}},
            "lookAt": {"type": "bone", "rangeMapHorizontalOuter": {"outputScale": 12}},
        },
        "VRMC_springBone": {
            "colliders": [{"node": 0, "shape": {"sphere": {"radius": 0.01}}}],
            "colliderGroups": [{"colliders": [0]}],
            "springs": [{"joints": joints, "colliderGroups": [0], "center": 0}],
        },
    }


def vrm_0():
    groups = [
        {"presetName": name, "binds": [{"mesh": 0, "index": index, "weight": 100}]}
        for index, name in enumerate(PRESETS.values())
    ]
    groups[-1]["materialValues"] = [
        {"materialName": "paint", "propertyName": "_Color", "targetValue": [1, 0, 0, 1]},
        {"materialName": "paint", "propertyName": "_MainTex_ST", "targetValue": [1, 1, 0.5, 0]},
    ]
    core = {
        "meta": {"title": "Figure", "author": "arfx"},
        "humanoid": {"humanBones": [{"bone": name, "node": node} for name, node in NODE.items()]},
        "blendShapeMaster": {"blendShapeGroups": groups},
        "firstPerson": {"lookAtHorizontalOuter": {"xRange": 90, "yRange": 12}},
        "secondaryAnimation": {
            "boneGroups": [{"bones": [NODE["hair"]], "colliderGroups": [0], "center": 0}],
            "colliderGroups": [{"node": 0, "colliders": [{"radius": 0.01}]}],
        },
        "materialProperties": [{"shader": "VRM/MToon", "floatProperties": {"_ShadeShift": 0}}],
    }
    return {"VRM": core}


@pytest.fixture
def make_figure(tmp_path):
    """Writes a small humanoid as VRM "1.0", VRM "0.x" or "gltf". `edit` changes its extensions."""

    def make(kind="1.0", *, names=SHAPES, edit=lambda extensions: None, change=lambda m: m):
        extensions = {"1.0": vrm_1, "0.x": vrm_0, "gltf": dict}[kind]()
        edit(extensions)
        model = replace(figure(-1 if kind == "0.x" else 1, names), extensions=extensions)
        path = tmp_path / "figure.vrm"
        path.write_bytes(encode_glb(change(model)))
        return path

    make.node = NODE
    return make
