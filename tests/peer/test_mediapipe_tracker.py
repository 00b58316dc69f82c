"""Run these where `mediapipe` is installed, and with no network: it reports to Google."""

import cv2
import numpy as np
import pytest

from arfx import Tracker
from arfx.media.reader import read_frames
from benchmarks import steadiness


@pytest.fixture(autouse=True)
def _model(data, monkeypatch):
    monkeypatch.setenv("ARFX_MODELS", str(data / "models"))


@pytest.mark.parametrize("roll", [0, 35])
def test_it_gives_the_same_scene_and_says_that_it_reports(portrait, roll, capsys):
    picture = cv2.warpAffine(portrait, cv2.getRotationMatrix2D((225, 120), roll, 1.3), (640, 280))
    with Tracker(backend="mediapipe") as tracker:
        (theirs,) = tracker.track(picture).faces
        assert not tracker.track(picture * 0).faces
    (ours,) = Tracker().track(picture).faces
    assert "reports usage metrics to Google" in capsys.readouterr().err
    assert np.abs(theirs.landmarks - ours.landmarks).mean(0).max() < 3
    assert np.ptp(theirs.landmarks[:, 2]) == pytest.approx(np.ptp(ours.landmarks[:, 2]), rel=0.1)
    assert np.allclose(theirs.pose, ours.pose, atol=0.08)
    assert theirs.signals.smile > 0.4


def test_it_survives_any_timestamps(portrait):
    with Tracker(backend="mediapipe") as tracker:
        scenes = [tracker.track(portrait, time) for time in (0, 0, -3, -4, 1e9, 2)]
    assert all([face.id for face in scene.faces] == [0] for scene in scenes)


@pytest.mark.parametrize("limit", [1, 4])
def test_ids_stay_with_their_people(data, limit):
    with Tracker(limit, backend="mediapipe") as tracker:
        scenes = list(map(tracker.track, read_frames(data / "video/two_people_head_roll.gif")))
    sides = {(f.id, f.landmarks[0, 0] > s.width / 2) for s in scenes for f in s.faces}
    assert len(sides) == len(dict(sides)) == min(limit, 2)


def test_it_is_steadied():
    rest, motion = steadiness.ours(steadiness.PORTRAITS[1], 4, "mediapipe")
    assert rest <= 0.02
    assert motion <= 0.5
