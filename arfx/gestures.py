"""What a hand's 21 landmarks say: its gesture, and where to hang a prop on it."""

import math
from typing import Literal, NamedTuple

import numpy as np

from arfx.geometry import Floats
from arfx.scene import Hand

OPEN_PALM = "open_palm"
FIST = "fist"
THUMBS_UP = "thumbs_up"
VICTORY = "victory"
POINTING = "pointing"
PINCH = "pinch"
GESTURES = (OPEN_PALM, FIST, THUMBS_UP, VICTORY, POINTING, PINCH)

WRIST = 0
KNUCKLES = [5, 9, 13, 17]
# Each runs from its base to its tip, thumb first.
FINGERS = [list(range(base, base + 4)) for base in (1, 5, 9, 13, 17)]

AnchorName = Literal["wrist", "palm", "thumb_tip", "index_tip", "pinch", "ring"]
# The landmarks whose middle is the anchor, then the two that its axis runs from and to.
_ANCHORS: dict[AnchorName, tuple[list[int], int, int]] = {
    "wrist": ([WRIST], WRIST, 9),
    "palm": ([WRIST, WRIST, *KNUCKLES], WRIST, 9),
    "thumb_tip": ([4], 3, 4),
    "index_tip": ([8], 7, 8),
    "pinch": ([4, 8], WRIST, 5),
    "ring": ([13, 14], 13, 14),
}


class Anchor(NamedTuple):
    x: float  # pixels
    y: float
    size: float  # the palm's length in pixels, about 9 cm
    angle: float  # radians clockwise from straight up, of the finger or hand there


def anchor(hand: Hand, name: AnchorName = "palm") -> Anchor:
    """A place on a hand for a prop."""
    around, start, end = _ANCHORS[name]
    x, y = hand.landmarks[around, :2].mean(axis=0)
    across, down = hand.landmarks[end, :2] - hand.landmarks[start, :2]
    return Anchor(float(x), float(y), palm_length(hand.landmarks), math.atan2(across, -down))


def palm_length(landmarks: Floats) -> float:
    """From wrist to knuckles in pixels, as if the palm faced the camera."""
    length = _length(landmarks[KNUCKLES] - landmarks[WRIST]).mean()
    # A wrist outside the picture is guessed too near, so the width and fingers have a say too.
    width = _length(landmarks[5] - landmarks[17])
    finger = _length(np.diff(landmarks[FINGERS[1:3]], axis=1)).sum(axis=1).max()
    return float(max(length, 1.35 * width, 0.95 * finger, 1e-6))


def gesture_signals(hand: Hand) -> dict[str, float]:
    """How well a hand shows each gesture, from 0 to 1. Above 0.5 it shows it."""
    landmarks = hand.landmarks
    palm = palm_length(landmarks)
    # A straight finger's tip is nearly twice as far from the wrist as its knuckle is.
    reach = _length(landmarks[8::4] - landmarks[WRIST]) / (
        _length(landmarks[KNUCKLES] - landmarks[WRIST]) + 1e-6
    )
    straight, curled = _ramp(reach, 1.35, 1.7), _ramp(reach, 1.5, 1.1)
    thumb = landmarks[4] - landmarks[2]
    thumb_clear = _ramp(_length(landmarks[4] - landmarks[[6, 7, 10, 11]]).min() / palm, 0.35, 0.6)
    thumb_upright = _ramp(-thumb[1] / (_length(thumb[:2]) + 1e-6), 0.55, 0.8)
    thumb_on_top = _ramp((landmarks[5:, 1].min() - landmarks[4, 1]) / palm, 0.05, 0.3)
    gap = _length(landmarks[4] - landmarks[8]) / palm
    parted = _ramp(_length(landmarks[8] - landmarks[12]) / palm, 0.2, 0.4)
    others_clear = _ramp(_length(landmarks[4] - landmarks[16]) / palm - gap, 0.1, 0.3)
    # The back of a flat hand is typing, or resting on a cheek.
    normal = np.cross(*(landmarks[[17, 5]] - landmarks[WRIST])) * (-1 if hand.side == "left" else 1)
    palm_shown = _ramp(normal[2] / (_length(normal) + 1e-6), 0.0, 0.4)
    parts = {
        OPEN_PALM: [*straight, _ramp(gap, 0.5, 0.8), palm_shown],
        FIST: [*curled, 1 - thumb_clear],
        THUMBS_UP: [
            _ramp(reach[0], 1.85, 1.45),
            *curled[1:],
            thumb_clear,
            thumb_upright,
            thumb_on_top,
        ],
        VICTORY: [*straight[:2], *curled[2:], parted],
        POINTING: [_ramp(reach[0], 1.45, 1.85), *curled[1:], _ramp(gap, 0.4, 0.7)],
        # A fist brings the same two tips together against the palm, and a grip brings all five.
        PINCH: [_ramp(gap, 0.45, 0.15), _ramp(reach[0], 1.0, 1.25), others_clear],
    }
    return {name: float(min(values)) for name, values in parts.items()}


def recognise(hand: Hand) -> str | None:
    """The gesture shown, if any. The one that the hand already has needs less evidence."""
    signals = gesture_signals(hand)
    best = max(signals, key=signals.__getitem__)
    if signals[best] > 0.5:
        return best
    return hand.gesture if hand.gesture and signals[hand.gesture] > 0.2 else None


def _length(vectors: Floats) -> Floats:
    lengths: Floats = np.sqrt(np.square(vectors).sum(axis=-1))
    return lengths


def _ramp(value: Floats, zero: float, one: float) -> Floats:
    return np.minimum(np.maximum((value - zero) / (one - zero), 0), 1)
