"""The shipped GLB files, judged by which material the real renderer shows at each pixel."""

import dataclasses

import cv2
import numpy as np
import pytest

from arfx import canonical
from arfx.geometry import transform
from arfx.gltf.load import load_model
from arfx.gltf.model import Material, Model
from arfx.media.frame import Frame
from arfx.render.canvas import Canvas
from arfx.render.solid.renderer import ModelRenderer
from arfx.resources import ASSETS
from arfx.signals.names import BLENDSHAPES

SIDE, DISTANCE, FOCAL = 400, 1.0, 1200
EYE_MATERIALS = ("eye", "iris", "catchlight")


def both(**weights):
    return {name + side: weight for name, weight in weights.items() for side in ("Left", "Right")}


class Studio:
    """Draws the head with one material lit and the rest black."""

    def __init__(self, model):
        meshes = tuple(
            dataclasses.replace(
                mesh, primitives=tuple(dataclasses.replace(p, colors=None) for p in mesh.primitives)
            )
            for mesh in model.meshes
        )
        nodes = tuple(node for node in model.nodes if node.name != "Body")
        self.model = Model(
            nodes, meshes, tuple(Material(m.name, unlit=True) for m in model.materials)
        )
        self.canvas = Canvas()
        with self.canvas.current():
            self.renderer = ModelRenderer(self.canvas, self.model)

    def shown(self, materials, weights=None, yaw=0, pitch=0):
        """Where any of these materials is seen; with none, where the background is."""
        pose = self.model.rest_pose()
        (values,) = pose.weights.values()
        values[:] = [(weights or {}).get(name, 0) for name in self.model.meshes[0].morph_names]
        painted = tuple(
            dataclasses.replace(m, color=(*[float(m.name in materials)] * 3, 1))
            for m in pose.materials
        )
        frame = Frame((np.full((SIDE, SIDE, 3), 0 if materials else 255, np.uint8),))
        with self.canvas.current():
            self.canvas.begin(frame)
            self.renderer.draw(
                placement(yaw, pitch), dataclasses.replace(pose, materials=painted), focal=FOCAL
            )
            self.canvas.composite(frame)
        return frame.planes[0][..., 1] > 127


def placement(yaw, pitch):
    matrix = np.eye(4)
    matrix[:3, :3] = cv2.Rodrigues(np.radians([pitch, yaw, 0.0]))[0]
    matrix[2, 3] = -DISTANCE
    return matrix


@pytest.fixture(scope="module", params=["person", "fox"])
def path(request):
    return ASSETS / "avatars" / f"{request.param}.glb"


@pytest.fixture(scope="module")
def model(path):
    return load_model(path)


@pytest.fixture(scope="module")
def studio(model):
    studio = Studio(model)
    yield studio
    studio.canvas.close()


def eyes(mask):
    """The character's left eye, which is on the right of the picture, then its right eye."""
    return mask[: SIDE // 2 + 15, SIDE // 2 :], mask[: SIDE // 2 + 15, : SIDE // 2]


def test_fits_the_budget(path, model):
    assert path.stat().st_size < 1_600_000
    assert sum(len(primitive.triangles) for _, primitive in model.parts()) < 15_000
    assert not model.images


def test_every_arkit_channel_moves_something(model):
    face = model.meshes[0]
    assert face.morph_names == tuple(BLENDSHAPES)
    for index, name in enumerate(face.morph_names):
        moves = np.vstack([primitive.morphs[index].positions for primitive in face.primitives])
        assert np.abs(moves).max() > 0.001, name


@pytest.mark.parametrize("yaw", [0, 30])
@pytest.mark.parametrize(
    "others",
    [
        {},
        both(eyeLookUp=1, browOuterUp=1),
        both(eyeLookDown=1, browDown=1),
        {"eyeLookOutLeft": 1, "eyeLookInRight": 1},
        both(eyeSquint=1, cheekSquint=1, mouthSmile=1) | {"jawOpen": 1},
    ],
)
def test_a_blink_hides_the_whole_eye(studio, others, yaw):
    for eye in eyes(studio.shown(EYE_MATERIALS, both(eyeBlink=1) | others, yaw)):
        assert not eye.any()


def test_a_wink_closes_only_that_eye(studio):
    open_left, open_right = eyes(studio.shown(EYE_MATERIALS))
    left, right = eyes(studio.shown(EYE_MATERIALS, {"eyeBlinkLeft": 1}))
    assert open_left.sum() > 1000
    assert not left.any()
    assert (right == open_right).all()


@pytest.mark.parametrize(
    ("channel", "side", "down", "across"),
    [
        ("eyeLookOutLeft", 0, 0, 1),
        ("eyeLookInLeft", 0, 0, -1),
        ("eyeLookOutRight", 1, 0, -1),
        ("eyeLookUpRight", 1, -1, 0),
        ("eyeLookDownLeft", 0, 1, 0),
    ],
)
def test_the_iris_looks_the_named_way(studio, channel, side, down, across):
    before, after = (
        np.argwhere(eyes(studio.shown(["iris"], weights))[side]).mean(0)
        for weights in ({}, {channel: 1})
    )
    assert (after - before) @ (down, across) > 2


@pytest.mark.parametrize("weights", [{}, both(mouthSmile=1), both(mouthFrown=1), {"cheekPuff": 1}])
def test_closed_lips_hide_the_teeth_and_the_lining(studio, weights):
    assert studio.shown(["eye", "lining"], weights)[SIDE // 2 + 15 :].sum() <= 2


def test_an_open_jaw_shows_teeth_tongue_and_lining(studio):
    for material in ("eye", "matte", "lining"):
        assert studio.shown([material], {"jawOpen": 1})[SIDE // 2 + 65 :].sum() > 40, material


@pytest.mark.parametrize(("yaw", "pitch"), [(0, 0), (45, 0), (-80, 0), (0, 30), (20, -30)])
def test_covers_a_real_head_without_holes_in_any_expression(studio, yaw, pitch):
    random = np.random.default_rng(0)
    directions = random.normal(size=(4000, 3))
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    skull_with_hair = directions * (0.095, 0.105, 0.105) + (0, 0.045, -0.04)
    ears = [(x, y, -0.035) for x in (-0.095, 0.095) for y in (-0.02, 0.03)]
    points = transform(
        placement(yaw, pitch), np.vstack([canonical.VERTICES, skull_with_hair, ears])
    )
    columns, rows = (points[:, :2] * (1, -1) * FOCAL / -points[:, 2:] + SIDE / 2).astype(int).T
    for _ in range(4):
        weights = dict(zip(BLENDSHAPES, random.random(len(BLENDSHAPES)) ** 5, strict=True))
        assert not studio.shown([], weights, yaw, pitch)[rows, columns].any()


def test_the_person_takes_colours_from_named_materials():
    model = load_model(ASSETS / "avatars" / "person.glb")
    used = {model.materials[primitive.material].name for _, primitive in model.parts()}
    assert used >= {"skin", "hair", "iris", "clothes"}
