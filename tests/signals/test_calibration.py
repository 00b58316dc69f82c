import json

import numpy as np
import pytest

from arfx.errors import ArfxError
from arfx.scene import Scene
from arfx.signals import session
from arfx.signals.calibration import Calibrator, Ranges
from arfx.signals.network import LEVEL_NAMES
from arfx.signals.profile import Profile, Range
from arfx.signals.reading import Reading

SHUT = (0.05, 0.05)
NO_SMILES = Profile(channels={f"mouthSmile{side}": Range(0.95, 1) for side in ("Left", "Right")})


@pytest.mark.parametrize("lids", [0.48, 0.7, 1.2])
def test_every_eye_shape_comes_to_read_open_and_shut(film, pose_face, lids):
    assert min(film.show(pose_face((lids, lids)), seconds=4).signals[1:3]) > 0.95
    assert max(film.show(pose_face(SHUT)).signals[1:3]) < 0.05


def test_half_shut_is_relative_to_the_person(film, pose_face):
    half = pose_face((0.62, 0.62))
    assert film.show(half).signals.eye_open_left > 0.95
    film.show(pose_face((1.2, 1.2)), seconds=5)
    assert 0.3 < film.show(half).signals.eye_open_left < 0.7


@pytest.mark.parametrize("rests_first", [0, 2])
@pytest.mark.parametrize("strength", [0.5, 1])
def test_a_held_smile_is_never_learnt(film, pose_face, rests_first, strength):
    film.show(pose_face(), seconds=rests_first + 0.1)
    smiling = pose_face(mouthSmile=strength)
    first = film.show(smiling, seconds=0.5).signals.smile
    assert film.show(smiling, seconds=30).signals.smile >= first > 0.3
    assert film.show(pose_face()).signals.smile < 0.1


def test_shut_eyes_and_an_open_mouth_are_never_learnt(film, pose_face):
    assert max(film.show(pose_face(SHUT), seconds=30).signals[1:3]) < 0.05
    assert film.show(pose_face(jawOpen=0.6), seconds=30).signals.mouth_open > 0.5
    assert film.show(pose_face()).signals == pytest.approx((0, 1, 1, 0), abs=0.1)


def test_a_small_mouth_stops_reading_as_puckered(film, pose_face):
    small = pose_face(mouthPucker=0.65)
    assert film.show(small).calibrated["mouthPucker"] > 0.05
    assert film.show(small, seconds=10).calibrated["mouthPucker"] < 0.02


def test_a_pucker_held_after_rest_still_reads(film, pose_face):
    film.show(pose_face(), seconds=5)
    assert film.show(pose_face(mouthPucker=0.6), seconds=5).calibrated["mouthPucker"] > 0.5


def test_parted_lips_reach_the_lip_channels(film, pose_face):
    shapes = film.show(pose_face(mouthSmile=1, lipGap=1)).calibrated
    assert min(shapes["mouthUpperUpLeft"], shapes["mouthLowerDownRight"]) > 0.3


def test_whatever_is_seen_gives_a_profile_that_loads(tmp_path):
    rng = np.random.default_rng(0)
    for number in range(30):
        calibrator = Calibrator(relaxed=number % 2 == 0)
        for levels in rng.random((40, len(LEVEL_NAMES))) ** rng.uniform(0.2, 8):
            calibrator.learn(Reading(levels, levels, rng.normal(0, 0.2)), rng.exponential(2))
        calibrator.result().save(tmp_path / "me.json", overwrite=True)
        loaded = Ranges.of(Profile.load(tmp_path / "me.json"))
        assert np.allclose(loaded, calibrator.ranges(), atol=1e-4)


def test_hindsight_applies_from_the_first_frame(film, pose_face):
    narrow, calibrator = pose_face((0.47, 0.47)), Calibrator()
    for _ in range(90):
        calibrator.add(narrow)
    film.reader.calibration = {0: calibrator.result()}
    film.show(narrow, pose_face((0.47, 0.47), id=1))
    known, stranger = (face.signals.eye_open_left for face in film.scene.faces)
    assert stranger < 0.85 < 0.95 < known


def test_a_profile_goes_to_the_nearest_face_and_stays(film, pose_face):
    def calibrated(*distances):
        faces = [pose_face(mouthSmile=1, id=n, distance=d) for n, d in enumerate(distances) if d]
        film.show(*faces)
        return [face.id for face in film.scene.faces if face.signals.smile < 0.5]

    assert calibrated(0.9, 0.6) == []
    film.reader.calibration = NO_SMILES
    assert calibrated(0.9, 0.6) == [1]
    assert calibrated(0.55, 0.6) == [1]
    assert calibrated(0.55, None) == []
    assert calibrated(0.55, 0.6) == [1]
    assert calibrated(0.4, 0.6) == [0]
    film.reader.calibration = None
    assert calibrated(0.4, 0.6) == []


def test_the_session_waits_for_rest_then_guides(pose_face):
    guide, prompts, frames = session.CalibrationSession(), [], iter(range(10_000))

    def show(*faces, count):
        for _ in range(count):
            guide.add(Scene(640, 480, next(frames) / 10, faces))
            prompts.append(guide.prompt)

    show(count=10)
    show(pose_face(mouthSmile=1), count=50)
    show(pose_face(SHUT), count=50)
    assert (guide.progress, guide.profile) == (0, None)
    show(pose_face(), count=110)
    wanted = [session.REST_PROMPT, *session.STEPS, "Done"]
    assert list(dict.fromkeys(prompts)) == [session.NO_FACE_PROMPT, *wanted]
    assert guide.progress == 1
    assert guide.profile.channels["mouthSmileLeft"].rest < 0.15


def test_a_version_1_file_opens_as_editors_save_it(tmp_path):
    text = '{"version": 1,\r\n "channels": {"jawOpen": {"rest": 0, "full": 0.5}}}'
    (tmp_path / "me.json").write_text(text, encoding="utf-8-sig")
    assert Profile.load(tmp_path / "me.json").channels == {"jawOpen": Range(0, 0.5)}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ({"version": 2, "people": []}, "upgrade arfx"),
        ({"channels": {}}, "version"),
        ({"version": 1, "channels": {"jawopen": {"rest": 0, "full": 1}}}, "mean 'jawOpen'"),
        ({"version": 1, "channels": {"jawOpen": {"rest": 0.5, "full": 0.5}}}, "above rest"),
        ({"version": 1, "channels": {"jawOpen": {"rest": 0, "full": 7}}}, "<= 1"),
        ({"version": 1, "channels": {"jawOpen": {"rest": float("nan"), "full": 1}}}, "malformed"),
        (b"", "not a valid"),
        (b"\xff\xfe{\0", "utf-8"),
        (b'{"x":' + b"[" * 100_000, "not a valid"),
        (b" " * 2_000_000, "not a calibration"),
        (None, "No such file"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_profile_is_refused_by_name(tmp_path, content, cause):
    path = tmp_path / "me.json"
    if content is not None:
        path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
    with pytest.raises(ArfxError, match=f"me.json: .*{cause}"):
        Profile.load(path)
