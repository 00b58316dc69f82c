import itertools
from dataclasses import replace

import cv2
import numpy as np
import pytest
import trimesh
from arfx.bundled.effects.glasses.fitting import load_pair

from arfx import ArfxError, Frame, Pipeline, canonical
from arfx.geometry import Camera, transform
from arfx.gltf.load import load_model
from arfx.gltf.model import Node
from arfx.gltf.rotation import affine, from_angles
from arfx.gltf.writer import encode_glb
from arfx.render.solid import head
from arfx.resources import EFFECTS
from arfx.scene import Face, Scene

CAMERA = Camera(640, 480)
GREY = np.full((480, 640, 3), 200, np.uint8)
FRAMES = EFFECTS / "glasses" / "frames"
STYLES = ["round", "rectangular", "aviator", "cat-eye", "browline"]
PUPILS = np.array([(-0.0315, 0.028, 0.038), (0.0315, 0.028, 0.038)])
PLAIN = "glasses:lens=clear,shadow=0"


def face_at(yaw=0, pitch=0, roll=0, place=(0, -0.027, -0.4), scale=1.0):
    pose = affine(from_angles(*np.radians([yaw, pitch, roll])), place)
    rim = 0.00585 * np.array([(0, 0, 0), (1, 0, 0), (0, 1, 0), (-1, 0, 0), (0, -1, 0)])
    points = transform(pose, np.vstack([canonical.VERTICES, PUPILS[0] + rim, PUPILS[1] + rim]))
    depth = (points[:, 2] / place[2] - 1) * CAMERA.focal
    return Face(0, np.column_stack([CAMERA.project(points), depth]), pose, scale=scale)


@pytest.fixture(scope="module")
def wear():
    with Pipeline([]) as pipeline:

        def wear(effect, *faces, under=GREY):
            pipeline.set_effects([effect])
            scene = Scene(*CAMERA, time=0.0, faces=faces, cut=True)
            return pipeline.render(Frame.of(under, 0.0), scene).to_rgb().astype(int)

        yield wear


def at(picture, face, point):
    x, y = CAMERA.project(transform(face.pose, np.array([point])))[0].astype(int)
    return picture[y, x]


def front_width(picture):
    """In millimetres of head space, at the distance of the hinges."""
    columns = np.flatnonzero((picture[..., 0] < 150).any(axis=0))
    return (np.ptp(columns) + 1) / CAMERA.focal * (400 - 49)


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("material", ["acetate", "metal"])
def test_every_frame_rings_both_eyes_and_leaves_the_rest(wear, style, material):
    face = face_at()
    picture = wear(f"{PLAIN},frame={style},material={material},metal=painted", face)
    solid = (picture[..., 0] < 165).astype(np.uint8)
    _, regions = cv2.connectedComponents(1 - solid, connectivity=4)
    left, right = (at(regions, face, pupil) for pupil in PUPILS)
    assert len({0, regions[0, 0], left, right}) == 4
    assert (picture[int(face.landmarks[0, 1]) :] == 200).all()


@pytest.mark.parametrize("yaw", [-60, -45, -25, 25, 45, 60])
@pytest.mark.parametrize("pitch", [-20, 0, 20])
def test_the_near_temple_reaches_the_ear_and_the_head_hides_the_far_one(wear, yaw, pitch):
    face, near = face_at(yaw, pitch, 10), -np.sign(yaw)
    dark = cv2.erode(wear(PLAIN, face)[..., 0].astype(np.uint8), np.ones((7, 7)))
    for z, x, y in ((0.02, 0.075, 0.034), (-0.01, 0.079, 0.031), (-0.033, 0.08, 0.029)):
        assert at(dark, face, (near * x, y, z)) < 110
    assert at(dark, face, (near * 0.079, 0.022, -0.07)) > 180

    # With a red frame, the only dark parts are the temples' tips.
    whole = wear(f"{PLAIN},frame=round,material=metal,metal=painted,color=#ff0000", face)
    tips = whole.max(axis=2) < 90
    rows, columns = np.nonzero(tips)
    near_ear = CAMERA.project(transform(face.pose, np.array([(near * 0.08, 0.029, -0.03)])))[0]
    assert (np.hypot(columns - near_ear[0], rows - near_ear[1]) < 45).all()


