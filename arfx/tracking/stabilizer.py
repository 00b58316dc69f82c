"""Landmarks that neither shake nor lag.

Optical flow carries the last result onto the new frame, so head motion passes unfiltered. What is
left is the network's noise and real change of shape, and the picture tells them apart. Each part of
the face has a scalar Kalman filter whose doubt grows as its picture changes: a still eye averages
the network over seconds, and a blinking one follows it at once.
"""

import cv2
import numpy as np

from arfx.geometry import Floats
from arfx.tracking.flow import PATCH_SIDE, STILL, Motion, Patch, head_motion
from arfx.tracking.parts import AROUND, SHARES, WITHIN
from arfx.tracking.region import warp

# Distances are shares of the region, which is about four pupil distances. On a region of fewer
# pixels than this, the network's noise no longer shrinks with it.
_SMALLEST_SCALE = 280
_SLACK, _NOISE, _CLEARLY_MOVED, _FAR_OFF, _ASTRAY = 0.0005, 0.003, 0.008, 0.02, 0.05
# Changes of the picture are shares of the face's contrast.
_FAINT, _PLAIN, _STRANGE = 0.02, 0.0045, 0.3
_POOR_FLOW = 0.14  # patch pixels of scatter
_QUICK_TURN = 0.018  # radians a frame
_LEAST_DOUBT = 3e-5  # the gain settles at its root, which stops the flow from drifting
_CALM_GAINS = np.array([1, 1, 0.6, 1, 0.6, 0.3])
# When this share of the skin around a part changes strangely, something is passing in front.
_COVERED = np.array([0.06, 0.06, 0.06, 0.06, 0.09, 0.02])
_LONGEST_HOLD, _HOLD_DECAY = 200, 0.7
_ACROSS = np.array([1, 1, 0], np.float32)  # picks x and y


class Stabilizer:
    """One face's filter. It works the same forwards and backwards in time."""

    def __init__(self, landmarks: Floats, patch: Patch) -> None:
        self.steady = self._estimate = landmarks
        self._patch, self._motion = patch, STILL
        self._doubt, self._hold = np.ones(len(SHARES)), np.zeros(len(SHARES))

    @property
    def expected(self) -> Floats:
        """Where the face will be on the next frame if it moves on as it does."""
        return self._motion.apply(self._estimate)

    def update(self, measured: Floats, patch: Patch) -> Floats:
        """The steady landmarks for the next frame."""
        motion = head_motion(self._patch, patch, self._estimate, self._motion)
        carried = motion.apply(self._estimate)
        change, noise = self._change(patch, carried)
        self._patch, self._motion = patch, motion if motion.scatter < 2 * _POOR_FLOW else STILL

        residual = measured - carried
        # A fourth-power mean, so that one lid or lip that moves is not averaged away.
        off = np.sqrt(np.sqrt(WITHIN @ np.square(np.square(residual) @ _ACROSS)))
        off /= max(patch.region.size, _SMALLEST_SCALE)
        gains = self._gains(motion, change, noise, off)
        self._estimate = carried + residual * (gains.astype(np.float32) @ SHARES)[:, None]

        # A little slack stops the last trace of noise, and is too small to see.
        gap = self._estimate - self.steady
        taut = np.square(WITHIN @ (np.square(gap) @ _ACROSS) / (patch.region.size * _SLACK) ** 2)
        self.steady = self.steady + gap * (taut / (1 + taut) @ SHARES)[:, None]
        return self.steady

    def _gains(self, motion: Motion, change: Floats, noise: float, off: Floats) -> Floats:
        """How far to move each part to the measurement, which is `off` away."""
        flow_doubt = (motion.scatter / _POOR_FLOW) ** 4
        turn = (motion.matrix[0, 2] ** 2 + motion.matrix[1, 2] ** 2) / _QUICK_TURN**2
        stirred = WITHIN @ np.maximum(change - (4 * noise + _FAINT), 0) / _PLAIN
        doubt = self._doubt + (_LEAST_DOUBT + flow_doubt + turn**2)
        doubt += stirred**4 * np.square(off / _NOISE) + (off / _CLEARLY_MOVED) ** 8

        # A hand pulls the network's mesh along. While the flow is sound, it alone moves the face.
        covered = AROUND @ (change > 8 * noise + _STRANGE) / _COVERED
        self._hold = np.minimum(np.maximum(self._hold * _HOLD_DECAY, covered**4), _LONGEST_HOLD)
        self._hold /= 1 + flow_doubt
        hold = self._hold / (1 + (off[-1] / _ASTRAY) ** 8 * _LONGEST_HOLD)
        gains: Floats = doubt / ((1 + doubt) * (1 + hold))
        # Bone has no motion of its own, so only poor flow or a large error calls for haste there.
        urgency = flow_doubt / 8 + (off / _FAR_OFF) ** 4
        gains = np.minimum(gains, (_CALM_GAINS + urgency) / (1 + urgency))
        self._doubt = np.minimum(doubt * (1 - gains), 1)
        return gains

    def _change(self, patch: Patch, carried: Floats) -> tuple[Floats, float]:
        """How much the picture changed at each landmark, motion aside, and how much by noise."""
        now = patch.region.locate(carried, PATCH_SIDE)
        triangle = [33, 263, 2]
        before = self._patch.region.locate(self._estimate[triangle], PATCH_SIDE)
        to_before = cv2.getAffineTransform(now[triangle], before)
        expected = warp(self._patch.gray, to_before, (PATCH_SIDE, PATCH_SIDE))
        difference = cv2.blur(cv2.subtract(patch.gray, expected, dtype=cv2.CV_32F), (3, 3))
        contrast = cv2.meanStdDev(patch.gray[28:68, 32:64])[1].item() + 1
        change = np.abs(cv2.remap(difference, now[None] - 0.5, None, cv2.INTER_LINEAR)[0])
        change /= contrast
        third = len(change) // 3
        return change, float(np.partition(change, third)[third])
