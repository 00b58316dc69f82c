"""Neck and shoulders in a hooded top, for the bust view."""

import numpy as np
from numpy.typing import ArrayLike

from tools.characters.mesh import (
    FORWARD,
    Part,
    both_sides,
    circle,
    loft,
    ramp,
    rgb,
    spline,
    tube,
    vectors,
)

NECK_PIVOT = (0.0, -7.0, -4.0)
# Height, half-width, half-depth and the centre's z, from the top down.
NECK = [(-3, 4.6, 4.6, -3.5), (-9, 4.3, 4.3, -3.6), (-13, 4.3, 4.2, -3.9), (-18, 6.2, 5.2, -3.8)]
TORSO = [
    (-15.2, 5.6, 3.6, -5.6),
    (-17.0, 10.5, 5.8, -4.8),
    (-19.0, 15.3, 7.3, -4.3),
    (-23.0, 18.2, 8.6, -4.0),
    (-30.0, 19.6, 9.4, -3.8),
    (-42.0, 20.4, 9.4, -3.8),
]


def build_body(neck_material: str, neck_color: ArrayLike) -> list[Part]:
    x, z = circle(20).T
    y, width, depth, centre = spline(NECK, 9).T[..., None]
    neck = loft(neck_material, vectors(width * x, y, centre - depth * z), neck_color)
    return [neck, _torso(), _hood(), *both_sides(_drawstring())]


def _torso() -> Part:
    x, z = circle(44).T
    y, width, depth, centre = spline(TORSO, 12).T[..., None]
    # A crease parts each arm from the chest.
    crease = np.exp(-(((np.abs(x) - 0.74) / 0.09) ** 2)) * ramp(-21, -29, y)
    return loft("clothes", vectors(width * x, y, centre - depth * z * (1 - 0.22 * crease)))


def _hood() -> Part:
    """A soft roll round the neck, its ends crossing on the chest."""
    half = [(3.6, -16.4, 1.9, 1.7), (6.6, -14.4, -2.4, 2.0), (6.0, -13.2, -8.0, 2.4)]
    other = [(-x, y, z, radius) for x, y, z, radius in reversed(half)]
    ends = [(-1.2, -19.0, 3.0, 0.9)], [(1.0, -19.0, 2.2, 0.9)]
    course = spline([*ends[0], *half, (0, -13.0, -10.6, 2.6), *other, *ends[1]], 29)
    radius = course[:, 3]
    radius[[0, -1]] = 0
    return loft("clothes", tube(course[:, :3], np.array([0, 1.0, 0]), 0.8 * radius, radius, 10))


def _drawstring() -> Part:
    path = spline([(2.5, -17.6, 2.8), (2.7, -20.5, 4.3), (2.6, -24, 5.3), (2.8, -27, 5.8)], 9)
    path[-1] = path[-2] - (0, 0.2, 0)
    radius = np.array([0.26] * 6 + [0.3, 0.36, 0])
    return loft("matte", tube(path, FORWARD, radius, radius), rgb("#f2ece2"))
