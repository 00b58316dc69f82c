"""The face's features in MediaPipe's standard UV layout."""

from functools import cache

import cv2
import numpy as np

from arfx import canonical
from arfx.geometry import Floats, Ints, Pixels
from arfx.render.shapes import spline

SIDE = 512
_SUBPIXEL_BITS = 4


def between(upper: list[int], lower: list[int], side: int = SIDE) -> Pixels:
    """An 8-bit mask of what lies between two smooth lines of landmarks."""
    outline = np.vstack(
        [spline(len(line), 4) @ canonical.UV[line] for line in (upper, lower[::-1])]
    )
    points = np.rint((outline * side - 0.5) * 2**_SUBPIXEL_BITS).astype(np.int32)
    blank = np.zeros((side, side), np.uint8)
    return cv2.fillPoly(blank, [points], 255, cv2.LINE_AA, _SUBPIXEL_BITS)


@cache
def feature_masks() -> Pixels:
    """(SIDE, SIDE, 4): the lips, the eye openings, the brows and the mouth opening."""
    sides = ("left", "right")
    mouth = between(canonical.UPPER_LIP_INNER, canonical.LOWER_LIP_INNER)
    lips = cv2.subtract(between(canonical.UPPER_LIP_OUTER, canonical.LOWER_LIP_OUTER), mouth)
    eyes = cv2.max(*(between(canonical.UPPER_LID[s], canonical.LOWER_LID[s]) for s in sides))
    brows = cv2.max(*(between(canonical.BROW_TOP[s], canonical.BROW_BOTTOM[s]) for s in sides))
    softness = (lips, 1.5), (eyes, 0.6), (brows, 3), (mouth, 0.5)
    return cv2.merge([cv2.GaussianBlur(mask, (0, 0), sigma) for mask, sigma in softness])


def triangles_showing(coverage: Pixels, triangles: Ints) -> Ints:
    """Those whose part of the layout is not wholly transparent; the rest need no shading."""
    shown = cv2.dilate(
        cv2.resize(coverage.astype(np.float32), (128, 128), interpolation=cv2.INTER_AREA),
        np.ones((3, 3)),
    )
    weights = np.random.default_rng(0).dirichlet([0.7] * 3, 96)
    x, y = (weights @ canonical.UV[triangles] * 128).astype(int).clip(0, 127).T
    kept: Ints = triangles[(shown[y, x] > 0).any(axis=0)]
    return kept


def vertex_normals(points: Floats) -> Floats:
    """For the mesh's 468 landmarks in pixels, unnormalised normals along camera space's axes."""
    a, b, c = (points * (1, -1, -1))[canonical.TRIANGLES.T]
    normals: Floats = _incidence() @ np.cross(b - a, c - a).astype(np.float32)
    return normals


@cache
def _incidence() -> Floats:
    matrix = np.zeros((len(canonical.VERTICES), len(canonical.TRIANGLES)), np.float32)
    matrix[canonical.TRIANGLES.T, np.arange(len(canonical.TRIANGLES))] = 1
    return matrix
