"""Finding and following two hands, and turning their gestures into events."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from arfx.geometry import Floats
from arfx.gestures import WRIST, palm_length, recognise
from arfx.media.frame import Frame
from arfx.models import store
from arfx.models.network import Network
from arfx.scene import Event, Hand
from arfx.tracking.detector import palm_detector
from arfx.tracking.follower import Follower, Track
from arfx.tracking.region import Region, crop, direction

MAX_HANDS = 2
# A gesture starts once it has been held this long, and ends once it has been gone this long.
HOLD_SECONDS = 0.25
# In palm lengths a second. A hand on its way somewhere passes through shapes it doesn't mean.
_RESTING_SPEED = 5.0
# The wrist and the joints that move least as fingers curl.
_STEADY_JOINTS = [0, 1, 2, 3, 5, 6, 9, 10, 13, 14, 17, 18]
_MISSED_SECONDS = 0.13
_FOLLOW_CONFIDENCE = 0.5
# The networks see a faint hand in many a face and ear, so a newcomer must be surer.
_ADMIT_CONFIDENCE = 0.75


class _Sighting(NamedTuple):
    landmarks: Floats
    region: Region
    confidence: float
    rightness: float  # the chance that it is a right hand


@dataclass
class _History:
    """What one hand has done so far."""

    hand: Hand
    rightness: float
    candidate: str | None = None
    held: float = 0.0  # seconds that `candidate` has been shown at rest
    missing: float = 0.0  # seconds since the hand's gesture was last shown


class HandTracker:
    """Each frame, call `follow`, then `search` if there is cause, then `report`."""

    def __init__(self) -> None:
        self._detector = palm_detector()
        self._network = Network(store.load(store.HAND))
        self._follower = Follower(self._measure, MAX_HANDS)
        self._histories: dict[int, _History] = {}
        self._least = _FOLLOW_CONFIDENCE

    def reset(self) -> None:
        self._follower.reset()
        self._histories = {}

    @property
    def recent(self) -> list[Floats]:
        """The landmarks of the hands in view, and of any that the network has just missed."""
        return [track.sighting.landmarks for track in self._follower.tracks + self._missed()]

    def _missed(self) -> list[Track[_Sighting]]:
        return [track for track in self._follower.lost if track.unseen < _MISSED_SECONDS]

    def follow(self, frame: Frame, elapsed: float) -> None:
        self._follower.follow(frame, elapsed)
        self._admit(frame, [track.sighting.region for track in self._missed()])

    def keep_near(self, places: list[Region]) -> None:
        """Stop following hands that are further from every place than that place is wide."""
        self._follower.tracks = [
            track
            for track in self._follower.tracks
            if any(
                np.hypot(*(track.sighting.landmarks[:, :2] - place[:2]).T).min() < place.size
                for place in places
            )
        ]

    def search(self, frame: Frame, view: Region) -> None:
        """Look for more hands in part of the frame."""
        if self._follower.full:
            return
        picture = crop(frame, view, self._detector.side, black=True)
        regions = []
        for palm in self._detector.detect(picture, view, min_score=0.4)[: MAX_HANDS + 1]:
            wrist, _, knuckle = palm.keypoints[:3]
            region = palm.box._replace(angle=_upright(wrist, knuckle)).grown(2.6, down=-0.5)
            if self._follower.holds(region) or self._is_followed(palm.box):
                continue
            # The palm gives only a rough region. The landmarks found in it give a better one.
            if first := self._measure(frame, region, 0.3):
                regions.append(first.region)
        self._admit(frame, regions)

    def _admit(self, frame: Frame, regions: list[Region]) -> None:
        self._least = _ADMIT_CONFIDENCE
        self._follower.admit(frame, regions)
        self._least = _FOLLOW_CONFIDENCE

    def report(self, elapsed: float | None) -> tuple[tuple[Hand, ...], tuple[Event, ...]]:
        """The hands, and the gestures that start now. A still (None) needs no holding."""
        hands, events = [], []
        for track in self._follower.tracks:
            seen = track.sighting
            new = _History(Hand(track.id, seen.landmarks, "right"), seen.rightness)
            history = self._histories.setdefault(track.id, new)
            before = history.hand.gesture
            hand = _advance(history, seen, elapsed)
            hands.append(hand)
            if hand.gesture and hand.gesture != before:
                events.append(Event(hand.gesture, hand.id, hand.side))
        # A hand missed for a frame or two keeps its gesture, and so does not announce it again.
        recent = self._follower.tracks + [t for t in self._follower.lost if t.unseen < 0.5]
        self._histories = {t.id: self._histories[t.id] for t in recent if t.id in self._histories}
        return tuple(hands), tuple(events)

    def _is_followed(self, palm: Region) -> bool:
        return any(
            math.dist(points[[0, 5, 9, 17], :2].mean(axis=0), palm[:2]) < 0.4 * palm.size
            for points in (track.sighting.landmarks for track in self._follower.tracks)
        )

    def _measure(
        self, frame: Frame, region: Region, least: float | None = None
    ) -> _Sighting | None:
        side = self._network.width
        points, confidence, rightness, _ = self._network(crop(frame, region, side))
        if confidence[0] < (least or self._least):
            return None
        # The network gives depth at 0.4 of the scale of x and y.
        landmarks = region.place(points.reshape(21, 3) / (1, 1, 0.4), side)
        angle = _upright(landmarks[WRIST], (landmarks[5] + 2 * landmarks[9] + landmarks[13]) / 4)
        following = Region.around(landmarks[_STEADY_JOINTS], angle).grown(2, down=-0.1)
        return _Sighting(landmarks, following, float(confidence[0]), float(rightness[0]))


def _upright(wrist: Floats, knuckle: Floats) -> float:
    return direction(wrist, knuckle) + math.pi / 2


def _advance(history: _History, seen: _Sighting, elapsed: float | None) -> Hand:
    """Take in a sighting, and give the hand steadied, with its gesture debounced."""
    last, palm = history.hand, palm_length(seen.landmarks)
    moved = seen.landmarks - last.landmarks
    # Moves under 3% of the palm are mostly the network's noise; larger ones pass without lag.
    squares = (moved[:, :2] ** 2).sum(axis=1, keepdims=True) / (0.03 * palm) ** 2
    landmarks = last.landmarks + moved * (squares + 0.2) / (squares + 1)
    history.rightness += 0.1 * (seen.rightness - history.rightness)
    hand = Hand(last.id, landmarks, "right" if history.rightness > 0.5 else "left", last.gesture)

    gesture = shown = recognise(hand)
    if elapsed is not None:
        resting = math.hypot(*moved[:, :2].mean(axis=0)) <= _RESTING_SPEED * palm * elapsed
        history.held = history.held + elapsed if resting and shown == history.candidate else 0.0
        history.missing = 0.0 if shown == last.gesture else history.missing + elapsed
        history.candidate = shown
        if history.held < HOLD_SECONDS:
            gesture = last.gesture if history.missing < HOLD_SECONDS else None
    history.hand = replace(hand, gesture=gesture)
    return history.hand
