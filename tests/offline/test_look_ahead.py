import json
from dataclasses import replace

import cv2
import numpy as np
import pytest

from arfx.media.codecs import Encoding
from arfx.media.writer import VideoWriter
from arfx.offline import survey
from arfx.offline.render import render_file
from arfx.offline.smoothing import Point, Steadied, without_jitter
from arfx.offline.track import track_file
from arfx.tracking.faces import FaceTracker


def film(path, pictures):
    with VideoWriter(path, rate=30, encoding=Encoding(crf=10, preset="ultrafast")) as writer:
        for picture in pictures:
            writer.write(picture)
    return path


def head(portrait, shift=0.0):
    return cv2.warpAffine(portrait, np.array([[1, 0, shift - 90.0], [0, 1, -10]]), (256, 256))


def faces(source, **settings):
    output = source.with_suffix(".jsonl")
    track_file(source, output, overwrite=True, **settings)
    return [json.loads(line)["faces"] for line in output.read_text().splitlines()[1:]]


def test_a_face_is_followed_back_past_the_frames_in_memory(portrait, tmp_path, monkeypatch):
    source = film(tmp_path / "in.mp4", (head(portrait, n) for n in range(40)))
    track = FaceTracker.track

    def found_late(self, frame):
        scene = track(self, frame)
        return replace(scene, faces=()) if frame.time < 1 else scene

    monkeypatch.setattr(FaceTracker, "track", found_late)
    monkeypatch.setattr(survey, "_WINDOW_BYTES", 0)
    monkeypatch.setattr(survey, "_FEW_FRAMES_BYTES", 700_000)
    noses = np.array([face["landmarks"][1][0] for [face] in faces(source)])
    assert noses - noses[-1] == pytest.approx(np.arange(-39, 1), abs=1)


def covered(picture):
    picture = picture.copy()
    picture[50:175, 85:185] = 120
    return picture


def test_short_gaps_are_filled_and_long_ones_are_not(portrait, tmp_path):
    hidden = [*range(6, 10), *range(18, 38)]
    pictures = (covered(head(portrait)) if n in hidden else head(portrait) for n in range(44))
    source = film(tmp_path / "in.mp4", pictures)
    assert [n for n, seen in enumerate(faces(source)) if not seen] == hidden[4:]
    assert {face["id"] for seen in faces(source) for face in seen} == {0}
    assert not any(faces(source, causal=True)[6:10])


def test_a_disguise_is_never_placed_by_guesswork(portrait, effect_folder, tmp_path):
    pictures = (covered(head(portrait)) if n == 4 else head(portrait) for n in range(10))
    source = film(tmp_path / "in.mp4", pictures)
    log = f"open({str(tmp_path / 'seen')!r}, 'a').write(str(len(scene.faces)))"
    render_file(source, tmp_path / "out.mp4", effect_folder(log, "hides = true"))
    assert (tmp_path / "seen").read_text() == "1111011111"


def test_nothing_crosses_a_cut(portrait, tmp_path):
    elsewhere = np.ascontiguousarray(portrait[256:, 256:])
    pictures = [head(portrait)] * 5 + [elsewhere] * 3 + [head(portrait)] * 5
    seen = faces(film(tmp_path / "in.mp4", pictures))
    assert [len(found) for found in seen] == [1] * 5 + [0] * 3 + [1] * 5


def test_stretches_with_and_without_faces_stay_in_step(ff, portrait, tmp_path, monkeypatch):
    monkeypatch.setattr(survey, "_WINDOW", 0.2)
    has_face = ([False] * 10 + [True] * 9) * 2 + [False] * 8
    elsewhere = np.ascontiguousarray(portrait[256:, 256:])
    pictures = (head(portrait, n) if face else elsewhere for n, face in enumerate(has_face))
    source = film(tmp_path / "in.mp4", pictures)
    render_file(source, tmp_path / "out.mp4", "mesh", lossless=True)
    before, after = (ff.pixels(path, 256, 256, "gray") for path in (source, tmp_path / "out.mp4"))
    assert (before != after).any(axis=(1, 2, 3)).tolist() == has_face
    assert (before[:, 200:] == after[:, 200:]).all()


def test_hindsight_is_steadier_than_live_and_does_not_lag(portrait, tmp_path):
    random, path = np.random.default_rng(0), 20 * np.sin(np.arange(60) * np.pi / 30)
    noisy = (head(portrait, x) + random.normal(0, 4, (256, 256, 3)) for x in path)
    source = film(tmp_path / "in.mp4", (p.clip(0, 255).astype(np.uint8) for p in noisy))
    errors = []
    for causal in (False, True):
        x = np.array([face["landmarks"] for [face] in faces(source, causal=causal)])[..., 0]
        errors.append(x - x.mean(axis=0) - path[:, None])
    shake, live_shake = (np.abs(np.diff(error, 2, axis=0)).mean() for error in errors)
    assert shake < 0.8 * live_shake
    assert abs(np.polyfit(np.gradient(path), errors[0].mean(axis=1), 1)[0]) < 0.1  # frames


def test_the_first_frame_is_calibrated_by_the_whole_shot(data, tmp_path):
    source = tmp_path / "in.mpg"
    source.symlink_to(data / "video/talking_dark_skin_goatee.mpg")
    [short], [long] = (faces(source, end=end)[0] for end in (0.6, 2))
    same, changed = (
        np.abs(np.subtract(list(short[key].values()), list(long[key].values()))).max()
        for key in ("blendshapes", "calibrated")
    )
    assert changed > 0.01 > same


@pytest.mark.parametrize("seed", range(5))
def test_the_final_fit_keeps_smooth_motion_and_blinks(seed):
    random = np.random.default_rng(seed)
    times = np.cumsum(random.uniform(0, 0.06, 40))
    face = random.uniform(0, 200, (478, 3))
    truth = [face + 40 * time - 15 * time**2 for time in times]
    for landmarks in truth[20:23]:
        landmarks[159, 1] += 10
    frames = [Steadied(t, False, {0: Point(p, 1.0)}) for t, p in zip(times, truth, strict=True)]
    error = np.abs([frame.faces[0].landmarks for frame in without_jitter(frames)] - np.array(truth))
    assert error[:, 159].max() < 0.5
    assert np.delete(error, 159, axis=1).max() < 0.01
