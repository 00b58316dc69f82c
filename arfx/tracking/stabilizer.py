"""Landmarks that neither shake nor lag.

Optical flow carries the last result onto the new frame, so head motion passes unfiltered. What is
left is the network's noise and real change of shape, and the picture tells them apart. Each part of
the face has a scalar Kalman filter whose doubt grows as its picture changes: a still eye averages
the network over seconds, and a blinking one follows it at once.
"""

import math
from typing import NamedTuple

import cv2
import numpy as np

from arfx.geometry import Floats
from arfx.tracking.flow import PATCH_SIDE, STILL, TRIANGLE, Motion, Patch, head_motion
from arfx.tracking.parts import AROUND, SHARES, WITHIN
from arfx.tracking.region import warp

# Distances are shares of the region, which is about four pupil distances. On a region of fewer
# pixels than this, the network's noise no longer shrinks with it.
_SMALLEST_SCALE = 280
_SLACK, _NOISE, _CLEARLY_MOVED, _FAR_OFF, _ASTRAY = 0.0005, 0.003, 0.008, 0.02, 0.05
# Changes of the picture are shares of the face's contrast.
_FAINT, _PLAIN, _STRANGE = 0.02, 0.0045, 0.3
_CALM, _SETTLED = 1.4, 0.8  # a part with less change (of _PLAIN) and doubt may go unmeasured
_POOR_FLOW = 0.14  # patch pixels of scatter
_QUICK_TURN = 0.018  # radians a frame
_LEAST_DOUBT = 3e-5  # the gain settles at its root, which stops the flow from drifting
_TOP_GAINS = np.array([1, 1, 0.6, 1, 0.6, 0.3])
# When this share of the skin around a part changes strangely, something is passing in front.
_COVERED = np.array([0.06, 0.06, 0.06, 0.06, 0.09, 0.02])
_LONGEST_HOLD, _HOLD_DECAY = 200, 0.7
_ACROSS = np.array([1, 1, 0], np.float32)  # picks x and y


class _Step(NamedTuple):
    """What the picture alone says about the next frame."""

    patch: Patch
    motion: Motion
    carried: Floats  # the landmarks, moved with the head
    stirred: Floats  # how much each part's picture changed beyond that; 1 is plain to see
    covered: Floats  # above 1 where something passes in front of the part


class Known(NamedTuple):
    """Where the flow puts a face, and how much of that needs no measuring."""

    landmarks: Floats
    eyes: bool  # and brows
    whole: bool


