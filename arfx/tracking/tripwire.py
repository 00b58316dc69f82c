"""The cheapest test of all: has the picture changed under a face's landmarks?"""

import cv2
import numpy as np

from arfx.canonical import LOWER_LIP_INNER, OVAL, UPPER_LIP_INNER, VERTICES
from arfx.geometry import Floats, Pixels
from arfx.media.frame import Frame

# The face without its outline, the lids and the inner lips, which change all the time.
_X, _Y = np.abs(VERTICES[:, 0]), VERTICES[:, 1]
_EYES = np.flatnonzero((_X > 0.012) & (_X < 0.052) & (_Y > 0.016) & (_Y < 0.038))
_INNER_LIPS = UPPER_LIP_INNER + LOWER_LIP_INNER
_OPENING = np.flatnonzero(
    np.linalg.norm(VERTICES[:, None] - VERTICES[_INNER_LIPS], axis=2).min(axis=1) < 0.003
)
_POINTS = np.setdiff1d(np.arange(len(VERTICES)), [*OVAL, *_EYES, *_OPENING])
_CHANGE, _LEAST_POINTS = 0.14, 6  # the change is a share of the brightness


class Tripwire:
    """Call `tripped` on each frame, and `set` to take that frame as the one to compare with."""

    def __init__(self) -> None:
        self._bounds: tuple[Pixels, Pixels] | None = None

    def tripped(self, frame: Frame, landmarks: Floats) -> bool:
        places = landmarks[None, _POINTS, :2].astype(np.float32)
        codes = cv2.remap(frame.planes[0], places, None, cv2.INTER_LINEAR).reshape(len(_POINTS), -1)
        # Of RGB, green is nearest to brightness. The offset is for noise in the dark.
        self._now = codes[:, codes.shape[1] // 2] + np.float32(frame.color.peak / 18)
        if self._bounds is None:
            return True
        low, high = self._bounds
        return bool(np.count_nonzero((self._now < low) | (self._now > high)) >= _LEAST_POINTS)

    def set(self) -> None:
        self._bounds = self._now / (1 + _CHANGE), self._now * (1 + _CHANGE)
