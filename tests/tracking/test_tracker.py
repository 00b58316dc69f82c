import math
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from arfx import ArfxError, Frame, Tracker
from arfx.media.color import ColorSpec
from arfx.media.reader import read_frames
from arfx.tracking.faces import FaceTracker
from arfx.tracking.follower import Follower
from arfx.tracking.region import Region


def play(tracker, pictures, start=0):
    return [tracker.track(picture, (start + n) / 30) for n, picture in enumerate(pictures)]


def ids(scene):
    return [face.id for face in scene.faces]


def id_at(scene, x):
    return min(scene.faces, key=lambda face: abs(face.landmarks[:, 0].mean() - x)).id


def test_a_still_gives_a_whole_face(portrait):
    (face,) = Tracker().track(portrait).faces
    assert face.landmarks.shape == (478, 3)
    # The person's right eye is on the picture's left.
    assert np.allclose(face.landmarks[[468, 473], :2], [(203, 101), (247, 103)], atol=3)
    assert np.allclose(face.pose[:3, :3] @ face.pose[:3, :3].T, np.eye(3), atol=1e-6)
    assert -1.0 < face.pose[2, 3] < -0.6
    assert face.signals.smile > 0.4
    assert len(face.blendshapes) == 52


def test_stills_do_not_depend_on_what_came_before(stage):
    tracker, picture = Tracker(), stage.film((300, 200))
    first = tracker.track(picture).faces[0]
    play(tracker, [stage.film((320, 210), others=[(100, 200)])] * 3)
    again = tracker.track(picture).faces[0]
    assert again.id == first.id
    assert np.array_equal(again.landmarks, first.landmarks)


@pytest.mark.parametrize("shape", [(1, 1), (2, 900), (900, 3), (480, 640)])
def test_noise_and_odd_shapes_hold_no_face(shape):
    tracker = Tracker()
    pictures = np.random.default_rng(0).integers(0, 256, (3, *shape, 3), np.uint8)
    assert not tracker.track(pictures[0]).faces
    assert not any(scene.faces for scene in play(tracker, pictures))


@pytest.mark.parametrize("place", [(100, 100), (960, 540), (1800, 950)])
def test_finds_an_80_pixel_face_in_1080p(stage, place):
    (face,) = Tracker().track(stage.film((*place, 72), size=(1920, 1080))).faces
    assert stage.error(face, *place, 72) < 5


@pytest.mark.parametrize("roll", [-90, -60, 45, 90])
def test_finds_a_rolled_face(stage, roll):
    (face,) = Tracker().track(stage.film((300, 250, 120, roll))).faces
    assert stage.error(face, 300, 250, 120, roll) < 4


