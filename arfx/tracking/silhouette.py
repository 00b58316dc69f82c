"""A hand's outline, fleshed out from its landmarks."""

from itertools import pairwise

import cv2
import numpy as np

from arfx.geometry import Floats, Pixels, transform
from arfx.gestures import FINGERS, KNUCKLES, WRIST, palm_length

# Widths in palm lengths, bone by bone from the base. They are a little over life size, to
# allow for the landmarks' error: paint on a finger shows more than a gap beside it does.
_THUMB = (0.38, 0.33, 0.3)
_FINGER = (0.3, 0.27, 0.25)
_FOREARM = 0.62
_SHIFT = 4  # OpenCV takes fractions of a pixel as fixed point


def draw_hand(picture: Pixels, to_frame: Floats, landmarks: Floats) -> None:
    """Fill a hand on a picture that `to_frame` (2x3, a similarity) lays on the frame."""
    from_frame: Pixels = cv2.invertAffineTransform(to_frame)
    palm = palm_length(landmarks) * float(np.hypot(*from_frame[0, :2]))
    points = np.rint((transform(from_frame, landmarks[:, :2]) - 0.5) * (1 << _SHIFT))
    points = points.astype(np.int32)

    def stroke(path: Pixels, width: float, closed: bool = False) -> None:
        thickness = min(max(round(width * palm), 1), 1000)
        cv2.polylines(picture, [path], closed, 255, thickness, cv2.LINE_8, _SHIFT)

    hull = cv2.convexHull(points[[WRIST, 1, 2, *KNUCKLES]])
    cv2.fillConvexPoly(picture, hull, 255, cv2.LINE_8, _SHIFT)
    stroke(hull, _THUMB[1], closed=True)
    for finger, widths in zip(FINGERS, [_THUMB] + [_FINGER] * 4, strict=True):
        for bone, width in zip(pairwise(finger), widths, strict=True):
            stroke(points[list(bone)], width)
    # The wrist can bend, so only the start of the arm is sure to be in line with the hand.
    elbow_side = 2 * points[WRIST] - points[KNUCKLES].mean(axis=0).astype(np.int32)
    stroke(np.array([points[WRIST], elbow_side]), _FOREARM)
