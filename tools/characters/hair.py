"""Sculpted hair: tapering locks laid over a cap."""

import numpy as np
from numpy.typing import ArrayLike

from arfx.geometry import Floats
from tools.characters.mesh import Part, loft, ramp, spline, tube, unit
from tools.characters.sculpt import Clay, bearing

SIDES = 6
WARM_SHADE = np.array([0.8, 1.0, 1.1])  # fair hair turns green if it is only darkened
UNEVEN = [(1, 0, 0.92), (0.9, 0.25, 1), (1, -0.05, 0.82), (0.95, 0.3, 1), (0.98, -0.05, 0.85)]


def lock(material: str, path: Floats, up: Floats, radii: tuple[float, float], taper: float) -> Part:
    """Full near its root and pointed at its tip. A lower `taper` thins it sooner."""
    along = np.linspace(0, 1, len(path))
    girth = (0.5 + 0.5 * ramp(0, 0.4, along)) * (1 - along**taper)
    return loft(material, tube(path, up, radii[0] * girth, radii[1] * girth, SIDES))


def comb(scalp: Clay, guides: ArrayLike, count: int, width: float, steps: int) -> list[Part]:
    """Locks spread between guides, each a course of (azimuth, elevation, height over the scalp)."""
    azimuth, elevation, height = np.moveaxis(np.asarray(guides, float), -1, 0)
    courses = spline(np.dstack([bearing(azimuth, elevation), height]), count)
    locks = []
    for index, course in enumerate(courses):
        # Uneven lengths, heights and tones keep the hair from looking like a helmet.
        length, lift, tone = UNEVEN[index % len(UNEVEN)]
        stations = spline(course, 101)[np.linspace(0, 100 * length, steps).astype(int)]
        up = unit(stations[:, :3])
        path = scalp.towards(up) + up * (stations[:, 3:] + lift)
        along = np.linspace(0, 1, steps)
        sheen = 0.62 + 0.38 * np.exp(-(((along - 0.42) / 0.24) ** 2))
        strand = lock("hair", path, up, (width, 0.5 * width), taper=3.4)
        strand.colors *= (tone * sheen.repeat(SIDES)[:, None]) ** WARM_SHADE
        # Leaning the normals outwards lets the light fall on the hair as on one mass.
        strand.normals = unit(strand.normals + 0.4 * up.repeat(SIDES, 0))
        locks.append(strand)
    return locks


def cap(scalp: Clay, hairline: Floats) -> Part:
    """`hairline` holds elevations, evenly spaced round the head from the forehead."""
    azimuth = np.linspace(0, 360, len(hairline), endpoint=False)
    down = np.array([0, 0.18, 0.36, 0.54, 0.7, 0.84, 0.95, 1.0])[:, None]
    directions = bearing(azimuth, 90 + (hairline - 90) * down)
    height = np.array([1.7, 1.6, 1.6, 1.5, 1.35, 1.1, 0.65, -0.15])[:, None, None]
    shell = loft("hair", scalp.towards(directions) + directions * height, 0.7)
    shell.whole = True
    return shell
