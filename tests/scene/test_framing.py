"""autoframe and reactions, on scenes made by hand."""

import numpy as np
import pytest

from arfx.media.frame import Frame
from arfx.pipeline import Pipeline
from arfx.scene import Event, Face, Hand, Scene

WIDTH, HEIGHT = 320, 180
# Red and green give each pixel's place, so the output says where the camera points.
PLACES = np.dstack(
    [*np.meshgrid(*(np.linspace(0, 255, n) for n in (WIDTH, HEIGHT))), np.zeros((HEIGHT, WIDTH))]
)
PLACES = PLACES.round().astype(np.uint8)


def face(x, y=70, id=0):
    landmarks = np.tile([float(x), y, 0], (478, 1))
    landmarks[10, 1], landmarks[152, 1] = y - 15, y + 15
    return Face(id, landmarks, np.eye(4))


def film(casts, rate=30):
    """The left and right ends of the shot on each frame, in pixels."""
    with Pipeline(["autoframe"]) as pipeline:
        scenes = (Scene(WIDTH, HEIGHT, i / rate, tuple(cast)) for i, cast in enumerate(casts))
        frames = (pipeline.render(Frame.of(PLACES, scene.time), scene) for scene in scenes)
        return np.array([frame.planes[0][0, [0, -1], 0] for frame in frames]) * (WIDTH / 255)


def test_it_starts_framed_and_ignores_fidgeting():
    shots = film([face(120 + 6 * np.sin(i / 3))] for i in range(60))
    assert shots[0] == pytest.approx((120 - 89, 120 + 89), abs=3)
    assert (shots == shots[0]).all()


@pytest.mark.parametrize("rate", [12, 60])
def test_it_eases_after_someone_without_overshoot(rate):
    middles = film(([face(120 if i < 3 else 180)] for i in range(4 * rate)), rate).mean(axis=1)
    assert middles[-1] == pytest.approx(180, abs=2)
    assert 0 <= np.diff(middles).min() <= np.diff(middles).max() < 1.3 + 130 / rate


def test_it_takes_in_a_newcomer_waits_out_a_blink_and_widens_when_all_have_left():
    alone, pair = [face(100)], [face(100), face(270, id=1)]
    shots = film([alone] * 10 + [[]] * 5 + [pair] * 30 + [[]] * 70, rate=10)
    assert (shots[:15] == shots[0]).all()
    assert shots[44, 0] < 80
    assert shots[44, 1] > 290
    assert shots[-1] == pytest.approx((0, WIDTH))


def play(gesture, times):
    """How many pixels a reaction changes at each time. It starts at the first."""
    hand = Hand(3, np.tile([160.0, 110, 0], (21, 1)), "left", gesture)
    counts = []
    with Pipeline(["reactions"]) as pipeline:
        for time in times:
            events = () if counts else (Event(gesture, 3, "left"),)
            scene = Scene(WIDTH, HEIGHT, time, hands=(hand,), events=events)
            out = pipeline.render(Frame.of(PLACES, time), scene).planes[0]
            counts.append(np.count_nonzero((out != PLACES).any(axis=2)))
    return counts


@pytest.mark.parametrize("gesture", ["thumbs_up", "victory"])
def test_a_reaction_plays_once(gesture):
    _, during, after = play(gesture, [1.0, 1.6, 4.0])
    assert (during > 500, after) == (True, 0)
    assert play(gesture, [None])[0] > 500
    assert play(gesture, [1.0, 0.5])[1] == 0


def test_other_gestures_do_nothing():
    assert play("fist", [0.0, 0.5]) == [0, 0]
