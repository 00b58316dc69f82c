"""The whole path, from pictures of people."""

import json
import subprocess
import sys
from dataclasses import replace
from itertools import count
from pathlib import Path

import cv2
import numpy as np
import pytest
from click.testing import CliRunner

from arfx.cli.main import main
from arfx.media import camera
from arfx.media.frame import Frame
from arfx.media.reader import read_frames
from arfx.resources import ASSETS
from arfx.signals import session
from arfx.signals.profile import Profile
from arfx.tracking.tracker import Tracker
from benchmarks.common import read_rgb, rgb_frames
from benchmarks.signals import track


def events(scenes):
    return [(event.name, event.side) for scene in scenes for event in scene.events]


@pytest.fixture(scope="module")
def webcam(data):
    """Open eyes to frame 9, shut ones from 13 to 17."""
    return list(rgb_frames("expressions_glasses_webcam.mp4", 16))


def test_the_portrait_smiles_with_open_eyes(portrait):
    signals = track([Frame.of(portrait)])[0].faces[0].signals
    assert min(signals.smile, signals.eye_open_left, signals.eye_open_right) > 0.7


def test_london_stills_need_no_history(data):
    neutral, smiling = (
        {
            path.name[:3]: scene.faces[0].signals
            for path, scene in zip(paths, track(Frame.of(read_rgb(p)) for p in paths), strict=True)
        }
        for paths in (
            sorted(data.glob(f"labelled/london/{kind}/*.jpg")) for kind in ("neutral", "smiling")
        )
    )
    mouth, left, right, smile = np.array([*neutral.values()]).T
    assert min(*left, *right) >= 0.7
    assert np.mean((mouth <= 0.25) & (smile <= 0.25)) >= 0.9
    assert np.median([one.smile - neutral[who].smile for who, one in smiling.items()]) >= 0.4


def test_a_three_frame_blink_survives(webcam):
    frames = [webcam[5]] * 12 + [webcam[14]] * 3 + [webcam[5]] * 4
    scenes = track(replace(frame, time=n / 30) for n, frame in enumerate(frames))
    openness = [max(scene.faces[0].signals[1:3]) for scene in scenes]
    assert min(openness[12:15]) <= 0.1
    assert min(openness[:12] + openness[-2:]) > 0.9
    assert events(scenes) == [("face_found", None), ("blink", None)]


def test_a_sudden_blink_is_not_taken_for_a_passing_hand(data):
    awake, shut = list(rgb_frames("smile_then_cut_to_no_face.mov", 28))[19::8]
    before, after = (track([frame])[0].faces[0].landmarks[:, :2] for frame in (awake, shut))
    corners = [33, 133, 263, 362, 4, 168]
    onto = cv2.estimateAffinePartial2D(after[corners], before[corners])[0]
    aligned = cv2.warpAffine(shut.to_rgb(), onto, (shut.width, shut.height))
    eyes, apart = np.zeros(aligned.shape, np.uint8), np.linalg.norm(before[468] - before[473])
    for pupil in before[[468, 473]].tolist():
        cv2.ellipse(eyes, (pupil, (0.72 * apart, 0.44 * apart), 0), (1, 1, 1), -1)
    pictures = [awake.to_rgb()] * 8 + [np.where(eyes, aligned, awake.to_rgb())]
    scenes = track(Frame.of(rgb, n / 30) for n, rgb in enumerate(pictures))
    assert max(scenes[-1].faces[0].signals[1:3]) <= 0.1


@pytest.mark.parametrize(("step", "side"), [(1, "left"), (-1, "right")])
def test_a_wink_is_on_the_persons_own_side(webcam, step, side):
    awake, winking = webcam[5].to_rgb(), webcam[5].to_rgb().copy()
    nose = round(track(webcam[:1])[0].faces[0].landmarks[168, 0])
    winking[:, nose:] = webcam[14].to_rgb()[:, nose:]  # the picture's right is the person's left
    pictures = [np.ascontiguousarray(rgb[:, ::step]) for rgb in [awake] * 8 + [winking] * 10]
    scenes = track(Frame.of(rgb, n / 30) for n, rgb in enumerate(pictures))
    assert events(scenes) == [("face_found", None), ("wink", side)]


def test_a_turned_head_fires_no_wink_or_smile(data):
    scenes = track(rgb_frames("glasses_near_profile_desk.mp4", 260))
    assert not {"wink", "smile"} & {name for name, _ in events(scenes)}


def test_calibrate_from_a_clip_and_use_the_profile(cli, data, tmp_path, webcam):
    clip, saved = data / "video" / "mouth_wide_open.mp4", tmp_path / "me.json"
    cli("calibrate", saved, "--source", clip)
    assert json.loads(saved.read_text())["version"] == 1
    assert "--overwrite" in cli("calibrate", saved, "--source", clip, ok=False).stderr
    with Tracker(calibration=saved) as tracker:
        own = tracker.track(next(rgb_frames(clip)).to_rgb()).faces[0]
        other = tracker.track(webcam[5].to_rgb()).faces[0]
    # The other man's brows rest higher, which only this profile would call raised.
    assert own.calibrated["browInnerUp"] < 0.1 < 0.5 < other.calibrated["browInnerUp"]


@pytest.mark.parametrize(
    ("out", "source", "cause"),
    [
        ("me.json", "open_hand_no_face.mp4", "not a video with a face"),
        ("me.json", "laughing_turning_720p.mp4", "never at rest"),
        ("me.json", ASSETS / "portrait.jpg", "not a video"),
        ("me.json", "missing.mp4", "no such file"),
        ("clip.mp4", "mouth_wide_open.mp4", "use --source"),
    ],
)
def test_calibrate_says_why_it_cannot(data, tmp_path, out, source, cause):
    arguments = ["calibrate", str(tmp_path / out), "--source", str(data / "video" / source)]
    result = CliRunner().invoke(main, arguments)
    assert result.exit_code == 1
    assert cause in result.output
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("number", [5, 14])
def test_calibrate_guides_a_person_at_a_camera(monkeypatch, tmp_path, webcam, number):
    monkeypatch.setattr(camera, "find_camera", lambda wanted: wanted)
    frames = (replace(webcam[number], time=n / 5) for n in count())
    monkeypatch.setattr(camera, "read_camera", lambda device: frames)
    result = CliRunner().invoke(main, ["calibrate", str(tmp_path / "me.json")])
    if number == 5:
        assert all(step in result.output for step in session.STEPS)
        assert Profile.load(tmp_path / "me.json").channels
    else:
        assert "did not show a resting face" in result.output
        assert not list(tmp_path.iterdir())


def test_the_demo_plots_beside_the_video(data, tmp_path):
    demo = Path(__file__).parents[2] / "demos" / "signals.py"
    clip = data / "odd" / "face_bt601_webcam.mov"
    subprocess.run([sys.executable, demo, clip, tmp_path / "plot.mp4"], check=True)
    frames = [frame.to_rgb()[:, -560:] for frame in read_frames(tmp_path / "plot.mp4")]
    assert len(frames) == 30
    assert (frames[-1] > 150).sum() > (frames[0] > 150).sum() + 1000
