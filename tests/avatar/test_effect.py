"""The effect through the real pipeline. Privacy is tested by changing the pixels of a face and
requiring that the output does not change."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from PIL import Image

from arfx import ArfxError, Frame, Pipeline, Scene, Tracker, canonical
from arfx.avatar.performer import Performer
from arfx.avatar.puppet import Puppet
from arfx.avatar.rig import load_rig
from arfx.geometry import Box
from arfx.media.color import SRGB, ColorSpec
from arfx.media.reader import read_frames
from arfx.render.cutout import Cutout
from arfx.render.solid.head import VERTICES as SKULL

SIZE = 320, 240
FORMATS = [SRGB, ColorSpec("bt601", False), ColorSpec("bt2020", False, 10, "hlg", "bt2020")]


def noise(seed, size=SIZE):
    return np.random.default_rng(seed).integers(0, 256, (size[1], size[0], 3), np.uint8)


def formatted(rgb, color, time=None):
    height, width = rgb.shape[:2]
    shapes = [(height, width), *[((height + 1) // 2, (width + 1) // 2)] * 2]
    planes = [rgb] if color == SRGB else [np.empty(shape, color.dtype) for shape in shapes]
    return Frame(tuple(planes), color, time).showing(rgb)


def scene(*faces, time=None):
    return Scene(*SIZE, time, faces)


def hull(points, size=SIZE):
    mask = np.zeros(size[::-1], np.uint8)
    return cv2.fillConvexPoly(mask, cv2.convexHull(np.rint(points[:, :2]).astype(np.int32)), 1) > 0


def head_of(face):
    points = SKULL @ face.pose[:3, :3].T + face.pose[:3, 3]
    return hull(scene().camera.project(points))


def leaked(pipeline, seen, secret, color=SRGB):
    """How many output values depend on the `secret` pixels."""
    pictures = noise(0), np.where(secret[..., None], noise(1), noise(0))
    first, second = (
        pipeline.render(formatted(p, color, seen.time), seen).to_rgb() for p in pictures
    )
    return np.count_nonzero(first != second)


def detail(frame):
    return np.abs(np.diff(frame.to_rgb().astype(int), axis=1)).max()


@pytest.fixture(scope="module")
def tiny():
    """A model so small that only the cover can hide anything."""
    with Pipeline("avatar:size=0.25") as pipeline:
        yield pipeline


@pytest.mark.parametrize("color", FORMATS)
@pytest.mark.parametrize(
    ("turn", "place"),
    [
        ((0, 0, 0), (0, 0, -0.6)),
        ((1.5, 0, 0), (0, 0, -0.6)),
        ((-0.8, 0.7, 1.2), (0.05, 0, -0.5)),
        ((0, 0, 0), (0.35, -0.2, -0.6)),  # over a corner of the picture
        ((0, 0, 0), (0, 0, -0.16)),  # filling it
        ((0, 0, 0), (0, 0, -4)),
    ],
)
def test_no_pixel_of_a_head_gets_through(tiny, make_face, turn, place, color):
    face = make_face(turn=turn, place=place)
    assert not leaked(tiny, scene(face), head_of(face), color)


def test_the_room_stays_and_so_the_leak_test_can_fail(tiny, make_face):
    face = make_face()
    assert leaked(tiny, scene(face), ~head_of(face)) > SIZE[0] * SIZE[1]


def test_the_face_is_covered_where_its_landmarks_are_even_if_the_pose_is_wrong(tiny, make_face):
    face = replace(make_face(place=(0.15, 0, -0.6)), pose=make_face().pose)
    assert not leaked(tiny, scene(face), hull(face.landmarks))


def test_a_fast_head_is_covered_a_frame_ahead_of_its_tracking(tiny, make_face):
    faces = [make_face(place=(x, 0, -0.6)) for x in (-0.06, 0, 0.06)]
    outputs = []
    for picture in noise(0), np.where(hull(faces[2].landmarks)[..., None], noise(1), noise(0)):
        tiny.render(Frame.of(picture, 0), scene(faces[0], time=0))
        outputs.append(tiny.render(Frame.of(picture, 0.03), scene(faces[1], time=0.03)).to_rgb())
    assert np.array_equal(*outputs)


def test_every_tracked_head_is_covered(tiny, make_face):
    faces = make_face(place=(-0.07, 0, -0.7)), make_face(id=1, place=(0.09, 0, -0.9))
    assert not leaked(tiny, scene(*faces), head_of(faces[0]) | head_of(faces[1]))


def test_the_picture_is_obscured_from_the_first_frame_and_whenever_the_wearer_is_lost(make_face):
    wearer, poster = make_face(), make_face(id=1, place=(0.8, 0.5, -2))
    shots = [(), (wearer, poster), (poster,), (), (poster,), (replace(wearer, id=2),)]
    with Pipeline("avatar:size=0.25") as pipeline:
        results = [
            pipeline.render(Frame.of(noise(0), time), scene(*faces, time=time))
            for time, faces in enumerate(shots)
        ]
    sharp = [detail(Frame.of(result.to_rgb()[180:, :80])) > 3 for result in results]
    assert sharp == [False, True, False, False, False, True]


def test_no_face_can_be_found_in_an_obscured_picture(portrait):
    close = cv2.resize(portrait[50:200, 150:300], (480, 480))
    with Tracker() as tracker, Pipeline("avatar:size=0.25,lift=0.5") as pipeline:
        assert tracker.track(close).faces
        washed = pipeline.render(Frame.of(close), Scene(480, 480))
        assert all(np.ptp(face.landmarks[:, 0]) < 100 for face in tracker.track(washed).faces)
        assert detail(Frame.of(washed.to_rgb()[300:])) <= 2


@pytest.mark.parametrize("effect", ["avatar", "avatar:background=blue"])
def test_an_error_leaves_nothing_of_the_picture(make_face, monkeypatch, effect):
    errors = []
    with Pipeline(effect, on_error=errors.append) as pipeline:
        monkeypatch.setattr(Puppet, "pose", lambda *_: 1 / 0)
        assert not leaked(pipeline, scene(make_face()), np.ones(SIZE[::-1], bool))
    assert len(errors) == 1


def test_a_broken_model_stops_the_effect_before_any_frame(tmp_path):
    (tmp_path / "me.vrm").write_bytes(b"glTF\2\0\0\0")
    with pytest.raises(ArfxError, match=r"me\.vrm: the GLB header is cut short"):
        Pipeline(f"avatar:model={tmp_path / 'me.vrm'}")


@pytest.mark.parametrize("color", FORMATS)
@pytest.mark.parametrize("background", ["#00ff00", "transparent", "image"])
def test_alone_it_shows_no_pixel_of_the_camera(make_face, tmp_path, background, color):
    if background == "image":
        Image.new("RGB", (50, 70), (0, 255, 0)).save(background := tmp_path / "room.png")
    with Pipeline(f"avatar:background={background}") as pipeline:
        assert not pipeline.shows_camera
        for seen in scene(), scene(make_face()):
            assert not leaked(pipeline, seen, np.ones(SIZE[::-1], bool), color)
        result = pipeline.render(formatted(noise(0), color), seen)
    corner, face = result.to_rgb()[[5, 110], [5, 160]].astype(int)
    assert face[0] > face[1] > face[2]
    if background == "transparent":
        assert result.alpha[[5, 110], [5, 160]].tolist() == [0, color.peak]
    else:
        assert corner.argmax() == 1


def test_colours_change_while_running(make_face):
    with Pipeline("avatar:background=black") as pipeline:
        before = pipeline.render(Frame.of(noise(0)), scene(make_face())).to_rgb()
        pipeline.effects[0].set("skin", "#2040ff")
        after = pipeline.render(Frame.of(noise(0)), scene(make_face())).to_rgb()
    assert (before[110, 160].argmax(), after[110, 160].argmax()) == (0, 2)
    assert np.array_equal(before[225:], after[225:])


def test_the_default_colours_are_the_persons_own():
    with Pipeline("avatar") as pipeline:
        values = pipeline.effects[0].values
    own = {material.name: material.color[:3] for material in load_rig("person").model.materials}
    for name in "skin", "hair", "eyes", "clothes":
        assert values[name].linear == pytest.approx(own.get(name, own["iris"]), abs=0.005)


def test_every_sample_model_is_drawn_whole_and_centred(data, make_face):
    paths = [
        path for path in (data / "gltf").rglob("*") if path.suffix in (".glb", ".gltf", ".vrm")
    ]
    assert len(paths) > 15
    with Pipeline() as pipeline:
        for path in (path for path in paths if "meshopt" not in path.name):
            pipeline.set_effects(f"avatar:model={path},background=transparent,framing=full")
            alpha = pipeline.render(Frame.of(noise(0)), scene(make_face())).alpha
            left, top, width, height = cv2.boundingRect(alpha)
            assert 0.7 < max(width / SIZE[0], height / SIZE[1]) < 0.95, path
            assert (left + width / 2, top + height / 2) == pytest.approx((160, 120), abs=16), path


def test_a_lost_face_eases_to_idle_and_back(make_face):
    performer, face = Performer(), make_face(turn=(0.8, 0, 0), jawOpen=1)
    shown = [performer.follow(None if 10 <= n < 50 else face, n / 30) for n in range(60)]
    yaws = np.array([performance.turn[0] for performance in shown])
    assert yaws[[9, 12, 59]] == pytest.approx(0.8)
    assert abs(yaws[49]) < 0.04
    assert not shown[49].shapes.any()
    assert np.abs(np.diff(yaws[:50])).max() < 0.06
    assert np.abs(np.diff(yaws)).max() < 0.25


@pytest.mark.parametrize("color", FORMATS[:2])
@pytest.mark.parametrize("scale", [1, 2, 0.25])
def test_a_cutout_blends_as_the_formula_says(color, scale):
    frame = formatted(np.full((21, 31, 3), (200, 40, 90), np.uint8), color)
    before, box = frame.to_rgb().copy(), Box(8, 4, 31, 21)
    rgba = np.full((int(17 * scale), int(23 * scale), 4), (10, 100, 50, 128), np.uint8)
    Cutout(box, rgba).lay_on(frame)
    expected = before.astype(float)
    expected[box.slices] = (110, 120, 95)
    assert np.abs(frame.to_rgb() - expected).max() <= 3


def changed_side(pipeline, rest, moved):
    """Where two renders differ, from -1 at the picture's left edge to 1 at its right."""
    first, second = (pipeline.render(Frame.of(noise(0)), scene(f)).to_rgb() for f in (rest, moved))
    columns = np.nonzero(cv2.absdiff(first, second).max(axis=2) > 30)[1]
    return columns.mean() / 160 - 1


