"""Landmarks from the training clips, as our tracker and as MediaPipe see them."""

from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from arfx.geometry import Floats, Pixels
from arfx.media.frame import Frame
from arfx.resources import ASSETS
from arfx.tracking.region import Region, crop, direction
from arfx.tracking.tracker import Tracker
from benchmarks.common import DATA, read_rgb, rgb_frames
from benchmarks.peer import Peer
from tools.signal_network.teacher import POINTS

# benchmarks/signals.py measures on the people in the other clips. The number is how many altered
# pictures to take of each face; clips with more expressions give more.
TRAINING_CLIPS = {
    "video/expressions_glasses_webcam.mp4": 1200,
    "video/glasses_near_profile_desk.mp4": 400,
    "video/hand_over_face_cry_laugh.mp4": 800,
    "video/scene_cuts_stage_audience.mp4": 800,
    "video/talking_dark_skin_goatee.mpg": 800,
    "video/thumb_up_over_face_720p.mp4": 400,
    "video/two_people_head_roll.gif": 300,
    "odd/face_bt601_webcam.mov": 200,
}
PORTRAIT_PICTURES = 200
SIDE = 256


def tracked(clip: Path, faces: int = 1) -> Iterator[tuple[Frame, Floats]]:
    with Tracker(faces) as tracker:
        for frame in rgb_frames(clip):
            for face in tracker.track(frame).faces:
                yield frame, face.landmarks


def paired_landmarks(seed: int) -> list[Floats]:
    """For each source, (N, 2, 146, 2): our points and MediaPipe's in the same altered pictures."""
    rng = np.random.default_rng(seed)
    tracker, peer = Tracker(1), Peer()
    portrait = Frame.of(read_rgb(ASSETS / "portrait.jpg"))
    sources = [(tracked(DATA / clip, faces=2), count) for clip, count in TRAINING_CLIPS.items()]
    sources += [(iter([(portrait, tracker.track(portrait).faces[0].landmarks)]), PORTRAIT_PICTURES)]
    pairs, clock = [], 0.0
    for source, count in sources:
        crops = [_face_crop(frame, landmarks) for frame, landmarks in source]
        found = []
        for index in rng.integers(len(crops), size=count):
            picture = _altered(crops[index], rng)
            clock += 60  # long enough to switch off MediaPipe's smoothing
            ours, theirs = tracker.track(picture).faces, peer.faces(Frame.of(picture, clock))
            if ours and theirs:
                found.append([ours[0].landmarks[POINTS, :2], theirs[0][0][POINTS, :2]])
        pairs.append(np.array(found))
    return pairs


def _face_crop(frame: Frame, landmarks: Floats) -> Pixels:
    region = Region.around(landmarks, direction(landmarks[33], landmarks[263]))
    return crop(frame, region.grown(1.7), SIDE)


def _altered(picture: Pixels, rng: np.random.Generator) -> Pixels:
    """Another person before another camera, as far as a warp, a blur and a tone curve can."""
    grid = np.indices((SIDE, SIDE), np.float32)[::-1].transpose(1, 2, 0)
    for knots, pixels in ((3, 5.0), (7, 2.5), (16, 0.8)):
        shifts = rng.normal(0, pixels, (knots, knots, 2)).astype(np.float32)
        grid = grid + cv2.resize(shifts, (SIDE, SIDE), interpolation=cv2.INTER_CUBIC)
    picture = cv2.remap(
        picture, grid[..., 0], grid[..., 1], cv2.INTER_LINEAR, None, cv2.BORDER_REFLECT
    )
    picture = cv2.GaussianBlur(picture, (0, 0), 0.1 + rng.exponential(0.5))
    tones = (255 * np.linspace(0, 1, 256) ** rng.lognormal(0, 0.3)).astype(np.uint8)
    return cv2.LUT(picture[:, :: rng.choice([1, -1])], tones)
