"""The softness and grain of the video, which a prop takes on so as not to look pasted in."""

import math

import cv2
import numpy as np

from arfx import canonical
from arfx.geometry import Box, Pixels
from arfx.media.frame import Frame
from arfx.scene import Face

_LARGEST_PATCH = 48  # pixels from its centre
_REBLUR = 1.5
# A lid's edge is not a perfect step: this is its own blur, as a share of the eye's width.
_LID_SOFTNESS = 0.016


def measure_footage(frame: Frame, face: Face) -> tuple[float, float] | None:
    """Softness and grain at the nearer eye, where there are always edges. None out of frame."""
    lid = face.landmarks[canonical.UPPER_LID["left" if face.pose[2, 0] > 0 else "right"], :2]
    width = math.dist(lid[0], lid[-1])
    reach = min(max(0.8 * width, 8), _LARGEST_PATCH)
    box = Box.around(lid.mean(axis=0, keepdims=True), reach).aligned(2) & frame.box
    if min(box.width, box.height) < 12:
        return None
    rgb = frame.color.decode(frame.read(box))
    gray = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY).astype(np.float32) / 255

    # Immerkaer's kernel cancels edges and has a gain of 6; a median ignores what it leaves.
    second = np.array([1, -2, 1], np.float32)
    grain = _ranked(np.abs(cv2.sepFilter2D(gray, -1, second, second)), 0.5) / 0.6745 / 6

    # Blurring a step again flattens it by a ratio that gives its own blur (Zhuo and Sim, 2011).
    # The slopes are Sobel's, which adds a variance of 1/3.
    slope, flatter = (
        _ranked(cv2.magnitude(cv2.Sobel(image, -1, 1, 0), cv2.Sobel(image, -1, 0, 1)), 0.99)
        for image in (gray, cv2.GaussianBlur(gray, (0, 0), _REBLUR))
    )
    variance = _REBLUR**2 / max((slope / max(flatter, 1e-6)) ** 2 - 1, 0.2)
    softness = math.sqrt(max(variance - 1 / 3 - (_LID_SOFTNESS * width) ** 2, 0))
    return min(softness, 0.5 + 0.025 * width), min(grain, 0.04)


def _ranked(values: Pixels, share: float) -> float:
    rank = int(share * (values.size - 1))
    return float(np.partition(values.ravel(), rank)[rank])
