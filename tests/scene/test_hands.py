from dataclasses import replace

import numpy as np
import pytest

from arfx import gestures
from arfx.media.frame import Frame
from arfx.scene import Hand
from arfx.tracking.tracker import Tracker
from benchmarks.common import as_yuv, read_rgb, rgb_frames


def model_hand(curled=(), thumb="out", spread=0.25):
    """A right hand with its palm to the camera, fingers up, 100 px from wrist to knuckles."""
    points = np.zeros((21, 3))
    for finger, x in enumerate((33, 11, -11, -33)):
        knuckle, fan = np.array([x, -100, 0]), spread * x / 33
        steps = [(0, -15, -35), (0, 15, -40), (0, 30, -22)]
        if finger not in curled:
            steps = [(fan * length, -length, 0) for length in (42, 68, 90)]
        points[5 + 4 * finger : 9 + 4 * finger] = knuckle + np.array([(0, 0, 0), *steps])
    tip = {"out": (110, -70, 0), "in": (5, -90, -48), "pinch": (62, -120, -45)}[thumb]
    points[1:5] = np.linspace((28, -22, 0), tip, 4)
    if thumb == "pinch":
        points[6:9] = (40, -135, -15), (52, -142, -35), (60, -128, -45)
    return Hand(0, points, "right")


def moved(hand, angle=0.0, scale=1.0, mirror=False):
    cos, sin = np.cos(angle), np.sin(angle)
    points = hand.landmarks @ np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]]) * scale
    points = points * (-1 if mirror else 1, 1, 1) + (300, 200, 0)
    return replace(hand, landmarks=points, side="left" if mirror else "right")


SHAPES = {
    "open_palm": model_hand(),
    "fist": model_hand((0, 1, 2, 3), "in"),
    "victory": model_hand((2, 3), "in", spread=0.4),
    "pointing": model_hand((1, 2, 3), "in"),
    "pinch": model_hand((), "pinch"),
}


@pytest.mark.parametrize("name", SHAPES)
def test_a_shape_means_the_same_at_any_size_angle_and_side(name):
    rng = np.random.default_rng(1)
    for _ in range(20):
        hand = moved(SHAPES[name], rng.uniform(-3, 3), rng.uniform(0.2, 5), rng.random() < 0.5)
        signals = gestures.gesture_signals(hand)
        assert [key for key, value in signals.items() if value > 0.5] == [name]
        assert set(signals) == set(gestures.GESTURES)
        assert all(0 <= value <= 1 for value in signals.values())


def test_a_thumb_must_point_up_and_a_palm_must_face_the_camera():
    thumb_out = model_hand((0, 1, 2, 3))
    assert gestures.recognise(moved(thumb_out, -1.1)) == "thumbs_up"
    assert gestures.recognise(moved(thumb_out, 2.0)) is None
    assert gestures.recognise(replace(SHAPES["open_palm"], side="left")) is None


def test_anchors_move_with_the_hand():
    hand = SHAPES["pointing"]
    before, after = (gestures.anchor(h, "index_tip") for h in (hand, moved(hand, 0.5, 2)))
    assert after[:2] == pytest.approx(moved(hand, 0.5, 2).landmarks[8, :2])
    assert after.size == pytest.approx(2 * before.size)
    assert after.angle == pytest.approx(before.angle + 0.5)


@pytest.fixture(scope="module")
def tracker():
    with Tracker(hands=True) as tracker:
        yield tracker


@pytest.mark.parametrize(
    ("name", "gesture", "side"),
    [
        ("one_thumb_up", "thumbs_up", "left"),
        ("two_thumbs_up_overlapping", "thumbs_up", "right"),
        ("victory_masked_blurred_face", "victory", "right"),
        ("woman_pointing_up", "pointing", "left"),
        ("woman_thumbs_up", "thumbs_up", "right"),
    ],
)
def test_labelled_gestures(data, tracker, name, gesture, side):
    rgb = read_rgb(data / "labelled" / "gestures" / f"{name}.jpg")
    scene = tracker.track(rgb)
    assert (scene.hands[0].gesture, scene.hands[0].side) == (gesture, side)
    assert (gesture, scene.hands[0].id, side) in scene.events
    mirrored = tracker.track(as_yuv(Frame.of(rgb[:, ::-1]))).hands[0]
    assert (mirrored.gesture, mirrored.side != side) == (gesture, True)


def fired(scenes):
    return [(s.time, e.name) for s in scenes for e in s.events if e.name in gestures.GESTURES]


def test_each_gesture_of_a_clip_fires_once_on_one_id(data, tracker):
    tracker.reset()
    scenes = [tracker.track(frame) for frame in rgb_frames("thumb_up_over_face_720p.mp4", 90)]
    assert [name for _, name in fired(scenes)] == ["fist", "thumbs_up"]
    assert {(hand.id, hand.side) for scene in scenes for hand in scene.hands} == {(0, "right")}


def test_two_hands_are_held_before_they_fire_and_survive_a_change_of_needs(data):
    one = read_rgb(data / "labelled" / "gestures" / "one_thumb_up.jpg")[::2, :480:2]
    both, scenes = np.hstack([one, one[:, ::-1]]), []
    with Tracker(hands=True) as tracker:
        for index in range(16):
            tracker.needs = frozenset({"hands", "light"} if index > 7 else {"hands"})
            scenes.append(tracker.track(both, index / 15))
    assert sorted(hand.side for hand in scenes[-1].hands) == ["left", "right"]
    assert [name for _, name in fired(scenes)] == ["thumbs_up"] * 2
    assert min(time for time, _ in fired(scenes)) >= 0.25


def test_talking_fires_nothing(data, tracker):
    tracker.reset()
    scenes = [tracker.track(frame) for frame in rgb_frames("talking_dark_skin_goatee.mpg")]
    assert not any(scene.hands for scene in scenes)
    assert not fired(scenes)
