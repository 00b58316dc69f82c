"""Landmarks that neither shake nor lag.

Optical flow carries the last result onto the new frame, so head motion passes unfiltered. What is
left is the network's noise and real change of shape. The picture tells them apart: where it is the
same as before, the network is hardly believed; where it changed, as at a blink, at once.
"""

import cv2
import numpy as np

from arfx import canonical
from arfx.geometry import Floats
from arfx.tracking.flow import PATCH_SIDE, Patch, head_motion

# Gains are for one frame. Distances are shares of the region, which is about 4 pupil distances.
_DRIFT_GAIN = 0.08
_CLEARLY_MOVED = 0.01
_SLACK = 0.0005
_CELLS = 24  # a side, of the map of where the picture changed


def _parts() -> Floats:
    """(parts, 478): each landmark's share in the eyes, brows, mouth and jaw, and the skull last."""
    points = np.concatenate([canonical.VERTICES, canonical.VERTICES[[159] * 5 + [386] * 5]])
    outlines = [
        canonical.UPPER_LID["right"] + canonical.LOWER_LID["right"],
        canonical.UPPER_LID["left"] + canonical.LOWER_LID["left"],
        canonical.BROW_TOP["right"] + canonical.BROW_TOP["left"],
        canonical.UPPER_LIP_OUTER + canonical.LOWER_LIP_OUTER + canonical.LOWER_LIP_INNER,
        canonical.OVAL[14:23],
    ]
    gaps = np.array([np.linalg.norm(points[:, None] - points[o], axis=2).min(1) for o in outlines])
    shares = np.exp(-((gaps / np.array([0.006, 0.006, 0.01, 0.014, 0.02])[:, None]) ** 2))
    shares /= np.maximum(shares.sum(0), 1)
    return np.vstack([shares, 1 - shares.sum(0)]).astype(np.float32)


_SHARES = _parts()
_MEANS = _SHARES**2 / (_SHARES**2).sum(1, keepdims=True)


class Stabilizer:
    def __init__(self, landmarks: Floats, patch: Patch) -> None:
        self.steady = self._estimate = landmarks
        self._patch = patch
        self._frames = 1

    def update(self, measured: Floats, patch: Patch) -> Floats:
        """The steady landmarks for the next frame."""
        before, self._patch = self._patch, patch
        self._frames += 1
        motion = head_motion(before, patch, self._estimate)
        carried = motion.apply(self._estimate)
        size = patch.region.size

        change = _MEANS @ self._change(before, patch, carried)
        residual = measured - carried
        off = np.sqrt(_MEANS @ _lengths_squared(residual)) / size
        self.debug = change, off, motion.scatter
        gains = _ramp(change**2) + _ramp((off / _CLEARLY_MOVED) ** 4)
        gains = np.minimum(gains + max(_DRIFT_GAIN, 1 / self._frames), 1).astype(np.float32)
        self._estimate = carried + residual * (gains @ _SHARES)[:, None]

        # A little slack stops the last trace of noise, and is too small to see.
        gap = self._estimate - self.steady
        taut = _ramp((_MEANS @ _lengths_squared(gap) / (size * _SLACK) ** 2) ** 2)
        self.steady = self.steady + gap * (taut @ _SHARES)[:, None]
        return self.steady

    def _change(self, before: Patch, patch: Patch, carried: Floats) -> Floats:
        """How much the picture changed at each landmark; 1 is clearly more than noise."""
        some = [33, 263, 2]
        old = before.region.locate(self._estimate[some, :2], PATCH_SIDE)
        new = patch.region.locate(carried[:, :2], PATCH_SIDE)
        to_old = cv2.getAffineTransform(new[some] - 0.5, old - 0.5)
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        expected = cv2.warpAffine(before.gray, to_old, (PATCH_SIDE,) * 2, flags=flags)
        difference = cv2.subtract(patch.gray, expected, dtype=cv2.CV_32F)
        cells = np.abs(cv2.blur(difference, (3, 3)))
        at = cv2.remap(cells, new[None] - 0.5, None, cv2.INTER_LINEAR)[0]
        noise = np.partition(at, 160)[160]
        contrast = cv2.meanStdDev(patch.gray[28:68, 32:64])[1].item()
        return np.maximum(at - 5 * noise - 0.03 * contrast, 0) / (0.03 * contrast + 0.1)


def _lengths_squared(shifts: Floats) -> Floats:
    squares = shifts * shifts
    return squares[:, 0] + squares[:, 1]


def _ramp(value: Floats) -> Floats:
    return value / (1 + value)
