"""Faces that the defaults suit least."""

from pathlib import Path

import pytest

from arfx.scene import Scene
from arfx.signals.session import profile_from_footage


def profile_of(*faces):
    scenes = (Scene(640, 480, n / 30, (faces[n // 30],)) for n in range(30 * len(faces)))
    return profile_from_footage(scenes, Path("clip.mp4"))


def test_a_mouth_that_reads_as_smiling_at_rest_can_be_calibrated(film, pose_face):
    resting, smiling = pose_face(mouthSmile=0.5), pose_face(mouthSmile=1.2)
    assert film.show(resting).signals.smile > 0.4
    film.reader.calibration = profile_of(resting, resting, smiling)
    assert film.show(resting).signals.smile < 0.1
    assert film.show(smiling).signals.smile > 0.7


def test_a_smile_before_the_rest_is_not_taken_for_it(film, pose_face):
    smiling = pose_face(mouthSmile=0.5)
    film.reader.calibration = profile_of(smiling, smiling, pose_face())
    assert film.show(smiling).signals.smile > 0.5


def test_eyes_that_a_smile_narrows_still_read_open_and_still_shut(film, pose_face):
    narrowed = (0.42, 0.42)
    plain = film.show(pose_face(narrowed)).signals.eye_open_left
    assert film.show(pose_face(narrowed, mouthSmile=1)).signals.eye_open_left > plain + 0.2
    shut = film.show(pose_face((0.05, 0.05), mouthSmile=1)).signals
    assert shut[1:3] == pytest.approx((0, 0), abs=0.05)
