"""Neck and shoulders in a hooded top, for the bust view."""

import numpy as np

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
NECK = [
    (-3, 4.2, 3.6, -4.4),
    (-8.5, 4.4, 4.3, -3.8),
    (-12, 4.4, 4.3, -3.8),
    (-17.5, 7.5, 6.2, -3.9),
]
TORSO = [
    (-13.4, 3.0, 2.0, -5.4),
    (-14.8, 9.0, 4.9, -5.2),
    (-17.2, 15.0, 7.2, -4.4),
    (-21.5, 18.2, 8.7, -4.0),
    (-29.0, 19.6, 9.4, -3.8),
    (-45.0, 20.4, 9.4, -3.8),
]


def build_body(neck_material: str) -> list[Part]:
    """The neck comes first."""
    x, z = circle(24).T
    y, width, depth, centre = spline(NECK, 9).T[..., None]
    neck = loft(neck_material, vectors(width * x, y, centre - depth * z))
    return [neck, _torso(), _hood(), *both_sides(_drawstring())]


def _torso() -> Part:
    x, z = circle(44).T
    y, width, depth, centre = spline(TORSO, 14).T[..., None]
    # A crease parts each arm from the chest.
    crease = np.exp(-(((np.abs(x) - 0.74) / 0.09) ** 2)) * ramp(-19, -28, y)
    return loft("clothes", vectors(width * x, y, centre - depth * z * (1 - 0.3 * crease)))


def _hood() -> Part:
    """A soft roll round the neck, its ends crossing on the chest."""
    half = [(3.5, -14.9, 1.5, 1.6), (6.2, -12.8, -2.6, 2.0), (5.6, -11.8, -7.6, 2.4)]
    other = [(-x, y, z, radius) for x, y, z, radius in reversed(half)]
    ends = [(-1.4, -17.6, 3.0, 0.7)], [(1.0, -17.4, 2.2, 0.7)]
    course = spline([*ends[0], *half, (0, -11.8, -10.0, 2.6), *other, *ends[1]], 37)
    radius = course[:, 3]
    radius[[0, -1]] = 0
    return loft("clothes", tube(course[:, :3], np.array([0, 1.0, 0]), 0.85 * radius, radius, 12))


def _drawstring() -> Part:
    path = spline([(2.5, -15.8, 2.4), (2.7, -19, 4.3), (2.6, -22.5, 5.3), (2.8, -25.5, 5.8)], 9)
    path[-1] = path[-2] - (0, 0.2, 0)
    radius = np.array([0.26] * 6 + [0.3, 0.36, 0])
    return loft("matte", tube(path, FORWARD, radius, radius), rgb("#f2ece2"))
