"""Clay: shapes as signed distances that blend smoothly, and the means to find their surface."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from arfx.geometry import Floats
from tools.characters.mesh import FORWARD, unit, vectors

REACH = 24.0  # no surface lies further than this from where a ray starts


def ellipsoid(points: Floats, centre: ArrayLike, radii: ArrayLike) -> Floats:
    scaled = (points - np.asarray(centre)) / np.asarray(radii)
    level = np.linalg.norm(scaled, axis=-1)
    slope = np.linalg.norm(scaled / np.asarray(radii), axis=-1)
    distance: Floats = (level - 1) * (level + 1e-9) / (slope + 1e-9)
    return distance


def cone(points: Floats, start: ArrayLike, end: ArrayLike, radii: tuple[float, float]) -> Floats:
    """With round ends."""
    offsets, axis = points - np.asarray(start), np.subtract(end, start)
    along = np.clip(offsets @ axis / (axis @ axis), 0, 1)
    radius = radii[0] + (radii[1] - radii[0]) * along
    distance: Floats = np.linalg.norm(offsets - along[..., None] * axis, axis=-1) - radius
    return distance


def blend(first: Floats, second: Floats, fillet: float) -> Floats:
    """A union whose curvature is continuous, so that no seam shows in the shading."""
    overlap = np.maximum(1 - np.abs(first - second) / fillet, 0)
    joined: Floats = np.minimum(first, second) - overlap**3 * fillet / 6
    return joined


@dataclass(frozen=True)
class Clay:
    """A solid that is symmetric in x and whose whole surface can be seen from `centre`."""

    left_half: Callable[[Floats], Floats]
    centre: tuple[float, float, float]

    def distance(self, points: Floats) -> Floats:
        return self.left_half(vectors(np.abs(points[..., 0]), points[..., 1], points[..., 2]))

    def towards(self, directions: Floats) -> Floats:
        return self._exit(np.array(self.centre), unit(directions))

    def front(self, places: Floats) -> Floats:
        """The points of the face seen at these (x, y)."""
        return self._exit(vectors(places[..., 0], places[..., 1], self.centre[2]), FORWARD)

    def normals(self, points: Floats) -> Floats:
        steps = np.eye(3) * 0.05
        return unit(
            vectors(*(self.distance(points + s) - self.distance(points - s) for s in steps))
        )

    def _exit(self, origins: Floats, directions: Floats) -> Floats:
        points = origins + 0 * directions
        for halving in range(1, 19):
            ahead = points + directions * REACH / 2**halving
            points = np.where(self.distance(ahead)[..., None] < 0, ahead, points)
        return points


def bearing(azimuth: ArrayLike, elevation: ArrayLike) -> Floats:
    """Directions from degrees: azimuth 0 is ahead and 90 is the character's left."""
    around, up = np.radians(azimuth), np.radians(elevation)
    return vectors(np.sin(around) * np.cos(up), np.sin(up), np.cos(around) * np.cos(up))


def sphere_directions(count: int) -> Floats:
    """Evenly spread, on a Fibonacci spiral."""
    index = np.arange(count) + 0.5
    return bearing(index * 180 * (3 - 5**0.5), np.degrees(np.arcsin(1 - 2 * index / count)))
