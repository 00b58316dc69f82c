"""One face as one frame shows it, before any steadying."""

from typing import NamedTuple, Self

import cv2
import numpy as np

from arfx.geometry import Floats, Pixels
from arfx.tracking.flow import Patch
from arfx.tracking.region import Region, direction

_CORNERS = np.array([10, 152, 234, 454, 54, 284, 172, 397, 4, 127, 356, 148, 377, 109, 338])


class FaceSighting(NamedTuple):
    landmarks: Floats  # (478, 3) float32, in frame pixels
    region: Region  # where to look next
    confidence: float
    patch: Patch  # of the region it was measured in
    look: Floats

    @classmethod
    def of(cls, landmarks: Floats, confidence: float, picture: Pixels, shown: Region) -> Self:
        """`picture` is the 192-pixel RGB crop of `shown`."""
        patch = Patch.of(picture, shown)
        return cls(landmarks, face_region(landmarks), confidence, patch, _look(picture))


def face_region(landmarks: Floats) -> Region:
    """The crop that the mesh was trained on: the face upright, with a quarter to spare all round."""
    angle = direction(landmarks[33], landmarks[263])
    return Region.around(landmarks[_CORNERS], angle).grown(1.5)


def _look(picture: Pixels) -> Floats:
    """The head as a few patches of colour, whatever the exposure."""
    cells = cv2.resize(picture, (24, 24), interpolation=cv2.INTER_LINEAR)[:20, 4:20]
    look = cv2.resize(cells, (4, 5), interpolation=cv2.INTER_AREA).ravel().astype(np.float32)
    return look * (2 / (cv2.norm(look) + 1))
