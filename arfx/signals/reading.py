"""What the network reads from one face, with the tracked lids' known faults taken out."""

import math
from typing import NamedTuple

from arfx.geometry import Floats
from arfx.scene import Face
from arfx.signals.channels import BLINKS, run
from arfx.signals.network import LEVELS, SCORES, bundled_network

# Between these turns the far eye, which the nose begins to hide, comes to copy the near one.
_FAR_EYE_DOUBTFUL, _FAR_EYE_HIDDEN = math.radians(15), math.radians(25)
# The two eyes' openings, as difference over sum. Downcast and blinking eyes are tracked up to the
# first apart, and a wink reaches the second.
_ALIKE, _WINKING = 0.33, 0.55
_LIDS = [run(name).start for name in ("eyeBlink", "eyeSquint", "eyeWide")]


class Reading(NamedTuple):
    scores: Floats
    levels: Floats
    turned: float


def read_face(face: Face) -> Reading:
    outputs, turned = bundled_network()(face.landmarks), turn(face)
    levels = outputs[LEVELS]
    _lean_on_near_eye(levels, turned)
    _even_lids(levels)
    return Reading(outputs[SCORES], levels, turned)


def turn(face: Face) -> float:
    """How far the head is turned from the camera, in radians; positive to the person's left."""
    (ax, _, _, x), (ay, _, _, y), (az, _, _, z), _ = face.pose.tolist()
    along = (ax * x + ay * y + az * z) / (math.hypot(x, y, z) or 1)
    return math.asin(max(-1, min(along, 1)))


def _lean_on_near_eye(levels: Floats, turned: float) -> None:
    if share := _ramp(abs(turned), _FAR_EYE_DOUBTFUL, _FAR_EYE_HIDDEN):
        for left in _LIDS:
            far, near = (left, left + 1) if turned > 0 else (left + 1, left)
            levels[far] += share * (levels[near] - levels[far])


def _even_lids(levels: Floats) -> None:
    """Calibration is steep for narrow eyes, and would make a wink of a small difference."""
    left, right = levels[BLINKS].tolist()
    mean, apart = (left + right) / 2, (left - right) / 2
    apart *= _ramp(abs(apart) / (1 - mean + 1e-6), _ALIKE, _WINKING)
    levels[BLINKS] = mean + apart, mean - apart


def _ramp(value: float, low: float, high: float) -> float:
    return min(max((value - low) / (high - low), 0), 1)
