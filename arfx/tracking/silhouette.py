"""The outline of hands: fleshed out from their landmarks, then moved to the picture's edges."""

from collections.abc import Sequence
from itertools import pairwise

import cv2
import numpy as np

from arfx.geometry import Floats, Pixels, transform
from arfx.gestures import FINGERS, KNUCKLES, WRIST, palm_length
from arfx.tracking.appearance import log_colors

# Widths in palm lengths, bone by bone from the base, a little over life size.
_THUMB = (0.38, 0.33, 0.3)
_FINGER = (0.3, 0.27, 0.25)
_FOREARM = 0.6
# As shares of those widths: sure to be hand, may be whatever its colour, likely, possible.
_WIDTHS = 0.3, 0.7, 1.0, 1.5
_SHIFT = 4  # OpenCV takes fractions of a pixel as fixed point


def flesh_out(side: int, to_frame: Floats, hands: Sequence[Floats], width: float = 1) -> Pixels:
    """255 on the hands, in a square picture that `to_frame` (2x3) lays on the frame."""
    picture = np.zeros((side, side), np.uint8)
    from_frame: Pixels = cv2.invertAffineTransform(to_frame)
    for landmarks in hands:
        palm = palm_length(landmarks) * float(np.hypot(*from_frame[0, :2]))
        points = (transform(from_frame, landmarks[:, :2]) - 0.5) * (1 << _SHIFT)
        _draw(picture, points.astype(np.int32), palm * width)
    return picture


def trace(rgb: Pixels, to_frame: Floats, hands: Sequence[Floats]) -> Pixels:
    """255 on the hands in a square picture. Landmarks alone miss by half a finger's width."""
    side = len(rgb)
    sure, inner, likely, possible = (flesh_out(side, to_frame, hands, width) for width in _WIDTHS)
    rgb = cv2.GaussianBlur(rgb, (3, 3), 0)
    # Lips between two fingers would be flooded, unless their colour marks them as no hand.
    colors = log_colors(rgb)
    mean, spread = cv2.meanStdDev(colors, mask=sure)
    alike = cv2.inRange(colors, mean - 3 * spread, mean + 3 * spread)
    elsewhere = (alike & possible | inner) == 0
    basins = (elsewhere | sure & 2).astype(np.int32)
    cv2.watershed(rgb, basins)
    basins[[0, -1]], basins[:, [0, -1]] = 1, 1  # OpenCV marks the picture's border as an edge
    found = cv2.dilate(
        (basins != 1) * np.uint8(255), cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (5, 5))
    )
    # Inside a fist the strongest edges are the creases, so the bulk of a hand is kept as drawn.
    bulk = round(0.7 * max(map(palm_length, hands)) / float(np.hypot(*to_frame[0, :2])))
    kernel = np.ones((min(bulk, side) | 1,) * 2, np.uint8)
    return cv2.max(found, cv2.morphologyEx(likely, cv2.MORPH_OPEN, kernel))


def _draw(picture: Pixels, points: Pixels, unit: float) -> None:
    def stroke(path: Pixels, width: float, closed: bool = False) -> None:
        thickness = min(max(round(width * unit), 1), 1000)
        cv2.polylines(picture, [path], closed, 255, thickness, cv2.LINE_8, _SHIFT)

    hull = cv2.convexHull(points[[WRIST, 1, 2, *KNUCKLES]])
    cv2.fillConvexPoly(picture, hull, 255, cv2.LINE_8, _SHIFT)
    stroke(hull, _THUMB[1], closed=True)
    for finger, widths in zip(FINGERS, [_THUMB] + [_FINGER] * 4, strict=True):
        for bone, width in zip(pairwise(finger), widths, strict=True):
            stroke(points[list(bone)], width)
    # The wrist bends, so the arm is taken to be in line with the hand only where that is down.
    away = points[WRIST] - points[KNUCKLES].mean(axis=0)
    if (downness := away[1] / (np.hypot(*away) + 1)) > 0.5:
        stroke(np.array([points[WRIST], points[WRIST] + 2 * downness * away], np.int32), _FOREARM)
