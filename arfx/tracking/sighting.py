"""One face as one frame shows it, before any steadying."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from arfx.geometry import Floats, Pixels
from arfx.tracking.flow import Patch
from arfx.tracking.region import Region, direction

_CORNERS = np.array([10, 152, 234, 454, 54, 284, 172, 397, 4, 127, 356, 148, 377, 109, 338])
_THIRDS = np.full(3, 1 / 3, np.float32)


class FaceSighting(NamedTuple):
    landmarks: Floats  # (478, 3) float32, in frame pixels
    region: Region  # where to look next
    confidence: float
    patch: Patch  # of the region it was seen in
    look: Floats


def face_region(landmarks: Floats) -> Region:
    """The crop that the mesh was trained on: the face upright, with room all round."""
    angle = direction(landmarks[33], landmarks[263])
    return Region.around(landmarks[_CORNERS], angle).grown(1.5)


def look_of(picture: Pixels) -> Floats:
    """The mesh's crop of a head as 20 patches: their pattern of light, their tints and their level.

    The weights put one person's looks mostly within 0.6 of each other, and two people's beyond 1.
    """
    samples = cv2.resize(picture[:160, 32:160], (16, 20))
    cells = cv2.resize(samples, (4, 5), interpolation=cv2.INTER_AREA)
    colors = cells.reshape(-1, 3).astype(np.float32)
    pattern = colors @ _THIRDS
    level = float(pattern.sum()) / len(pattern)
    tints = (colors - pattern[:, None]) * (1.25 / (level + 4))
    pattern -= level
    pattern *= 0.85 / (cv2.norm(pattern) + 1)
    return np.concatenate([pattern, tints.ravel(), [0.7 * math.log(level + 4)]])
