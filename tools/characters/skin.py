"""Meshes a clay head around its lids and lips, spending triangles where the surface bends."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.spatial import ConvexHull, Delaunay, KDTree
from trimesh import Trimesh

from arfx.geometry import Floats, Ints
from tools.characters.mesh import Part, join, unit
from tools.characters.sculpt import Clay, sphere_directions

SAMPLES = 90_000


class Patch(NamedTuple):
    """Loops round an opening. The last lies on the clay, and the rest of the skin joins it."""

    part: Part
    loop_size: int

    @property
    def border(self) -> Ints:
        return np.arange(len(self.part.points))[-self.loop_size :]

    def mirrored(self) -> "Patch":
        return Patch(self.part.mirrored(), self.loop_size)


def mesh_skin(clay: Clay, patches: Sequence[Patch], coarseness: Callable[[Floats], Floats]) -> Part:
    """The patches' points come first, in order. `coarseness` scales the edges, place by place."""
    openings = join([patch.part for patch in patches])
    starts = np.cumsum([0, *(len(patch.part.points) for patch in patches)])
    borders = [patch.border + start for patch, start in zip(patches, starts, strict=False)]
    filling = _scatter(clay, [openings.points[border] for border in borders], coarseness)
    blank = Part(openings.material, filling, np.empty((0, 3), int), np.ones_like(filling), filling)
    skin = join([openings, blank])

    outer = np.concatenate([*borders, np.arange(starts[-1], len(skin.points))])
    triangles = outer[_wrap(unit(skin.points[outer] - clay.centre))]
    for border in borders:
        triangles = np.delete(triangles, _spans(triangles, border, skin.points), 0)
    skin.triangles = np.vstack([skin.triangles, _flip_slivers(skin.points, triangles)])

    if not Trimesh(skin.points, skin.triangles, process=False).is_winding_consistent:
        raise ValueError("the skin does not meet its lids or lips; soften the clay around them")

    skin.normals[outer] = clay.normals(skin.points[outer])
    skin.whole = True
    return skin


def _scatter(clay: Clay, borders: list[Floats], coarseness: Callable[[Floats], Floats]) -> Floats:
    """Poisson-disc points outside the borders, evened out by Lloyd's relaxation."""
    samples = clay.towards(sphere_directions(SAMPLES))
    normals = clay.normals(samples)
    tree = KDTree(samples)
    gaps, near = tree.query(samples, range(2, 10))
    curvature = (np.linalg.norm(normals[near] - normals[:, None], axis=-1) / gaps).max(1)
    radius = coarseness(samples) * np.clip(0.28 / np.sqrt(curvature + 1e-6), 0.24, 0.85)
    for _ in range(12):
        radius = np.minimum(radius, (radius[near] + 0.35 * gaps).min(1))

    fixed = np.vstack(borders)
    outside = np.ones(SAMPLES, bool)
    for border in borders:
        within = Delaunay(border[:, :2]).find_simplex(samples[:, :2]) >= 0
        outside &= ~within | (samples[:, 2] < clay.centre[2])
    clearance = KDTree(fixed).query(samples)[0]
    radius = np.minimum(radius, 0.42 + 0.4 * clearance)
    free = outside & (clearance > 0.85 * radius)
    chosen = []
    for index in np.argsort(radius, kind="stable"):
        if free[index]:
            chosen.append(index)
            free[tree.query_ball_point(samples[index], radius[index])] = False

    points, samples = samples[chosen], samples[outside]
    weights = (np.mean(gaps, 1) ** 2 / radius**4)[outside]
    for _ in range(8):
        owner = KDTree(np.vstack([points, fixed])).query(samples)[1]
        sums = np.zeros((len(points) + len(fixed), 4))
        np.add.at(sums, owner, np.column_stack([samples * weights[:, None], weights]))
        sums = sums[: len(points)]
        points = clay.towards(sums[:, :3] / sums[:, 3:] - clay.centre)
    return points


def _wrap(directions: Floats) -> Ints:
    """On a sphere, the convex hull is the Delaunay triangulation."""
    triangles = ConvexHull(directions).simplices
    inward = np.linalg.det(directions[triangles]) < 0
    return np.where(inward[:, None], triangles[:, ::-1], triangles)


def _spans(triangles: Ints, border: Ints, points: Floats) -> Ints:
    """Which triangles lie across an opening: they wind the way that its border does."""
    first, second, third = points[border[:: len(border) // 3][:3]]
    anticlockwise = np.cross(second - first, third - first)[2] > 0
    rising = (triangles < np.roll(triangles, -1, 1)).sum(1) == 2
    return np.flatnonzero(np.isin(triangles, border).all(1) & (rising == anticlockwise))


def _flip_slivers(points: Floats, triangles: Ints) -> Ints:
    """Delaunay flips on the surface itself, since steep slopes look squashed from the centre."""

    def angle(apex: int, a: int, b: int) -> float:
        return float(np.arccos(unit(points[a] - points[apex]) @ unit(points[b] - points[apex])))

    apexes = {(t[i], t[i - 2]): t[i - 1] for t in triangles.tolist() for i in range(3)}
    for _ in range(4):
        for a, b in list(apexes):
            if a > b or (a, b) not in apexes or (b, a) not in apexes:
                continue
            c, d = apexes[a, b], apexes[b, a]
            if (c, d) not in apexes and angle(c, a, b) + angle(d, a, b) > np.pi + 0.01:
                del apexes[a, b], apexes[b, a]
                apexes |= {(a, d): c, (d, c): a, (c, a): d, (d, b): c, (b, c): d, (c, d): b}
    return np.array([(a, b, c) for (a, b), c in apexes.items() if a < min(b, c)])
