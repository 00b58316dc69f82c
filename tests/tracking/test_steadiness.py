import math

import cv2
import numpy as np
import pytest

from arfx import Frame, Tracker, canonical
from arfx.geometry import Camera, transform
from arfx.media.reader import read_frames
from arfx.tracking.faces import FaceTracker
from arfx.tracking.pose import fit_pose, to_camera_space

PLACE = 320, 240, 170


def landmarks(tracker, pictures):
    scenes = (tracker.track(picture, n / 30) for n, picture in enumerate(pictures))
    return np.array([scene.faces[0].landmarks[:, :2] for scene in scenes])


def percent(gaps, face):
    return 100 * np.linalg.norm(gaps, axis=-1).mean(-1) / np.linalg.norm(face[468] - face[473])


def test_still_at_rest_and_exact_in_motion(stage):
    sway = [(320 + 40 * math.sin(n / 10), 240, 170, 8 * math.sin(n / 11)) for n in range(90)]
    points = landmarks(Tracker(), (stage.film(place, noise=4) for place in [PLACE] * 40 + sway))
    rest = points[39]
    assert percent(np.diff(points[15:40], axis=0), rest).mean() < 0.02
    own = transform(cv2.invertAffineTransform(stage.motion(*PLACE)), rest)
    truth = [transform(stage.motion(*place), own) for place in sway]
    errors = percent(points[40:] - truth, rest)
    assert errors.mean() < 0.5
    assert errors[-10:].mean() < 0.7  # it has not drifted


def test_holds_while_something_crosses_the_face(stage, portrait):
    def film(n):
        picture = stage.film(PLACE, noise=2)
        if n >= 15:
            x = 120 + 10 * (n - 15)
            picture[215:305, x : x + 90] = portrait[330:420, 130:220]
        return picture

    points = landmarks(Tracker(), map(film, range(50)))
    assert percent(points[15:] - points[14], points[14]).max() < 2.5


def test_lids_and_lips_keep_up_with_the_network(data):
    tracker, measuring = FaceTracker(1), FaceTracker(1)
    steady, raw = [], []
    for frame in read_frames(data / "video/expressions_glasses_webcam.mp4", end=8):
        steady.append(tracker.track(frame).faces[0].landmarks)
        raw.append(measuring.follow(frame, steady[-1]).landmarks)
    points = np.array([steady, raw])[..., :2]
    pupils = np.median(np.linalg.norm(points[1, :, 468] - points[1, :, 473], axis=1))
    for upper, lower in [(159, 145), (386, 374), (13, 14)]:
        ours, wanted = np.linalg.norm(points[:, :, upper] - points[:, :, lower], axis=2) / pupils
        assert np.ptp(wanted) > 0.08  # the clip has blinks and an open mouth
        assert np.percentile(abs(ours - wanted), 99) < 0.25 * np.ptp(wanted)
        assert ours.min() < wanted.min() + 0.015


@pytest.mark.parametrize("seed", range(20))
def test_pose_recovers_a_known_one(seed):
    random, camera = np.random.default_rng(seed), Camera(1280, 720)
    pose = np.eye(4)
    pose[:3, :3] = cv2.Rodrigues(random.uniform(-1, 1, 3) * (0.6, 1, 2))[0]
    pose[:3, 3] = random.uniform((-0.2, -0.1, -1.5), (0.2, 0.1, -0.4))
    points = transform(pose, canonical.VERTICES)
    seen = np.c_[camera.project(points), (points[:, 2] / pose[2, 3] - 1) * camera.focal]
    fitted, placed = fit_pose(seen, camera)
    assert np.allclose(fitted, pose, atol=1e-5)
    assert np.allclose(to_camera_space(placed, fitted, camera), points, atol=1e-5)


def test_a_wide_mouth_moves_neither_the_head_nor_its_size(portrait):
    scene = Tracker().track(portrait)
    face = scene.faces[0]
    gaping = face.landmarks.copy()
    gaping[:468][canonical.VERTICES[:, 1] < -0.035, 1] += 15
    assert np.allclose(fit_pose(gaping, scene.camera)[0], face.pose, atol=1e-4)


def test_true_size_holds_as_the_person_moves(data):
    tracker = FaceTracker(1)
    frames = read_frames(data / "video/laughing_turning_720p.mp4", end=4)
    scales = np.array([tracker.track(frame).faces[0].scale for frame in frames])
    assert 0.9 < scales[-1] < 1.1
    assert scales.max() < 1.02 * scales.min()


@pytest.mark.parametrize("millimetres", [54, 70])
def test_a_given_pupil_distance_sets_the_size(portrait, millimetres):
    scene = FaceTracker(pupil_distance=millimetres).track(Frame.of(portrait))
    face = scene.faces[0]
    points = to_camera_space(face.landmarks, face.pose, scene.camera) * face.scale
    assert np.linalg.norm(points[468] - points[473]) == pytest.approx(millimetres / 1000, rel=0.01)


def test_fading_light_moves_nothing(stage):
    picture = stage.film(PLACE, noise=2)
    fading = (cv2.convertScaleAbs(picture, alpha=1 - max(n - 10, 0) / 300) for n in range(100))
    points = landmarks(Tracker(1), fading)
    assert percent(points[-1] - points[10], points[10]) < 0.6


@pytest.mark.parametrize("place", [(110, 240), (530, 240), (320, 110)])
def test_a_face_that_looks_at_the_lens_does_so_anywhere_in_the_picture(stage, place):
    tracker = Tracker(1)
    poses = [tracker.track(stage.film(at)).faces[0].pose for at in (place, (320, 240))]
    aside, central = (pose[:3, :3].T @ pose[:3, 3] / np.linalg.norm(pose[:3, 3]) for pose in poses)
    assert math.degrees(np.linalg.norm(aside - central)) < 4
