"""How good one frame is, in parts that can be explained."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import cv2
import numpy as np

from arfx.geometry import Pixels
from arfx.gestures import OPEN_PALM, THUMBS_UP, VICTORY
from arfx.media.frame import Frame
from arfx.scene import Face, Hand, Scene
from arfx.tracking.region import crop
from arfx.tracking.sighting import face_region

# The other gestures happen by chance while people talk.
_MEANT = {THUMBS_UP: 1.0, VICTORY: 1.0, OPEN_PALM: 0.6}
_MOUTH = [13, 14, 61, 291]  # between the lips, then the corners
_SIDE = 192
_FACE = np.s_[48:152, 52:140]  # brows to chin, in a crop of that side


class Parts(NamedTuple):
    """Each runs from 0 to 1. The first three make a moment; the rest can only lessen it."""

    smile: float = 0.0
    laughter: float = 0.0
    gesture: float = 0.0
    eyes_open: float = 0.0
    facing: float = 0.0
    people: float = 0.0
    sharpness: float = 0.0
    exposure: float = 0.0

    @property
    def score(self) -> float:
        joy = 0.75 * self.smile + 0.25 * self.laughter
        interest = 1 - (1 - joy) * (1 - 0.45 * self.gesture)
        costs = (
            (self.eyes_open, 0.25),  # a hard laugh shuts the eyes
            (self.facing, 0.4),
            (self.people, 0.15),
            (self.sharpness, 0.5),
            (self.exposure, 0.6),
        )
        return interest * math.prod(1 - most * (1 - part) for part, most in costs)


def judge(frame: Frame, scene: Scene) -> Parts:
    """Faces count by their size. With no face, everything is 0."""
    if not scene.faces:
        return Parts()
    sizes = np.array([face_region(face.landmarks).size for face in scene.faces])
    shares = sizes / sizes.max()
    each = np.array([_judge_face(frame, face, scene.hands) for face in scene.faces])
    # One person's laugh is a moment even if the others only look on.
    joy = (each[:, :2] * shares[:, None]).max(axis=0)
    mean = Parts(*np.average(each, axis=0, weights=shares).tolist())
    return mean._replace(
        smile=float(0.7 * joy[0] + 0.3 * mean.smile),
        laughter=float(0.7 * joy[1] + 0.3 * mean.laughter),
        gesture=max((_MEANT.get(hand.gesture or "", 0.0) for hand in scene.hands), default=0.0),
        people=_ramp(shares.sum(), 1, 2.5),
    )


def head_picture(frame: Frame, face: Face) -> Pixels:
    return crop(frame, face_region(face.landmarks), _SIDE)


def _judge_face(frame: Frame, face: Face, hands: Iterable[Hand]) -> Parts:
    mouth_open, left, right, smile = face.signals
    smile *= _trust_in_smile(face, hands)
    forward, place = face.pose[:3, 2], face.pose[:3, 3]
    turned = math.acos(np.clip(-forward @ place / np.linalg.norm(place), -1, 1))
    picture = head_picture(frame, face)[_FACE]
    return Parts(
        smile=smile,
        laughter=_ramp(smile, 0.4, 0.8) * _ramp(mouth_open, 0.1, 0.5),
        eyes_open=min(left, right),
        facing=_ramp(math.degrees(turned), 55, 15),
        sharpness=_sharpness(picture),
        exposure=_exposure(picture),
    )


def _trust_in_smile(face: Face, hands: Iterable[Hand]) -> float:
    """A shout bares the teeth as a laugh does, and under a hand the mouth's shape is a guess."""
    upper, lower, right, left = face.landmarks[_MOUTH]
    width, middle = math.dist(left, right), ((upper + lower) / 2)[:2].tolist()
    for hand in hands:
        outline = cv2.convexHull(hand.landmarks[:, :2].astype(np.float32))
        if cv2.pointPolygonTest(outline, middle, True) > -width / 2:
            return 0.0
    return 1 - 0.5 * _ramp(math.dist(upper, lower) / width, 0.4, 0.6)


def _sharpness(picture: Pixels) -> float:
    """Fine detail over coarse. A ratio, so that neither light nor skin tone moves it."""
    gray = cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY).astype(np.float32)
    fine, middle, coarse = (cv2.GaussianBlur(gray, (0, 0), sigma) for sigma in (0.8, 1.6, 3.2))
    return _ramp(cv2.norm(fine, middle) / (cv2.norm(middle, coarse) + 1e-3), 0.35, 0.7)


def _exposure(picture: Pixels) -> float:
    """Only lost detail counts. Judging by brightness would mark dark skin down."""
    lost = (picture.max(axis=2) < 20) | (picture.min(axis=2) > 245)
    return _ramp(float(lost.mean()), 0.6, 0.1)


def _ramp(value: float, zero: float, one: float) -> float:
    return min(max(float(value - zero) / (one - zero), 0.0), 1.0)
