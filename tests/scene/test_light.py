import cv2
import numpy as np
import pytest

from arfx.media.color import to_linear, to_signal
from arfx.tracking.tracker import Tracker
from benchmarks.common import read_rgb


@pytest.fixture(scope="module")
def tracker():
    with Tracker(needs=["light"]) as tracker:
        yield tracker


def relit(rgb, gain):
    return (to_signal(to_linear(rgb / np.float32(255)) * gain) * 255).astype(np.uint8)


def white(scene):
    light = scene.faces[0].light
    return np.multiply(light.key, light.direction[2]) + light.ambient


def test_direction_follows_the_shading(tracker, portrait):
    # The portrait is lit from the left; its own mirror image evens that out.
    nose = round(tracker.track(portrait).faces[0].landmarks[168, 0])
    portrait = portrait[:, np.clip(nose - abs(np.arange(512) - nose), 0, None)]
    ramp = np.interp(np.arange(512), (nose - 50, nose + 50), (0.2, 1))[:, None]
    right, left = (tracker.track(relit(portrait, g)).faces[0].light for g in (ramp, 1.2 - ramp))
    assert right.direction[0] > 0.3
    assert left.direction[0] < -0.3
    assert np.linalg.norm(left.direction) == pytest.approx(1)


def test_level_and_colour_follow_the_room(tracker, portrait):
    usual, dim, warm, cold = (
        white(tracker.track(relit(portrait, gain)))
        for gain in (1, 0.12, (1, 0.75, 0.5), (0.6, 0.8, 1))
    )
    assert dim[1] < 0.6 * usual[1]
    assert warm[0] / warm[2] > 1.15 * usual[0] / usual[2] > 1.3 * cold[0] / cold[2]


def test_one_studio_gives_one_light_on_every_skin(data, tracker):
    photos = sorted((data / "labelled" / "london" / "neutral").glob("*.jpg"))[::2]
    whites = np.array([white(tracker.track(read_rgb(path)[::3, ::3])) for path in photos])
    assert whites[:, 1].max() < 1.2 * whites[:, 1].min()
    assert np.ptp(whites[:, 0] / whites[:, 2]) < 0.2


def test_a_sudden_change_arrives_smoothly(tracker, portrait):
    small = cv2.resize(portrait, (320, 320))
    pictures = [small] * 3 + [relit(small, 0.15)] * 60
    levels = np.array([white(tracker.track(rgb, i / 20))[1] for i, rgb in enumerate(pictures)])
    assert levels[-1] < 0.75 * levels[0]
    assert np.abs(np.diff(levels)).max() < 0.03