@pytest.mark.parametrize("mirror", [False, True])
@pytest.mark.parametrize("background", ["camera", "black"])
@pytest.mark.parametrize(
    "model", ["person", "fox", "facecap_arkit52.glb", "readyplayerme_arkit.glb"]
)
def test_a_left_wink_shuts_the_avatars_left_eye(request, make_face, model, background, mirror):
    if model.endswith(".glb"):
        model = request.getfixturevalue("data") / "gltf/avatars" / model
    with Pipeline(f"avatar:model={model},background={background},mirror={mirror}") as pipeline:
        side = changed_side(pipeline, make_face(), make_face(eyeBlinkLeft=1))
    assert side * (-1 if mirror else 1) > 0.03


def measured(face):
    """The nose's and the irises' offsets to the picture's right, and which eye is more open."""
    points = face.landmarks[:, :2]
    width = np.linalg.norm(points[263] - points[33])
    gaps = [np.linalg.norm(points[a] - points[b]) for a, b in ((159, 145), (386, 374))]
    return {
        "yaw": (points[4, 0] - points[[234, 454], 0].mean()) / width,
        "gaze": (points[[468, 473], 0].mean() - points[[33, 133, 362, 263], 0].mean()) / width,
        "wink": (gaps[0] - gaps[1]) / width,
    }


