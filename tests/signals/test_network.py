import re
from dataclasses import replace

import cv2
import numpy as np
import pytest

from arfx.scene import Scene
from arfx.signals.names import BLENDSHAPES, SUPPORT
from arfx.signals.network import SCORES, Network, bundled_network
from arfx.signals.reader import SignalReader
from tools.signal_network.teacher import POINTS, Teacher
from tools.signal_network.train import examples, train


def still(face):
    return SignalReader().read(Scene(640, 480, None, (face,))).faces[0]


@pytest.fixture(scope="module")
def teacher(data):
    return Teacher(data / "models" / "face_landmarker.task")


def test_place_size_and_roll_change_nothing(pose_face):
    rng = np.random.default_rng(0)
    landmarks = pose_face(jawOpen=0.5, mouthSmile=0.5).landmarks
    expected = bundled_network()(landmarks)
    for _ in range(20):
        turn = cv2.Rodrigues(np.array([0, 0, rng.uniform(-np.pi, np.pi)]))[0]
        moved = landmarks @ turn * rng.uniform(0.2, 10) + rng.uniform(-2000, 2000, 3)
        assert bundled_network()(moved) == pytest.approx(expected, abs=2e-3)


def test_any_landmarks_give_values_in_range(pose_face):
    rng, face = np.random.default_rng(1), pose_face()
    for spread in np.geomspace(0.1, 1e4, 40):
        read = still(replace(face, landmarks=face.landmarks + rng.normal(0, spread, (478, 3))))
        assert tuple(read.blendshapes) == tuple(read.calibrated) == BLENDSHAPES
        values = [*read.blendshapes.values(), *read.calibrated.values(), *read.signals]
        assert all(type(value) is float and 0 <= value <= 1 for value in values)
        for name in BLENDSHAPES:
            assert SUPPORT[name] != "unsupported" or read.blendshapes[name] == 0


@pytest.mark.parametrize(
    ("movement", "channel"),
    [
        ("jawOpen", "jawOpen"),
        ("mouthSmile", "mouthSmileLeft"),
        ("mouthSmile", "cheekSquintRight"),
        ("mouthPucker", "mouthPucker"),
        ("mouthFunnel", "mouthFunnel"),
        ("mouthFrown", "mouthFrownRight"),
        ("mouthLeft", "mouthLeft"),
        ("jawRight", "jawRight"),
        ("browOuterUp", "browOuterUpLeft"),
        ("browInnerUp", "browInnerUp"),
        ("browDown", "browDownRight"),
    ],
)
def test_a_movement_drives_its_channel(film, pose_face, movement, channel):
    assert film.show(pose_face(), seconds=3).calibrated[channel] < 0.05
    assert film.show(pose_face(**{movement: 1})).calibrated[channel] > 0.4


def test_gaze_is_positive_to_the_left_and_up(pose_face):
    for sign in 1, -1:
        assert sign * still(pose_face(lookLeft=sign * 0.35)).gaze.yaw > 0.2
        assert sign * still(pose_face(lookUp=sign * 0.3)).gaze.pitch > 0.15
    assert still(pose_face()).gaze == pytest.approx((0, 0), abs=0.05)


def test_teacher_gives_googles_published_result(data, teacher):
    def numbers(file, field):
        text = (data / "labelled" / "mediapipe_expected" / file).read_text()
        return np.array(re.findall(rf"\b{field}: (\S+)", text), float)

    x, y = (numbers("face_blendshapes_in_landmarks.prototxt", axis) for axis in "xy")
    points = np.column_stack([x * 820, y * 1024])[POINTS]
    expected = numbers("face_blendshapes_out.prototxt", "score")[1:]
    assert teacher(points[None])[0, :-1] == pytest.approx(expected, abs=0.1)


def test_bundled_weights_match_the_generator(teacher):
    views, targets = examples(teacher, 400, np.random.default_rng(99))
    landmarks = np.zeros((400, 478, 3))
    landmarks[:, POINTS, :2] = views.reshape(400, -1, 2)
    errors = abs(bundled_network()(landmarks) - targets).mean(axis=0)
    assert errors[SCORES].max() < 0.06
    assert errors.mean() < 0.025


def test_a_seed_reproduces_the_weights(teacher, tmp_path, pose_face):
    landmarks = pose_face().landmarks
    train(teacher, faces=300, epochs=5, seed=1).save(tmp_path / "first.npz")
    first = Network.load(tmp_path / "first.npz")(landmarks)
    assert np.array_equal(first, train(teacher, faces=300, epochs=5, seed=1)(landmarks))
    assert not np.array_equal(first, train(teacher, faces=300, epochs=5, seed=2)(landmarks))
