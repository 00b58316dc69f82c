"""Learns where each of a person's channels rests and how far it goes."""

import math
from typing import NamedTuple, Self

import numpy as np

from arfx.geometry import Floats
from arfx.scene import Face
from arfx.signals.names import INDEX, stem
from arfx.signals.network import (
    HIGHEST_BROW,
    LEVEL_NAMES,
    LEVELS,
    LIP_GAP,
    WIDEST_EYE,
    WIDEST_MOUTH,
    bundled_network,
)
from arfx.signals.profile import Profile, Range


class _Channel(NamedTuple):
    """In the network's levels."""

    rest: float  # until the person is known; wide, as it must suit every face in a still
    limit: float  # anything past this is an expression, however long it is held
    slack: float  # how far past the person's mean the channel still reads 0
    span: float  # the least distance from rest to a full expression


def _length(whole: float, rest: float, limit: float, slack: float, span: float) -> _Channel:
    """From centimetres. A negative `whole` is for a level that counts down from it."""
    start = float(whole < 0)
    return _Channel(
        start + rest / whole, start + limit / whole, *np.divide((slack, span), abs(whole))
    )


_USUAL = _Channel(rest=0.1, limit=0.25, slack=0.03, span=0.55)
_LOOK = _Channel(rest=0.04, limit=0.04, slack=0.04, span=0.96)  # where one looks is never a bias
_CHANNELS = {
    "eyeBlink": _length(-WIDEST_EYE, rest=0.58, limit=0.42, slack=0.14, span=0.15),
    "eyeWide": _length(WIDEST_EYE, rest=1.25, limit=1.35, slack=0.1, span=0.22),
    "browInnerUp": _length(HIGHEST_BROW, rest=2.5, limit=2.8, slack=0.1, span=0.55),
    "browOuterUp": _length(HIGHEST_BROW, rest=3.05, limit=3.3, slack=0.1, span=0.55),
    "browDown": _length(-HIGHEST_BROW, rest=1.55, limit=1.3, slack=0.1, span=0.35),
    "lipGap": _length(WIDEST_MOUTH, rest=0.15, limit=0.3, slack=0.08, span=2.8),
    "eyeSquint": _Channel(rest=0.5, limit=0.6, slack=0.08, span=0.35),
    "cheekSquint": _Channel(rest=0.25, limit=0.25, slack=0.08, span=0.5),
    "jawOpen": _Channel(rest=0.04, limit=0.12, slack=0.01, span=0.55),
    "mouthPucker": _Channel(rest=0.2, limit=0.4, slack=0.06, span=0.5),
    # Its limit is its default, so a smile never reads less for being held.
    "mouthSmile": _Channel(rest=0.12, limit=0.12, slack=0.06, span=0.6),
    **{f"eyeLook{way}": _LOOK for way in ("Up", "Down", "In", "Out")},
}
_REST, _LIMIT, _SLACK, _SPAN = np.array(
    [_CHANNELS.get(stem(name), _USUAL) for name in LEVEL_NAMES], np.float32
).T.copy()

BLINKS = slice(INDEX["eyeBlinkLeft"], INDEX["eyeBlinkRight"] + 1)
SMILES = slice(INDEX["mouthSmileLeft"], INDEX["mouthSmileRight"] + 1)
_IS_LOOK = np.char.startswith(LEVEL_NAMES, "eyeLook")
_IS_UPPER_FACE = np.char.startswith(LEVEL_NAMES, "eye") | np.char.startswith(LEVEL_NAMES, "brow")

# Full is where the person's strongest expression comes to, within bounds. Shut lids meet, so
# their bounds do not move with the resting level.
_REACH = 0.9
_LEAST_FULL, _MOST_FULL = np.zeros_like(_REST), np.ones_like(_REST)
_LEAST_FULL[BLINKS], _MOST_FULL[BLINKS] = 1 - 0.28 / WIDEST_EYE, 1 - 0.22 / WIDEST_EYE

DEFAULTS_WORTH = 0.4  # seconds of the person's own resting face
FACING = math.radians(25)  # further turned than this, a face teaches nothing
SMILING = 0.3  # a smile narrows the eyes and moves the rest of the mouth


class Ranges(NamedTuple):
    """The level at which each channel reads 0, and that at which it reads 1."""

    rest: Floats
    full: Floats

    @classmethod
    def of(cls, profile: Profile) -> Self:
        rest, full = np.array(Calibrator().ranges())
        for name, levels in profile.channels.items():
            index = LEVEL_NAMES.index(name)
            rest[index], full[index] = levels.rest, levels.full
        return cls(rest, full)

    def apply(self, levels: Floats) -> Floats:
        values = levels - self.rest
        values /= self.full - self.rest
        return np.minimum(np.maximum(values, 0, out=values), 1, out=values)


def turn(face: Face) -> float:
    """How far the head is turned from the camera, in radians; positive to the person's left."""
    (ax, _, _, x), (ay, _, _, y), (az, _, _, z), _ = face.pose.tolist()
    along = (ax * x + ay * y + az * z) / (math.hypot(x, y, z) or 1)
    return math.asin(max(-1, min(along, 1)))


class Calibrator:
    """Takes one person's faces, any number in any order, in constant memory.

    `relaxed` says that the person was asked to rest, so more may be taken for their resting face.
    """

    def __init__(self, *, relaxed: bool = False) -> None:
        self.rested = 0.0  # seconds seen with open eyes and a resting mouth
        self._limit = _LIMIT + relaxed * ~_IS_LOOK * _SPAN / 3
        worth = DEFAULTS_WORTH / (10 if relaxed else 1)
        self._seconds = np.full_like(_REST, worth)
        self._total = _REST * worth
        self._peak = np.zeros_like(_REST)

    def add(self, face: Face, seconds: float = 1 / 30) -> None:
        self.learn(bundled_network()(face.landmarks)[LEVELS], turn(face), seconds)

    def learn(self, levels: Floats, turned: float, seconds: float) -> None:
        if not abs(turned) < FACING or math.isnan(levels[0]):
            return
        np.maximum(self._peak, levels, out=self._peak)
        resting = levels < self._limit
        if not all(resting[BLINKS].tolist()) or max(levels[SMILES].tolist()) > SMILING:
            return
        if resting[LIP_GAP]:
            self.rested += seconds
        else:
            resting &= _IS_UPPER_FACE
        weights = resting * np.float32(seconds)
        self._seconds += weights
        self._total += weights * (levels + _SLACK)

    def ranges(self) -> Ranges:
        rest = np.minimum(self._total / self._seconds, self._limit)
        full = np.maximum(rest + _SPAN, rest + _REACH * (self._peak - rest))
        return Ranges(rest, np.minimum(np.maximum(full, _LEAST_FULL), _MOST_FULL))

    def result(self) -> Profile:
        levels = zip(
            LEVEL_NAMES, *np.round(np.array(self.ranges(), float), 4).tolist(), strict=True
        )
        return Profile(channels={name: Range(rest, full) for name, rest, full in levels})
