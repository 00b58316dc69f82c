import numpy as np
import pytest

from arfx.scene import Event, Scene
from arfx.signals.reader import SignalReader


@pytest.fixture
def film(film, pose_face):
    film.show(pose_face(), seconds=2)
    assert film.take_events() == ["face_found"]
    return film


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({"lids": (0.05, 0.05)}, ["blink"]),
        ({"jawOpen": 0.7}, ["mouth_opened", "mouth_closed"]),
        ({"mouthSmile": 1}, ["smile"]),
        ({"browOuterUp": 1}, ["brows_raised"]),
    ],
)
def test_an_expression_fires_once_each_time(film, pose_face, change, expected):
    for _ in range(2):
        film.show(pose_face(**change), seconds=1)
        film.show(pose_face(), seconds=0.3)
        assert film.take_events() == expected


@pytest.mark.parametrize(("lids", "side"), [((0.05, 0.8), "left"), ((0.8, 0.05), "right")])
def test_a_wink_names_its_eye(film, pose_face, lids, side):
    film.show(pose_face(lids), seconds=1)
    assert film.events == [Event("wink", 0, side)]


@pytest.mark.parametrize("rate", [8, 30, 120])
def test_lids_a_frame_apart_are_a_blink_at_any_rate(pose_face, rate):
    lids = [(0.9, 0.9)] * 3 + [(0.05, 0.9), (0.05, 0.05), (0.9, 0.05), (0.9, 0.9)]
    reader = SignalReader()
    scenes = [reader.read(Scene(640, 480, n / rate, (pose_face(at),))) for n, at in enumerate(lids)]
    assert [event.name for scene in scenes for event in scene.events] == ["face_found", "blink"]


def test_a_mouth_that_hovers_at_the_threshold_opens_once(film, pose_face):
    for amount in np.random.default_rng(0).uniform(0.25, 0.5, 90):
        film.show(pose_face(jawOpen=amount))
    assert film.take_events() == ["mouth_opened"]


@pytest.mark.parametrize("yaw", [-45, -30, 30, 45])
def test_a_turn_fires_nothing_even_if_the_far_eye_is_mistracked(film, pose_face, yaw):
    lids = (0.1, 0.9) if yaw > 0 else (0.9, 0.1)
    film.show(pose_face(lids, yaw=yaw), seconds=1)
    assert film.take_events() == []


def test_brows_and_gaze_hold_through_a_blink(film, pose_face):
    before = film.show(pose_face(lookLeft=0.3))
    during = film.show(pose_face((0.05, 0.05), browOuterUp=1, lookLeft=-0.3), seconds=0.3)
    assert during.gaze == pytest.approx(before.gaze)
    assert film.take_events() == ["blink"]


def test_a_face_is_lost_after_a_while_or_at_a_cut(film, pose_face):
    film.show(seconds=0.1)
    film.show(pose_face())
    assert film.take_events() == []
    film.show(seconds=1)
    film.show(pose_face())
    assert film.take_events() == ["face_lost", "face_found"]
    film.show(pose_face(id=1), cut=True)
    assert film.events == [Event("face_lost", 0), Event("face_found", 1)]


def test_repeated_and_backward_times_still_give_events(pose_face):
    reader, earlier = SignalReader(), Event("thumb_up", 3)
    face = pose_face(mouthSmile=1)
    scenes = [reader.read(Scene(9, 9, t, (face,), events=(earlier,))) for t in (5, 5, 2, -1, -1)]
    assert [scene.events[0] for scene in scenes] == [earlier] * 5
    assert [e.name for scene in scenes for e in scene.events[1:]] == ["face_found", "smile"]


@pytest.mark.parametrize(("lids", "yaw"), [((0.3, 0.5), 0), ((0.29, 0.63), -18)])
def test_unevenly_tracked_lids_are_no_wink(film, pose_face, lids, yaw):
    _, left, right, _ = film.show(pose_face(lids, yaw=yaw), seconds=0.5).signals
    assert abs(left - right) < 0.2
    assert "wink" not in film.take_events()