def test_the_frame_has_its_true_size(wear):
    assert front_width(wear(PLAIN, face_at())) == pytest.approx(142, abs=2.5)
    assert front_width(wear(PLAIN, face_at(scale=0.9))) == pytest.approx(142 / 0.9, abs=2.5)
    assert front_width(wear(f"{PLAIN},width=160", face_at())) == pytest.approx(160, abs=2.5)
    measured = wear(f"{PLAIN},pupil_distance=56", face_at(scale=1.2))
    assert front_width(measured) == pytest.approx(142 * 63 / 56, abs=2.5)


def test_a_pupil_distance_in_centimetres_is_refused(wear):
    with pytest.raises(ArfxError, match="millimetres"):
        wear("glasses:pupil_distance=6.3", face_at())


def test_lenses(wear):
    face, darker = face_at(pitch=-8), GREY // 2

    def passing(lens, height=0.022):
        """How much of a change behind the lens shows through it."""
        pair = [wear(f"glasses:lens={lens},shadow=0", face, under=u) for u in (GREY, darker)]
        return at(pair[0] - pair[1], face, (0.035, height, 0.055))[1] / 100

    assert passing("clear") > 0.9 > passing("tinted") > 0.45 > passing("mirrored")
    assert passing("gradient", 0.012) > passing("gradient", 0.037) + 0.15
    green = wear("glasses:lens_color=#60a060", face)
    red, most, blue = at(green, face, (0.035, 0.02, 0.055))
    assert most > max(red, blue) + 15


def test_coloured_lenses_do_not_show_the_eyes_through_an_avatar():
    scene = Scene(*CAMERA, faces=(face_at(),))
    marked = GREY.copy()
    x, y = scene.faces[0].landmarks[468, :2].astype(int)
    marked[y - 1 : y + 1, x - 1 : x + 1] = 0
    with Pipeline(["avatar", "glasses:lens_color=#a04020"]) as pipeline:
        plain, other = (pipeline.render(Frame.of(rgb), scene).to_rgb() for rgb in (GREY, marked))
    assert (plain == other).all()


def test_the_shadow_is_soft_falls_below_the_frame_and_stays_on_the_face(wear):
    face = face_at()
    shade = (wear(PLAIN, face) - wear("glasses:lens=clear", face))[..., 0]
    under_rim = shade[int(face.landmarks[118, 1]) + 6 :, int(face.landmarks[118, 0])]
    assert 6 < under_rim.max() < 50
    assert np.abs(np.diff(under_rim[6:])).max() <= 5
    on_face = np.zeros_like(GREY[..., 0])
    cv2.fillPoly(on_face, [face.landmarks[canonical.OVAL, :2].astype(np.int32)], 1)
    assert not shade[cv2.dilate(on_face, np.ones((5, 5))) == 0].any()


def test_several_faces_and_faces_off_the_edge(wear):
    places = (-0.2, 0, -0.7), (0.2, 0, -0.4), (3, 0, -0.5), (0, -0.03, -0.07), (0, 0.5, -9)
    faces = [replace(face_at(place=place), id=n) for n, place in enumerate(places)]
    both = wear(PLAIN, *faces[:3])
    assert abs(both - wear(PLAIN, faces[0]))[:, :320].max() <= 2
    assert (both[:, -1] < 100).any()
    for face in faces[3:]:
        assert (wear(PLAIN, face) != 200).any()


