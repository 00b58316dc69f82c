import math
from dataclasses import replace

import cv2
import numpy as np
import pytest

from arfx import Frame, Hand, Tracker, canonical
from arfx.geometry import transform
from arfx.scene import Event, Face, Mask, Scene
from arfx.tracking.carry import Carrier
from arfx.tracking.lead import Leader


def place(n):
    return 320 + 70 * math.sin(n / 6), 240 + 20 * math.sin(n / 9), 150, 10 * math.sin(n / 8)


def test_a_late_result_is_carried_onto_the_face(stage):
    frames = [Frame.of(stage.film(place(n), noise=2), n / 30) for n in range(30)]
    tracker, carrier, errors = Tracker(1), Carrier(), []
    scenes = [tracker.track(frame) for frame in frames]
    assert not carrier.carry(frames[0]).faces
    for n in range(3, 30):
        if n % 3 == 0:
            late = scenes[n - 3]
            carrier.accept(frames[n - 3], late)
        shown = late, carrier.carry(frames[n])
        truth = scenes[n].faces[0].landmarks
        errors.append([np.abs(scene.faces[0].landmarks - truth)[:, :2].mean() for scene in shown])
        assert shown[1].time == frames[n].time
    reused, carried = np.mean(errors, axis=0)
    assert carried < 0.1 * reused


def test_masks_and_hands_move_too_at_any_size_and_events_come_once(portrait):
    then = Frame.of(portrait, 0)
    square = np.zeros((64, 64), np.uint8)
    square[20:40, 20:40] = 255
    mask, hand = Mask(square, np.eye(2, 3) * 8), Hand(0, np.full((21, 3), 250.0), "left")
    scene = Tracker().track(then)
    faces = (replace(scene.faces[0], occlusion=mask),)
    scene = replace(scene, faces=faces, person=mask, hands=(hand,), events=(Event("blink", 0),))
    carrier = Carrier()
    carrier.accept(then, scene)
    now = Frame.of(cv2.resize(np.roll(portrait, 8, axis=1), None, fx=2, fy=2), 0.1)
    carried = carrier.carry(now)

    def centre(mask):
        moments = cv2.moments(mask.values)
        middle = np.array([moments["m10"], moments["m01"]]) / moments["m00"] + 0.5
        return transform(mask.to_frame, middle)

    moved = (scene.faces[0].landmarks[:, :2] + (8, 0)) * 2
    assert np.abs(carried.faces[0].landmarks[:, :2] - moved).mean() < 1
    assert np.allclose(centre(carried.person), (496, 480), atol=4)
    assert np.allclose(centre(carried.faces[0].occlusion), (496, 480), atol=4)
    assert np.allclose(carried.hands[0].landmarks[:, :2], (516, 500), atol=4)
    assert carried.events == scene.events
    assert not carrier.carry(now).events


def test_carrying_onto_nothing_stays_put(stage):
    frame, carrier = Frame.of(stage.film((320, 240)), 0), Carrier()
    carrier.accept(frame, Tracker().track(frame))
    noise = np.random.default_rng(0).integers(0, 256, (480, 640, 3), np.uint8)
    for n, picture in enumerate([noise, stage.film(), stage.film()], 1):
        assert stage.error(carrier.carry(Frame.of(picture, n / 30)).faces[0], 320, 240) < 10


def head(x, time, yaw=0.0):
    scene, pose = Scene(640, 480, time), np.eye(4)
    pose[:3, :3], pose[:3, 3] = cv2.Rodrigues(np.array([0, yaw, 0]))[0], (x, 0, -0.5)
    points = transform(pose, canonical.VERTICES)
    depth = (points[:, 2] / -0.5 - 1) * scene.camera.focal
    face = Face(0, np.c_[scene.camera.project(points), depth], pose, blendshapes={"jawOpen": x})
    return replace(scene, faces=(face,))


def led(xs, rate=30):
    leader = Leader()
    scenes = (leader.lead(head(x, n / rate), 0.066) for n, x in enumerate(xs))
    return np.array([scene.faces[0].pose[0, 3] for scene in scenes])


@pytest.mark.parametrize("rate", [15, 30, 60])
def test_smooth_motion_is_led(rate):
    times = np.arange(4 * rate) / rate
    now, later = 0.05 * np.sin(3 * times), 0.05 * np.sin(3 * (times + 0.066))
    assert np.abs(led(now, rate) - later).mean() < 0.3 * np.abs(now - later).mean()


def test_leading_neither_overshoots_nor_shakes():
    move = 0.1 * (1 - np.cos(np.linspace(0, np.pi, 20))) / 2
    assert led([0] * 5 + [*move] + [0.1] * 10).max() < 0.103
    assert led([0] * 5 + [0.1] * 10).max() < 0.1001
    rest = np.random.default_rng(0).normal(0, 1e-5, 100)
    assert np.abs(np.diff(led(rest))).mean() < 1.1 * np.abs(np.diff(rest)).mean()


def test_landmarks_follow_the_led_pose_and_expressions_are_left_alone():
    leader = Leader()
    for n, time in enumerate([0, 0, -1, 0.9, *np.arange(30, 40) / 30]):
        scene = head(n / 300, time, yaw=n / 40)
        face = leader.lead(scene, 0.066).faces[0]
    assert face.pose[0, 2] > scene.faces[0].pose[0, 2] + 0.02
    posed = scene.camera.project(transform(face.pose, canonical.VERTICES))
    assert np.allclose(face.landmarks[:, :2], posed, atol=0.01)
    assert face.blendshapes == scene.faces[0].blendshapes
