import numpy as np
import pytest
from PIL import Image

from arfx import ArfxError, Pipeline, Tracker
from arfx.gestures import GESTURES, recognise
from arfx.gltf.rotation import to_angles
from arfx.testing import Actor, Director, Studio, assert_matches, still
from arfx.tracking.pose import fit_pose


@pytest.fixture(scope="module")
def studio():
    with Studio((400, 400)) as studio:
        yield studio


@pytest.mark.parametrize(
    "actor",
    [
        Actor(yaw=25, smile=1, skin="pale"),
        Actor(yaw=-15, roll=20, mouth_open=1, skin="deep"),
        Actor(pitch=15, eye_open_left=0, skin="#a07050"),
    ],
)
def test_the_real_tracker_sees_what_was_scripted(studio, actor):
    frame, scene = studio.shot(actor)
    with Tracker() as tracker:
        (seen,), (scripted,) = tracker.track(frame).faces, scene.faces
    assert np.hypot(*(seen.landmarks - scripted.landmarks).T[:2]).mean() < 4
    angles = np.degrees(to_angles(seen.pose))
    assert angles == pytest.approx((actor.yaw, actor.pitch, actor.roll), abs=7)
    assert seen.signals == pytest.approx(scripted.signals, abs=0.45)


def test_the_pose_is_the_one_that_its_landmarks_give():
    choose = np.random.default_rng(0)
    for yaw, pitch, roll, x, mouth in choose.uniform(-1, 1, (20, 5)) * (60, 30, 180, 0.2, 1):
        actor = Actor(yaw=yaw, pitch=pitch, roll=roll, mouth_open=mouth, position=(x, 0, -0.6))
        scene = Director(640, 480).scene(actor)
        pose, _ = fit_pose(scene.faces[0].landmarks, scene.camera)
        assert pose == pytest.approx(scene.faces[0].pose, abs=0.01)


@pytest.mark.parametrize("gesture", GESTURES)
def test_a_hand_shows_its_gesture(gesture):
    (hand,) = Director(640, 480).scene(Actor(gesture=gesture)).hands
    assert recognise(type(hand)(hand.id, hand.landmarks, hand.side)) == gesture


def test_changes_in_a_script_become_events():
    wink, director = Actor(eye_open_right=0, gesture="fist"), Director(640, 480)
    script = [Actor(), Actor(mouth_open=1), wink, wink, [None, Actor()]]
    events = [director.scene(cast, index / 10).events for index, cast in enumerate(script)]
    assert events == [
        (("face_found", 0, None),),
        (("mouth_opened", 0, None),),
        (("mouth_closed", 0, None), ("fist", 0, "left")),
        (("wink", 0, "right"),),
        (("face_lost", 0, None), ("face_found", 1, None)),
    ]


def test_masks_and_hands_reach_only_effects_that_ask(studio, make_effect):
    shot = studio.shot(Actor(gesture="fist"))
    differs = (shot.frame.to_rgb() != studio.shot(None).frame.to_rgb()).any(axis=2)
    assert (differs == (shot.scene.person.values > 0)).mean() > 0.995
    for needs in ([], ["hands", "person"]):
        with Pipeline(make_effect(manifest=f"needs = {needs}")) as pipeline:
            shot.through(pipeline)
            seen = pipeline.effects[0].parts[0].scene
        assert bool(seen.hands) == bool(seen.person) == bool(needs)


def test_a_hand_over_the_mouth_stays_in_front_of_lipstick():
    assert still("lipstick").changed.sum() > 500
    assert not still("lipstick", Actor(gesture="fist", hand=(0, -0.045, 0.15))).changed.any()


def test_a_misspelt_name_gets_a_suggestion():
    with pytest.raises(ArfxError, match="Did you mean 'jawOpen'"):
        Actor(blendshapes={"jawopen": 1})


def test_comparing_pictures(tmp_path, monkeypatch):
    grey, path = np.full((50, 50, 3), 100, np.uint8), tmp_path / "a.png"
    monkeypatch.setenv("CI", "1")
    with pytest.raises(AssertionError, match="no such file"):
        assert_matches(grey, path)
    monkeypatch.delenv("CI")
    with pytest.warns(UserWarning, match="saved"):
        assert_matches(grey, path)

    spotted = grey.copy()
    spotted[:2, :2] = 80
    with pytest.raises(AssertionError, match=r"4 pixels .* by up to 20"):
        assert_matches(spotted, path)
    assert np.array_equal(Image.open(tmp_path / "a.actual.png"), spotted)
    assert (np.asarray(Image.open(tmp_path / "a.diff.png"))[..., 0] == 255).sum() == 4
    with pytest.raises(AssertionError, match="shape"):
        assert_matches(grey[1:], path)
    assert_matches(grey - 5, path)
    assert list(tmp_path.iterdir()) == [path]

    monkeypatch.setenv("ARFX_UPDATE_PICTURES", "1")
    with pytest.warns(UserWarning, match="saved"):
        assert_matches(spotted, path)
    assert np.array_equal(Image.open(path), spotted)
