"""Finding and following two hands, and turning their gestures into events."""

import math
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import NamedTuple

import numpy as np

from arfx.geometry import Floats, Pixels
from arfx.gestures import FIST, OPEN_PALM, PINCH, WRIST, palm_length, recognise
from arfx.media.frame import Frame
from arfx.models import store
from arfx.models.network import Network
from arfx.scene import Event, Face, Hand
from arfx.tracking.chart import colors_at
from arfx.tracking.detector import Detection, palm_detector
from arfx.tracking.follower import Follower, Track
from arfx.tracking.region import Region, crop, direction

MAX_HANDS = 2
_LEAST_PALM = 0.45  # of the detector's score
# A gesture starts once it has been held this long, and ends once it has been gone this long.
HOLD_SECONDS = 0.25
# In palm lengths a second. A hand on its way somewhere passes through shapes it doesn't mean.
_RESTING_SPEED = 5.0
# Hands on a desk or a lap take these shapes by chance, so they count only above the chest.
_RESTING_SHAPES = (FIST, OPEN_PALM, PINCH)
# The wrist and the joints that move least as fingers curl.
_STEADY_JOINTS = [0, 1, 2, 3, 5, 6, 9, 10, 13, 14, 17, 18]
_MISSED_SECONDS = 0.07
_LIKELY, _SURE = 0.75, 0.9  # confidences
_ODDS_TO_CONFIRM = 15


class _Sighting(NamedTuple):
    landmarks: Floats
    region: Region
    confidence: float
    rightness: float  # the chance that it is a right hand
    colors: Pixels  # under the landmarks


@dataclass
class _History:
    """What one hand has done so far."""

    hand: Hand
    rightness: float
    candidate: str | None = None
    held: float = 0.0  # seconds that `candidate` has been shown at rest
    missing: float = 0.0  # seconds since the hand's gesture was last shown


class HandTracker:
    """Each frame, call `follow`, then `search` or `patrol` as needed, then `report`."""

    def __init__(self) -> None:
        self._detector = palm_detector()
        self._network = Network(store.load(store.HAND))
        self._follower = Follower(self._measure, MAX_HANDS)
        self.reset()

    def reset(self) -> None:
        self._follower.reset()
        self._histories: dict[int, _History] = {}
        self._missed: list[Track[_Sighting]] = []
        self._round: Iterator[list[Detection] | None] | None = None
        self._found: list[Detection] | None = None
        self._tried: deque[list[Detection]] = deque(maxlen=4)  # on the last few rounds

    @property
    def recent(self) -> list[Floats]:
        """The landmarks of the hands in view, and of any that only the network has lost."""
        missed = [track for track in self._missed if track in self._follower.lost]
        return [track.sighting.landmarks for track in self._follower.tracks + missed]

    @property
    def in_doubt(self) -> bool:
        """Following can settle on part of a hand. Only a new search gets it out of that."""
        unsure = any(track.sighting.confidence < _SURE for track in self._follower.tracks)
        return unsure or bool(self._missed)

    def follow(self, frame: Frame, elapsed: float) -> None:
        follower = self._follower
        follower.follow(frame, elapsed)
        self._missed = [track for track in follower.lost if _is_still_there(frame, track)]
        for track in self._missed[-MAX_HANDS:]:
            if not follower.full and (seen := self._measure(frame, track.sighting.region, _LIKELY)):
                follower.add(seen)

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

    def search(self, frame: Frame, view: Region, *, on_face: bool = False) -> None:
        """Look now for more hands in part of the frame, and for better fits of doubtful ones."""
        if not self._follower.full or self.in_doubt:
            self._admit(frame, self._detector.find(frame, view, _LEAST_PALM), on_face=on_face)

    def patrol(self, frame: Frame, next_view: Callable[[], Region | None]) -> None:
        """One frame's share of a slow search. Each round looks where `next_view` says."""
        if self._found is not None:
            # Many a face or lamp looks like a palm on every round. It is ruled out only so often.
            tried = list(chain(*self._tried))
            fresh = [palm for palm in self._found if not any(_is_decoy(palm, old) for old in tried)]
            self._tried.append(fresh)
            self._admit(frame, fresh)
            self._round = self._found = None
        elif self._round is not None:
            self._found = next(self._round)
        elif (not self._follower.full or self.in_doubt) and (view := next_view()):
            self._round = self._detector.steps(frame, view, _LEAST_PALM)
            next(self._round)

    def _admit(self, frame: Frame, palms: list[Detection], *, on_face: bool = False) -> None:
        follower = self._follower
        for palm in palms[:MAX_HANDS]:
            rival = next((track for track in follower.tracks if _holds(track, palm.box)), None)
            if rival.sighting.confidence >= _SURE if rival else follower.full:
                continue
            # Against a face, the detector can take a fist's thumb for its fingers, or the reverse.
            lost = on_face and palm.score > 0.55 and not (rival and rival.sighting.confidence > 0.8)
            seen = self._confirm(frame, palm, (0, 1.2, -1.2) if lost else (0,))
            if seen and not rival:
                follower.add(seen)
            elif seen and rival and seen.confidence > rival.sighting.confidence:
                rival.sighting = seen

    def report(
        self, faces: Sequence[Face], elapsed: float | None
    ) -> tuple[tuple[Hand, ...], tuple[Event, ...]]:
        """The hands, and the gestures that start now. A still (None) needs no holding."""
        hands, events = [], []
        heads = [Region.around(face.landmarks) for face in faces] if self._follower.tracks else []
        chest = max((head.y + 1.5 * head.size for head in heads), default=math.inf)
        for track in self._follower.tracks:
            seen = track.sighting
            new = _History(Hand(track.id, seen.landmarks, "right"), seen.rightness)
            history = self._histories.setdefault(track.id, new)
            before = history.hand.gesture
            hand = _advance(history, seen, chest, elapsed)
            hands.append(hand)
            if hand.gesture and hand.gesture != before:
                events.append(Event(hand.gesture, hand.id, hand.side))
        # A hand missed for a frame or two keeps its gesture, and so does not announce it again.
        recent = self._follower.tracks + [t for t in self._follower.lost if t.unseen < 0.5]
        self._histories = {t.id: self._histories[t.id] for t in recent if t.id in self._histories}
        return tuple(hands), tuple(events)

    def _confirm(self, frame: Frame, palm: Detection, turns: tuple[float, ...]) -> _Sighting | None:
        wrist, _, knuckle = palm.keypoints[:3]
        # Each network sees a faint hand in many a face, so the less sure one is, the surer the
        # other must be.
        odds = _ODDS_TO_CONFIRM * (1 / palm.score - 1) ** 1.5
        least, best = max(odds / (1 + odds), _LIKELY), None
        for turn in turns:
            region = palm.box._replace(angle=_upright(wrist, knuckle) + turn).grown(2.6, down=-0.5)
            # The palm gives only a rough region. The landmarks found in it give a better one.
            first = self._measure(frame, region, 0.3)
            if seen := first and self._measure(frame, first.region, least):
                best, least = seen, seen.confidence
            if best and best.confidence >= _SURE:
                break
            least = max(least, _SURE)
        return best

    def _measure(self, frame: Frame, region: Region, least: float = 0.5) -> _Sighting | None:
        side = self._network.width
        points, confidence, rightness, _ = self._network(crop(frame, region, side))
        if confidence[0] < least:
            return None
        # The network gives depth at 0.4 of the scale of x and y.
        landmarks = region.place(points.reshape(21, 3) / (1, 1, 0.4), side)
        angle = _upright(landmarks[WRIST], (landmarks[5] + 2 * landmarks[9] + landmarks[13]) / 4)
        following = Region.around(landmarks[_STEADY_JOINTS], angle).grown(2, down=-0.1)
        colors = _colors_under(frame, landmarks)
        return _Sighting(landmarks, following, float(confidence[0]), float(rightness[0]), colors)


