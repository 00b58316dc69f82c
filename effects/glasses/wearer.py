"""Where a pair of glasses sits on one person."""

import math
from typing import NamedTuple

import numpy as np

from arfx import canonical
from arfx.geometry import Floats
from arfx.gltf.rotation import affine

from .fitting import Pair

# The top of the nose, then the edge of the face in front of the left and right ears.
_NOSE, _EARS = [168, 6, 193, 417, 122, 351], [356, 127]
_SEAT = np.array([0, 0.0272, 0.0555])  # a fitted pair's origin, on the canonical face
_OVER_EAR = np.array([0.002, 0.0045])  # from the edge of the face to the middle of a temple
_MOST_BEND = 0.03
_SETTLING = 0.25  # seconds; the pose carries quick movement, so this only evens out expressions


class Seat(NamedTuple):
    to_head: Floats  # 4x4, from the pair's space
    bends: Floats  # the weights of its morphs


class Wearer:
    def __init__(self) -> None:
        self._shape = np.zeros((3, 3))
        self._time: float | None = None

    def see(self, points: Floats, time: float | None) -> None:
        """Take in one frame's landmarks, in head space."""
        nose = (points[_NOSE] - canonical.VERTICES[_NOSE]).mean(axis=0)
        shape = np.vstack([_SEAT + nose, points[_EARS]])
        if time is None or self._time is None or time < self._time:
            self._shape = shape
        else:
            self._shape += (shape - self._shape) * -math.expm1((self._time - time) / _SETTLING)
        self._time = time

    def seat(self, pair: Pair, size: float, lift: float) -> Seat:
        """`size` takes the pair's lengths to head space. `lift` moves it up the nose."""
        origin = self._shape[0] + lift * np.array([0, 1, -0.6 * (lift < 0)])
        bends = np.zeros((2, 2))
        if pair.at_ear is not None:
            ears = (self._shape[1:, :2] - origin[:2]) * ((1, 1), (-1, 1)) + _OVER_EAR
            bends = np.clip(ears / size - pair.at_ear, -_MOST_BEND, _MOST_BEND)
        return Seat(affine(size, origin), bends.ravel())