def looking_aside(portrait, points, way):
    """The portrait with its irises pushed to the picture's right (1) or left (-1)."""
    x, y = np.meshgrid(*[np.arange(512, dtype=np.float32)] * 2)
    for iris in points[[468, 473]]:
        x = x - 5 * way * np.exp(-(((x - iris[0] - 4 * way) / 8) ** 2 + ((y - iris[1]) / 4) ** 2))
    return cv2.remap(portrait, x.astype(np.float32), y, cv2.INTER_CUBIC)


def winking(portrait, points, way):
    """The portrait with the eye on the picture's right (1) or left (-1) painted shut."""
    side = "left" if way > 0 else "right"
    lids = points[canonical.UPPER_LID[side] + canonical.LOWER_LID[side]]
    mask = cv2.dilate(hull(lids, (512, 512)).astype(np.uint8), np.ones((7, 5), np.uint8))
    shut = cv2.inpaint(portrait, mask, 3, cv2.INPAINT_TELEA)
    line = np.rint(points[canonical.LOWER_LID[side], :2]).astype(np.int32)
    return cv2.polylines(shut, [line], False, (60, 40, 30), 1, cv2.LINE_AA)


@pytest.mark.parametrize("mirror", [False, True])
@pytest.mark.parametrize("move", ["wink", "gaze", "yaw"])
def test_left_and_right_from_camera_pixels_to_the_avatars(data, portrait, move, mirror):
    """A lifelike model is itself tracked, for a move to each side."""
    model = data / "gltf/avatars/readyplayerme_arkit.glb"
    effect = f"avatar:model={model},background=white,framing=face,mirror={mirror}"
    with Tracker(1) as tracker, Pipeline(effect) as pipeline:
        if move == "yaw":
            picture = next(read_frames(data / "video/laughing_turning_720p.mp4")).to_rgb()
            views = picture, picture[:, ::-1]
        else:
            points = tracker.track(portrait).faces[0].landmarks
            edit = {"wink": winking, "gaze": looking_aside}[move]
            views = edit(portrait, points, 1), edit(portrait, points, -1)
        real, shown = [], []
        for view in views:
            real.append(measured(tracker.track(view).faces[0])[move])
            shown.append(measured(tracker.track(pipeline.process(view)).faces[0])[move])
    expected = np.sign(real[0] - real[1]) * (-1 if mirror else 1)
    assert (shown[0] - shown[1]) * expected > 0.015


@pytest.mark.parametrize("name", ["vrm1_expr_overrides", "vrm1_expr_overridden"])
@pytest.mark.parametrize("happy", [0, 0.2, 0.8])
def test_vrms_conformance_samples_stay_green(data, make_face, name, happy):
    effect = f"avatar:model={data}/gltf/vrm/{name}.vrm,background=black,framing=full"
    with Pipeline(f"{effect},expression=happy,amount={happy}") as pipeline:
        for blink in 0, 0.3, 1:
            face = make_face(eyeBlinkLeft=blink, eyeBlinkRight=blink)
            rgb = pipeline.render(Frame.of(noise(0)), scene(face)).to_rgb().astype(int)
            assert np.count_nonzero(rgb[..., 1] > rgb[..., 0] + 40) > 5000
            assert not np.count_nonzero(rgb[..., 0] > rgb[..., 1] + 60)