def test_a_colour_can_change_while_running():
    face = face_at()
    with Pipeline([PLAIN]) as pipeline:
        pipeline.effects[0].set("color", "#0000ff")
        picture = pipeline.render(Frame.of(GREY), Scene(*CAMERA, faces=(face,))).to_rgb()
    red, _, blue = at(picture, face, (0.036, 0.0437, 0.059)).astype(int)
    assert blue > red + 100


def test_anchors_follow_the_face_in_true_size():
    face = face_at(30, -10, 20, scale=1.25)
    for name, point in head.ANCHORS.items():
        expected = face.pose @ affine(0.8, point)
        np.testing.assert_allclose(head.anchor_matrix(face, CAMERA, name), expected, atol=1e-6)


def turns():
    for order, signs in itertools.product(itertools.permutations(range(3)), np.ndindex(2, 2, 2)):
        turn = np.eye(3)[list(order)] * (2 * np.array(signs) - 1)
        if np.linalg.det(turn) > 0:
            yield turn


def resaved(source, path, matrix):
    model = load_model(source)
    root = len(model.nodes)
    nodes = [replace(node, parent=root) if node.parent is None else node for node in model.nodes]
    path.write_bytes(encode_glb(replace(model, nodes=(*nodes, Node(matrix=matrix)))))
    return path


@pytest.mark.parametrize(("index", "turn"), list(enumerate(turns())))
def test_a_model_is_fitted_whatever_its_axes_and_units(tmp_path, index, turn):
    source, unit = sorted(FRAMES.glob("*.glb"))[index % 10], (1, 100, 1000, 7.3)[index % 4]
    moved = resaved(source, tmp_path / "mine.glb", affine(turn * unit, (unit, -unit, 0.3)))
    fitted, known = load_pair(moved), load_pair(source, fitted=True)
    assert fitted.width == pytest.approx(0.14 if unit == 7.3 else known.width, abs=0.001)
    errors = np.linalg.norm(fitted.surface.points - known.surface.points, axis=1)
    assert np.median(errors) < 0.004


def test_the_khronos_sunglasses_cover_the_eyes(wear, data):
    face = face_at(20)
    picture = wear(f"glasses:model={data / 'gltf/glasses/SunglassesKhronos.glb'}", face)
    assert max(at(picture, face, pupil).min() for pupil in PUPILS) < 150
    assert at(picture, face, canonical.VERTICES[151]).min() == 200


def test_an_obj_front_without_temples(wear, tmp_path):
    rims = [trimesh.creation.torus(26, 2).apply_translation((x, 0, 0)) for x in (-35, 35)]
    bridge = trimesh.creation.box((22, 3, 3)).apply_translation((0, 8, 0))
    trimesh.util.concatenate([*rims, bridge]).export(tmp_path / "mine.obj")
    face = face_at()
    changed = (wear(f"glasses:model={tmp_path / 'mine.obj'},shadow=0", face) != 200).any(axis=2)
    assert np.ptp(np.flatnonzero(changed.any(axis=0))) / CAMERA.focal * 343 == pytest.approx(
        126, abs=3
    )
    assert not any(at(changed, face, pupil) for pupil in PUPILS)


@pytest.mark.parametrize("text", ["v 0 0 0\nv 1 0 0\nv 2 0 0\nf 1 2 3\n", "not a model"])
def test_what_cannot_be_worn_is_refused_by_name(wear, tmp_path, text):
    (tmp_path / "odd.obj").write_text(text)
    with pytest.raises(ArfxError, match=r"odd\.obj"):
        wear(f"glasses:model={tmp_path / 'odd.obj'}", face_at())


def test_on_a_real_portrait_only_the_eyes_band_changes(portrait):
    with Pipeline(["glasses"]) as pipeline:
        rows, columns = np.nonzero((pipeline.process(portrait) != portrait).any(axis=2))
    assert 80 < rows.min() < 100 < rows.max() < 130
    assert 85 < np.ptp(columns) < 120
