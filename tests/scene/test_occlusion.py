import cv2
import numpy as np
import pytest

from arfx.media.frame import Frame
from arfx.tracking.hands import HandTracker
from arfx.tracking.tracker import Tracker
from benchmarks import occluders
from benchmarks.common import as_yuv, rgb_frames
from benchmarks.scene import painted_share

GOATEE = "talking_dark_skin_goatee.mpg"


def cover_at(face, landmark):
    if face.occlusion is None:
        return 0
    inverse = cv2.invertAffineTransform(face.occlusion.to_frame)
    x, y = inverse @ (*face.landmarks[landmark, :2], 1)
    return face.occlusion.values[int(y), int(x)]


def watch(frames):
    with Tracker(needs=["occlusion"]) as tracker:
        return [tracker.track(frame).faces[0] for frame in frames]


@pytest.fixture
def searches(monkeypatch):
    calls, search = [], HandTracker.search
    monkeypatch.setattr(HandTracker, "search", lambda *a, **k: calls.append(search(*a, **k)))
    return calls


def with_box(portrait, color):
    """The portrait with a box over its mouth and chin."""
    mouth = watch([portrait])[0].landmarks[13, :2].astype(int)
    return cv2.rectangle(portrait.copy(), mouth - (28, 12), mouth + np.array([28, 90]), color, -1)


def test_a_thing_stays_in_front_while_it_is_there_and_leaves_no_ghost(portrait):
    pictures = [portrait] * 4 + [with_box(portrait, (40, 90, 170))] * 20 + [portrait] * 3
    faces = watch(as_yuv(Frame.of(rgb, index / 10)) for index, rgb in enumerate(pictures))
    assert all(face.occlusion is None for face in faces[:4] + faces[-2:])
    assert all(cover_at(face, 17) == 255 and cover_at(face, 168) == 0 for face in faces[4:24])


def test_a_thing_on_the_first_frame_is_not_taken_for_the_face(portrait):
    pictures = [with_box(portrait, (40, 90, 170))] * 5 + [portrait] * 5
    faces = watch(Frame.of(rgb, index / 10) for index, rgb in enumerate(pictures))
    assert cover_at(faces[0], 14) == 255
    assert faces[-1].occlusion is None


def test_real_hands_are_not_painted(data):
    clip = occluders.labelled_clip("hand_over_face_cry_laugh.mp4")
    assert painted_share(pair for index, pair in enumerate(clip) if 50 <= index <= 105) < 0.05


@pytest.mark.parametrize("thing", ["hand", "white mug", "microphone"])
def test_composites_are_not_painted(data, thing):
    assert painted_share(occluders.covered_clip(GOATEE, occluders.THINGS[thing], limit=32)) < 0.05


def test_a_hand_on_a_still_and_on_a_first_frame(data):
    *_, frame = rgb_frames("hand_over_face_cry_laugh.mp4", 121)
    for picture in (frame, frame.planes[0]):
        (face,) = watch([picture])
        assert cover_at(face, 205) == 255  # the cheek under the fingers
        assert cover_at(face, 425) == 0


@pytest.mark.parametrize("clip", [GOATEE, "mouth_wide_open.mp4", "expressions_glasses_webcam.mp4"])
def test_expressions_make_no_holes_and_seldom_wake_the_hand_networks(data, searches, clip):
    faces = watch(rgb_frames(clip, 150))
    assert all(face.occlusion is None for face in faces)
    assert len(searches) <= 3 + 1  # the first frame's, and one more


@pytest.mark.parametrize("light", ["hard shadow", "blue side lamp"])
def test_light_and_shade_make_no_holes(data, light):
    assert all(face.occlusion is None for face in watch(occluders.relit_clip(GOATEE, light, 35)))