def _is_decoy(palm: Detection, other: Detection) -> bool:
    return palm.score < 0.7 and palm.box.distance(other.box) < 0.3


def _holds(track: Track[_Sighting], palm: Region) -> bool:
    middle = track.sighting.landmarks[[WRIST, 5, 9, 17], :2].mean(axis=0)
    return math.dist(middle, palm[:2]) < 0.45 * palm.size


def _colors_under(frame: Frame, landmarks: Floats) -> Pixels:
    return colors_at(frame, landmarks[None, :, :2].astype(np.float32)).astype(int)


def _is_still_there(frame: Frame, lost: Track[_Sighting]) -> bool:
    """The network can lose a hand that rests on a face. Its pixels say that it has not moved."""
    change = np.abs(_colors_under(frame, lost.sighting.landmarks) - lost.sighting.colors)
    return lost.unseen < _MISSED_SECONDS or int((change.max(axis=2) > 10).sum()) < 5


def _upright(wrist: Floats, knuckle: Floats) -> float:
    return direction(wrist, knuckle) + math.pi / 2


def _advance(history: _History, seen: _Sighting, chest: float, elapsed: float | None) -> Hand:
    """Take in a sighting, and give the hand steadied, with its gesture debounced."""
    last, palm = history.hand, palm_length(seen.landmarks)
    moved = seen.landmarks - last.landmarks
    # Moves under 3% of the palm are mostly the network's noise; larger ones pass without lag.
    squares = (moved[:, :2] ** 2).sum(axis=1, keepdims=True) / (0.03 * palm) ** 2
    landmarks = last.landmarks + moved * (squares + 0.2) / (squares + 1)
    history.rightness += 0.1 * (seen.rightness - history.rightness)
    hand = Hand(last.id, landmarks, "right" if history.rightness > 0.5 else "left", last.gesture)

    shown = recognise(hand)
    if shown in _RESTING_SHAPES and landmarks[9, 1] > chest:
        shown = None
    gesture = shown
    if elapsed is not None:
        resting = math.hypot(*moved[:, :2].mean(axis=0)) <= _RESTING_SPEED * palm * elapsed
        history.held = history.held + elapsed if resting and shown == history.candidate else 0.0
        history.missing = 0.0 if shown == last.gesture else history.missing + elapsed
        history.candidate = shown
        if history.held < HOLD_SECONDS:
            gesture = last.gesture if history.missing < HOLD_SECONDS else None
    history.hand = replace(hand, gesture=gesture)
    return history.hand
