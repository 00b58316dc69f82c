"""Sculpted hair: tapering locks laid over a cap."""

import numpy as np
from numpy.typing import ArrayLike

from arfx.geometry import Floats
from tools.characters.mesh import Part, loft, ramp, spline, tube, unit
from tools.characters.sculpt import Clay, bearing

SIDES = 8


def lock(
    material: str, path: Floats, up: Floats, width: float, height: float, color: ArrayLike = 1.0
) -> Part:
    """Full near its root and pointed at its tip."""
    along = np.linspace(0, 1, len(path))
    girth = (0.45 + 0.55 * ramp(0, 0.4, along)) * (1 - along**3.2) ** 0.85
    return loft(material, tube(path, up, width * girth, height * girth, SIDES), color)


def combed_lock(scalp: Clay, course: ArrayLike, width: float, steps: int, shade: float) -> Part:
    """`course` holds (azimuth, elevation, height over the scalp) from root to tip."""
    azimuth, elevation, height = np.asarray(course, float).T
    roots = scalp.towards(spline(bearing(azimuth, elevation), steps))
    up = unit(roots - scalp.centre)
    path = roots + up * spline(height, steps)[:, None]
    hair = lock("hair", path, up, width, 0.42 * width, shade)
    # The underside lies against the cap, where nobody sees it.
    underside = np.isin(hair.triangles % SIDES, (1, 2, 3)).all(1)
    near_tip = (hair.triangles // SIDES >= steps // 2).all(1)
    return hair.keeping(hair.triangles[~underside | near_tip])


def cap(scalp: Clay, hairline: Floats, thickness: float) -> Part:
    """`hairline` holds elevations, evenly spaced round the head from the forehead."""
    azimuth = np.linspace(0, 360, len(hairline), endpoint=False)
    down = np.array([0, 0.18, 0.36, 0.54, 0.7, 0.84, 0.95, 1.0])[:, None]
    directions = bearing(azimuth, 90 + (hairline - 90) * down)
    height = thickness * np.array([1, 1, 1, 1, 1, 0.9, 0.6, -0.15])[:, None, None]
    return loft("hair", scalp.towards(directions) + directions * height, 0.7)