def test_finds_a_dark_face_and_one_that_fills_the_picture(stage):
    (face,) = Tracker().track(stage.film((300, 250)) // 8).faces
    assert stage.error(face, 300, 250) < 4
    (face,) = Tracker().track(stage.film((100, 105, 200), size=(200, 200))).faces
    assert stage.error(face, 100, 105, 200) < 6


def test_follows_a_full_turn(stage):
    places = [(320, 240, 120, roll) for roll in range(0, 361, 10)]
    for scene, place in zip(play(Tracker(), map(stage.film, places)), places, strict=True):
        assert ids(scene) == [0]
        assert stage.error(scene.faces[0], *place) < 4


@pytest.mark.parametrize("width", [72, 300])
def test_notices_a_newcomer_within_a_second(stage, width):
    tracker, size = Tracker(), (1920, 1080)
    play(tracker, [stage.film((500, 500, 300), size=size)] * 20)
    both = stage.film((500, 500, 300), (1500, 400, width), size=size)
    assert ids(play(tracker, [both] * 30, start=20)[-1]) == [0, 1]


def test_notices_a_small_first_face_within_half_a_second(stage):
    tracker, size = Tracker(), (1920, 1080)
    play(tracker, [stage.film(size=size)] * 10)
    assert play(tracker, [stage.film((1500, 400, 72), size=size)] * 15, start=10)[-1].faces


def test_a_limit_keeps_the_most_prominent_face(stage):
    small, large = (120, 150, 80), (430, 250, 170)
    assert stage.error(Tracker(1).track(stage.film(small, large)).faces[0], *large) < 4
    scenes = play(Tracker(1), [stage.film(small)] * 5 + [stage.film(small, large)] * 10)
    assert {len(scene.faces) for scene in scenes} == {1}
    assert stage.error(scenes[-1].faces[0], *large) < 4


def test_four_faces_at_once(stage):
    places = [(160, 120, 90), (480, 120, 90), (160, 360, 90), (480, 360, 90), (320, 240, 60)]
    faces = Tracker().track(stage.film(*places)).faces
    assert len(faces) == 4
    assert all(min(stage.error(face, *place) for face in faces) < 5 for place in places[:4])


@pytest.mark.parametrize("step", [5, 12])
def test_ids_survive_crossing(stage, step):
    xs = [*range(140, 501, step), *[500] * 20]
    scenes = play(Tracker(), (stage.film((x, 240), others=[(640 - x, 230)]) for x in xs))
    front, behind = id_at(scenes[0], 140), id_at(scenes[0], 500)
    assert all(id_at(scene, x) == front for scene, x in zip(scenes, xs, strict=True))
    assert id_at(scenes[-1], 140) == behind != front


def test_a_face_found_well_past_the_one_it_hid_behind_keeps_its_id():
    def seen(x, look):
        return SimpleNamespace(region=Region(x, 240, 200), look=np.array([look]))

    front, follower = seen(300, 5), Follower(None, 4, lambda sighting: sighting.look)
    follower.add(front)
    follower.add(seen(380, 0))
    follower.follow(None, 0.7, lambda frame, track: front if track.id == 0 else None)
    follower.add(seen(50, 0.9))
    assert [track.id for track in follower.tracks] == [0, 1]


def test_ids_survive_leaving_and_a_gap(stage):
    both, one = stage.film((150, 240), others=[(480, 240)]), stage.film(others=[(480, 240)])
    scenes = play(Tracker(), [both] * 3 + [one] * 30 + [both] * 20)
    assert ids(scenes[20]) == [id_at(scenes[0], 480)]
    assert [id_at(scenes[-1], x) for x in (150, 480)] == [id_at(scenes[0], x) for x in (150, 480)]


@pytest.mark.parametrize("width", [70, 240])
def test_a_lone_face_returns_under_its_id_and_a_stranger_does_not(stage, width):
    here, gone = [stage.film((300, 240, width))] * 3, [stage.film()] * 30
    stranger = [stage.film(others=[(300, 240, width)])] * 15
    scenes = play(Tracker(), here + gone + here + gone + stranger)
    assert [ids(scenes[n]) for n in (2, 3, 35, 36, 80)] == [[0], [], [0], [], [1]]


def test_a_cut_drops_the_face(stage, portrait):
    elsewhere = np.ascontiguousarray(np.tile(portrait[272:, 192:], (2, 2, 1)))
    stranger = stage.film(others=[(300, 240)])
    stranger[:, :200] = 230
    face = stage.film((300, 240))
    scenes = play(Tracker(), [face] * 5 + [elsewhere] * 9 + [face] * 9 + [stranger])
    assert [n for n, scene in enumerate(scenes) if scene.cut] == [5, 14, 23]
    assert [ids(scenes[n]) for n in (4, 5, 14, 23)] == [[0], [], [0], [1]]


def test_it_leaves_opencv_its_threads(portrait):
    threads = cv2.getNumThreads()
    with ThreadPoolExecutor(2) as pool:
        scenes = list(pool.map(lambda _: play(Tracker(1), [portrait] * 5)[-1], range(2)))
    assert [ids(scene) for scene in scenes] == [[0], [0]]
    assert cv2.getNumThreads() == threads


def test_a_closed_tracker_says_so(portrait):
    with Tracker() as tracker:
        tracker.close()
    with pytest.raises(ArfxError, match="closed"):
        tracker.track(portrait)


def test_a_change_of_light_is_no_cut(stage):
    picture = stage.film((300, 240))
    scenes = play(Tracker(), [picture] * 4 + [picture // 2] * 4)
    assert all(ids(scene) == [0] and not scene.cut for scene in scenes)


def test_survives_any_timestamps_and_a_change_of_size(stage):
    tracker = Tracker()
    for n, time in enumerate([0, 0, 0, -5, -5.1, Fraction(7, 2), 2, 1e9, 1e-9, 2e-9]):
        (face,) = tracker.track(stage.film((300 + 2 * n, 240)), time).faces
        assert face.id == 0
        assert stage.error(face, 300 + 2 * n, 240) < 3
    scene = tracker.track(stage.film((150, 150), size=(320, 300)), 1)
    assert scene.cut
    assert stage.error(scene.faces[0], 150, 150) < 3


@pytest.mark.parametrize(
    "color", [ColorSpec("bt601", False), ColorSpec("bt2020", False, 10, "hlg", "bt2020")]
)
def test_planes_give_the_same_face_as_rgb(stage, color):
    planes = tuple(np.empty(shape, color.dtype) for shape in [(481, 641), (241, 321), (241, 321)])
    rgb = stage.film((300, 240), size=(641, 481))
    ours, wanted = (Tracker().track(p).faces[0] for p in (Frame(planes, color).showing(rgb), rgb))
    assert np.abs(ours.landmarks - wanted.landmarks)[:, :2].mean() < 0.5


def test_a_known_face_is_followed_without_state(stage):
    tracker = FaceTracker()
    landmarks = tracker.track(Frame.of(stage.film((300, 240)))).faces[0].landmarks
    assert stage.error(tracker.follow(Frame.of(stage.film((315, 230))), landmarks), 315, 230) < 3
    assert tracker.follow(Frame.of(stage.film()), landmarks) is None


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"max_faces": 0}, "max_faces"),
        ({"max_faces": 1.5}, "max_faces"),
        ({"backend": "mediapip"}, "Did you mean 'mediapipe'"),
        ({"needs": ["hand"]}, "Did you mean 'hands'"),
        ({"pupil_distance": 0.063}, "millimetres"),
        ({"pupil_distance": math.nan}, "millimetres"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(ArfxError, match=message):
        Tracker(**options)


@pytest.mark.parametrize(
    ("clip", "faces"),
    [
        ("open_hand_no_face.mp4", []),
        ("still_face_busy_room_720p.mp4", [0]),
        ("two_people_head_roll.gif", [0, 1]),
    ],
)
def test_real_clips_hold_just_their_faces(data, clip, faces):
    tracker = FaceTracker()
    assert all(ids(tracker.track(frame)) == faces for frame in read_frames(data / "video" / clip))


def test_real_cuts_are_found(data):
    tracker = FaceTracker()
    scenes = list(map(tracker.track, read_frames(data / "video/scene_cuts_stage_audience.mp4")))
    cuts = [n for n, scene in enumerate(scenes) if scene.cut]
    assert cuts == [20, 82, 211]
    assert not {*ids(scenes[210])} & {face.id for scene in scenes[211:] for face in scene.faces}
    assert all(ids(scene) == ids(scenes[82]) != [] for scene in scenes[82:211])
