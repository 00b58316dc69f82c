"""Smooth curves through landmarks, and the triangles between them."""

from functools import cache

import numpy as np

from arfx import canonical
from arfx.geometry import Floats, Ints


@cache
def spline(count: int, steps: int) -> Floats:
    """The matrix that turns `count` points into a Catmull-Rom curve with `steps` pieces a span."""
    points = np.eye(count)
    padded = np.vstack([2 * points[0] - points[1], points, 2 * points[-1] - points[-2]])
    basis = np.array([[0, 2, 0, 0], [-1, 0, 1, 0], [2, -5, 4, -1], [-1, 3, -3, 1]]) / 2
    weights = np.vander(np.arange(steps) / steps, 4, increasing=True) @ basis
    return np.vstack(
        [*(weights @ padded[span : span + 4] for span in range(count - 1)), points[-1]]
    )


@cache
def grid(rows: int, columns: int, *, closed: bool = False) -> Ints:
    """The triangles of points stored row by row. If closed, each row is a loop."""
    index = np.arange(rows * columns, dtype=np.int32).reshape(rows, columns)
    if closed:
        index = np.c_[index, index[:, 0]]
    a, b, c, d = index[:-1, :-1], index[:-1, 1:], index[1:, :-1], index[1:, 1:]
    return np.stack([a, c, b, b, c, d], axis=-1).reshape(-1, 3)


def lengths(vectors: Floats) -> Floats:
    """Like np.linalg.norm on the last axis, which is kept, at a third of the overhead."""
    result: Floats = np.sqrt(np.einsum("...i,...i", vectors, vectors))[..., None]
    return result


def unit(vectors: Floats) -> Floats:
    return vectors / (lengths(vectors) + 1e-9)


def smoothstep(low: float, high: float, values: Floats | float) -> Floats:
    share = np.minimum(np.maximum((values - low) / (high - low), 0), 1)
    eased: Floats = share * share * (3 - 2 * share)
    return eased


def facing(points: Floats, triangles: Ints) -> Ints:
    """Those of a face's triangles that turn their front to the camera, given points in pixels."""
    a, b, c = (points[:, 0] + 1j * points[:, 1])[triangles.T]
    front: Ints = triangles[((b - a).conj() * (c - a)).imag < 0]
    return front


def _skin_triangles() -> Ints:
    eyes = [canonical.UPPER_LID[side] + canonical.LOWER_LID[side] for side in ("left", "right")]
    openings = [canonical.UPPER_LIP_INNER + canonical.LOWER_LIP_INNER, *eyes]
    covers = np.any([np.isin(canonical.TRIANGLES, rim).all(axis=1) for rim in openings], axis=0)
    skin: Ints = canonical.TRIANGLES[~covers]
    return skin


SKIN_TRIANGLES = _skin_triangles()  # the face mesh, with the eyes and mouth left open
