"""What calibration assumes about each channel before it knows the person."""

from typing import NamedTuple

import numpy as np

from arfx.signals.names import INDEX, stem
from arfx.signals.network import (
    HIGHEST_BROW,
    LEVEL_NAMES,
    LIP_GAP,
    WIDEST_EYE,
    WIDEST_GAP,
    WIDEST_MOUTH,
)


class _Channel(NamedTuple):
    """In the network's levels."""

    rest: float  # the default; generous, as it must suit every face in a still
    limit: float  # anything past this is an expression, however long it is held
    slack: float  # how far past the person's mean the channel still reads 0
    span: float  # the least distance from rest to a full expression


def _length(whole: float, rest: float, limit: float, slack: float, span: float) -> _Channel:
    """From centimetres. A negative `whole` is for a level that counts down from it."""
    start, size = float(whole < 0), abs(whole)
    return _Channel(start + rest / whole, start + limit / whole, slack / size, span / size)


_USUAL = _Channel(rest=0.1, limit=0.25, slack=0.03, span=0.55)
_CHANNELS = {
    "eyeBlink": _length(-WIDEST_EYE, rest=0.58, limit=0.42, slack=0.14, span=0.15),
    "eyeWide": _length(WIDEST_EYE, rest=1.25, limit=1.35, slack=0.1, span=0.25),
    "browInnerUp": _length(HIGHEST_BROW, rest=2.5, limit=2.8, slack=0.1, span=0.55),
    "browOuterUp": _length(HIGHEST_BROW, rest=3.05, limit=3.3, slack=0.1, span=0.55),
    "browDown": _length(-HIGHEST_BROW, rest=1.55, limit=1.3, slack=0.1, span=0.35),
    "lipGap": _length(WIDEST_GAP, rest=0.15, limit=0.3, slack=0.08, span=2.8),
    "mouthPucker": _length(-WIDEST_MOUTH, rest=4.6, limit=4.2, slack=0.22, span=0.9),
    "eyeSquint": _Channel(rest=0.5, limit=0.6, slack=0.08, span=0.35),
    "cheekSquint": _Channel(rest=0.25, limit=0.25, slack=0.08, span=0.5),
    "jawOpen": _Channel(rest=0.04, limit=0.12, slack=0.01, span=0.72),
    "jaw": _Channel(rest=0.2, limit=0.3, slack=0.15, span=0.55),  # to the left and right
    # Its limit is its default, so a smile never reads less for being held.
    "mouthSmile": _Channel(rest=0.12, limit=0.12, slack=0.06, span=0.6),
    # The tracked iris moves less than the real one, up and down most of all.
    **dict.fromkeys(("eyeLookIn", "eyeLookOut"), _Channel(0.04, 0.04, 0.04, span=0.6)),
    "eyeLookDown": _Channel(0.04, 0.04, 0.04, span=0.5),
    "eyeLookUp": _Channel(0.1, 0.1, 0.1, span=0.45),  # the mean face looks a little down
}
REST, LIMIT, SLACK, SPAN = np.array(
    [_CHANNELS.get(stem(name), _USUAL) for name in LEVEL_NAMES], np.float32
).T.copy()


def run(first: str, last: str | None = None) -> slice:
    """The channels from `first`'s left to `last`'s right; one pair by default."""
    return slice(INDEX[f"{first}Left"], INDEX[f"{last or first}Right"] + 1)


BLINKS, SMILES = run("eyeBlink"), run("mouthSmile")
LOOKS, UPPER_FACE = run("eyeLookDown", "eyeLookUp"), run("browDown", "eyeWide")

# After a spell of looking down, ordinary eyes must not read as wide.
LEAST_REST = np.zeros_like(REST)
LEAST_REST[run("eyeWide")] = 0.95 / WIDEST_EYE

# Shut lids meet, so what counts as shut does not move with the resting level.
LEAST_FULL, MOST_FULL = np.zeros_like(REST), np.ones_like(REST)
LEAST_FULL[BLINKS], MOST_FULL[BLINKS] = 1 - 0.28 / WIDEST_EYE, 1 - 0.22 / WIDEST_EYE

# How far past the least span a person's strongest expression can move the full level. The bound
# keeps one mistracked frame from deadening a channel. Gaze is an angle, and keeps its scale.
MOST_SPAN = 1.4 * SPAN
MOST_SPAN[LOOKS] = SPAN[LOOKS]

# Someone who was asked to relax is believed further, but not about where they look.
RELAXED_LIMIT = LIMIT + SPAN / 3
RELAXED_LIMIT[LOOKS] = LIMIT[LOOKS]
RELAXED_LIMIT[LIP_GAP] = 0.45 / WIDEST_GAP
SMILE_AT_REST = 0.65  # the most that a wide or upturned mouth may read with no smile
RELAXED_LIMIT[SMILES] = SMILE_AT_REST