class Stabilizer:
    """One face's filter. It works the same forwards and backwards in time."""

    def __init__(self, landmarks: Floats, patch: Patch, noise: float = 1) -> None:
        """`noise` is the measurements', over that of the default tracker."""
        self._noise = noise
        self.steady: Floats = landmarks
        self._estimate = landmarks
        self._patch, self._motion = patch, STILL
        self._doubt, self._hold = np.ones(len(SHARES)), np.zeros(len(SHARES))
        self._next: _Step | None = None
        self._unmeasured = 0  # frames in a row on which the eyes were known

    @property
    def expected(self) -> Floats:
        """Where the face will be on the next frame if it moves on as it does."""
        return self._motion.apply(self._estimate)

    def foresee(self, patch: Patch) -> Known:
        """What the next frame shows to have only moved. No part is so on three frames in a row.

        If the whole face is known, pass those very landmarks on to `update`.
        """
        step = self._next = self._step(patch)
        right, left, brows, mouth, *_ = step.stirred.tolist()
        doubts = self._doubt.tolist()
        calm = _CALM - self._unmeasured * _CALM / 2
        eyes = max(right, left, brows) < calm and max(doubts[:2]) < _SETTLED
        eyes = eyes and step.motion.scatter < _POOR_FLOW / 2
        self._unmeasured = self._unmeasured + 1 if eyes else 0
        return Known(step.carried, eyes, eyes and mouth < calm and doubts[3] < _SETTLED)

    def update(self, measured: Floats, patch: Patch) -> Floats:
        """The steady landmarks for the next frame."""
        step = self._next if self._next and self._next.patch is patch else self._step(patch)
        self._patch, self._next, self._estimate = patch, None, step.carried
        self._motion = step.motion if step.motion.scatter < 2 * _POOR_FLOW else STILL
        self._note(step)
        if measured is not step.carried:
            residual = measured - step.carried
            self._estimate = (
                step.carried + residual * (self._gains(step, residual) @ SHARES)[:, None]
            )

        # A little slack stops the last trace of noise, and is too small to see.
        gap = self._estimate - self.steady
        taut = np.square(WITHIN @ (np.square(gap) @ _ACROSS) / (patch.region.size * _SLACK) ** 2)
        steady: Floats = self.steady + gap * (taut / (1 + taut) @ SHARES)[:, None]
        self.steady = steady
        return steady

    def _note(self, step: _Step) -> None:
        """Doubt grows with poor flow and with turning, which shows new sides of the face."""
        flow_doubt = (step.motion.scatter / _POOR_FLOW) ** 4
        turn = math.hypot(step.motion.matrix[0, 2], step.motion.matrix[1, 2])
        self._doubt = self._doubt + (_LEAST_DOUBT + flow_doubt + (turn / _QUICK_TURN) ** 4)
        # A hand pulls the network's mesh along. While the flow is sound, it alone moves the face.
        hold = np.minimum(np.maximum(self._hold * _HOLD_DECAY, step.covered**4), _LONGEST_HOLD)
        self._hold = hold / (1 + flow_doubt)

    def _gains(self, step: _Step, residual: Floats) -> Floats:
        """How far to move each part towards the measurement."""
        # A fourth-power mean, so that one lid or lip that moves is not averaged away.
        off = (WITHIN @ np.square(np.square(residual) @ _ACROSS)).astype(float) ** 0.25
        off /= max(step.patch.region.size, _SMALLEST_SCALE) * self._noise
        doubt = (
            self._doubt + step.stirred**4 * np.square(off / _NOISE) + (off / _CLEARLY_MOVED) ** 8
        )
        hold = self._hold / (1 + (off[-1] / _ASTRAY) ** 16)
        # Bone has no motion of its own, so only poor flow or a large error calls for haste there.
        haste = (step.motion.scatter / _POOR_FLOW) ** 4 / 8 + (off / _FAR_OFF) ** 4
        gains = np.minimum(doubt / ((1 + doubt) * (1 + hold)), (_TOP_GAINS + haste) / (1 + haste))
        self._doubt = np.minimum(doubt * (1 - gains), 1)
        return np.asarray(gains, np.float32)

    def _step(self, patch: Patch) -> _Step:
        motion = head_motion(self._patch, patch, self._estimate, self._motion)
        carried = motion.apply(self._estimate)
        now = patch.region.locate(carried, PATCH_SIDE)
        before = self._patch.region.locate(self._estimate[TRIANGLE], PATCH_SIDE)
        to_before = cv2.getAffineTransform(now[TRIANGLE], before)
        expected = warp(self._patch.gray, to_before, (PATCH_SIDE, PATCH_SIDE), beyond=0)
        difference = cv2.blur(cv2.subtract(patch.gray, expected, dtype=cv2.CV_32F), (3, 3))
        change = np.abs(cv2.remap(difference, now[None] - 0.5, None, cv2.INTER_LINEAR)[0])
        change /= cv2.meanStdDev(patch.gray[28:68, 32:64])[1].item() + 1
        third = len(change) // 3
        noise = float(np.partition(change, third)[third])
        stirred = WITHIN @ np.maximum(change - (4 * noise + _FAINT), 0) / _PLAIN
        covered = AROUND @ (change > 8 * noise + _STRANGE) / _COVERED
        return _Step(patch, motion, carried, stirred, covered)
