"""How the whole picture changes from frame to frame, seen on a thumbnail."""

import cv2
import numpy as np

from arfx.geometry import Floats
from arfx.media.frame import Frame
from arfx.tracking.region import as_gray

CELLS = 24  # the thumbnail is this many a side, whatever the frame's shape
_SAMPLES = 2  # a side, for each cell
_NOISE = 5.0  # of 255


class Changes:
    def __init__(self) -> None:
        self.thumbnail: Floats = np.zeros((CELLS, CELLS), np.float32)
        self.activity: Floats = np.zeros((CELLS, CELLS))  # each cell's change, summed over time
        self._settled = self.thumbnail
        self._usual: float | None = None

    def update(self, frame: Frame) -> bool:
        """Take in the next frame. True if it looks like the start of another shot."""
        side = CELLS * _SAMPLES
        # Reading the frame's memory is the whole cost, so only single pixels are read.
        codes = cv2.resize(frame.planes[0], (side, side), interpolation=cv2.INTER_NEAREST_EXACT)
        samples = as_gray(codes, frame)
        before = self.thumbnail
        now = cv2.resize(samples, (CELLS, CELLS), interpolation=cv2.INTER_AREA).astype(np.float32)
        self.thumbnail = now
        if self._usual is None:
            self._settled, self._usual = now, 0.0
            return False

        # Measured from where a cell last settled, so that a slow change counts too.
        drift = now - self._settled
        beyond_noise = drift - np.minimum(np.maximum(drift, -_NOISE), _NOISE)
        self._settled = self._settled + beyond_noise
        self.activity += np.abs(beyond_noise)

        change = cv2.norm(now, before, cv2.NORM_L1) / now.size
        # A dark shot has little contrast, and so do its cuts.
        least = min(0.5 + 0.3 * cv2.meanStdDev(now)[1].item(), 5)
        sudden = change > least + 3 * self._usual
        self._usual += 0.3 * (min(change, least + 3 * self._usual) - self._usual)
        return sudden and _unlikeness(now, before) > 0.12


def _unlikeness(one: Floats, other: Floats) -> float:
    """1 less the correlation, which a change of exposure leaves alone."""
    one, other = one - one.mean(), other - other.mean()
    spread = float(np.linalg.norm(one) * np.linalg.norm(other))
    return 1 - float(np.vdot(one, other)) / (spread + 1e-6)
