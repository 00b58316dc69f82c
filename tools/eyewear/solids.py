"""Curves, and the few kinds of solid that a frame is made of."""

from typing import Any

import numpy as np
import shapely
from trimesh import Trimesh, creation

from arfx.geometry import Floats, Ints


def curve(points: Any, *, closed: bool = False, steps: int = 8) -> Floats:
    """A Catmull-Rom spline through rows of any length."""
    rows = np.array(points, float)
    ends = (rows[-1:], rows[:2]) if closed else (2 * rows[:1] - rows[1], 2 * rows[-1:] - rows[-2])
    padded = np.vstack([ends[0], rows, ends[1]])
    basis = np.array([[-1, 3, -3, 1], [2, -5, 4, -1], [-1, 0, 1, 0], [0, 2, 0, 0]]) / 2
    weights = np.vander(np.arange(steps) / steps, 4) @ basis
    spans = [weights @ padded[start : start + 4] for start in range(len(padded) - 3)]
    return np.vstack(spans if closed else [*spans, rows[-1]])


def softened(shape: Any, convex: float, concave: float = 0.0) -> Any:
    """A flat shape with its corners rounded to these radii."""
    return shape.buffer(concave).buffer(-concave - convex).buffer(convex)


def outline(ring: Any, tolerance: float = 0.07, longest: float = 9) -> Floats:
    """As few points as keep a ring within the tolerance, none too far apart."""
    return np.array(ring.simplify(tolerance).segmentize(longest).coords)[:-1]


def unit(vectors: Floats) -> Floats:
    scaled: Floats = vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)
    return scaled


def solid(vertices: Floats, triangles: Ints, normals: Floats) -> Trimesh:
    rows = vertices.reshape(-1, 3), triangles
    return Trimesh(*rows, vertex_normals=unit(normals.reshape(-1, 3)), process=False)


def _skin(grid: Ints) -> Ints:
    """Triangles between successive rows of vertex indices, each row a loop."""
    here, there = grid[:-1], grid[1:]
    here_next, there_next = np.roll(here, -1, axis=1), np.roll(there, -1, axis=1)
    pairs = [np.stack([here, here_next, there], -1), np.stack([here_next, there_next, there], -1)]
    return np.concatenate(pairs).reshape(-1, 3)


def slab(shape: Any, back: float, front: float, bevel: float = 0.8) -> Trimesh:
    """A flat shape cut from a sheet, its front edges polished round."""
    vertices, normals, triangles, count = [], [], [], 0
    # Each loop's inset, height, and the angle of its normal from straight ahead.
    profile = ((0, back, 105), (0, front - bevel, 72), (bevel, front, 14))
    for polygon in shapely.get_parts(shapely.orient_polygons(shape)):
        grids, rims = [], []
        for ring in map(outline, [polygon.exterior, *polygon.interiors]):
            along = unit(np.roll(ring, -1, axis=0) - ring)
            outward = unit(along + np.roll(along, 1, axis=0))[:, ::-1] * (1, -1)
            for inset, height, degrees in profile:
                angle, ones = np.radians(degrees), np.ones(len(ring))
                vertices.append(np.column_stack([ring - inset * outward, height * ones]))
                normals.append(np.column_stack([outward * np.sin(angle), np.cos(angle) * ones]))
            grids.append(count + np.arange(len(profile) * len(ring)).reshape(len(profile), -1))
            rims.append(ring)
            count += grids[-1].size
        cap, loops = _fill(rims), np.hstack(grids)
        triangles += [*map(_skin, grids), loops[-1][cap], loops[0][cap[:, ::-1]]]
    return solid(np.vstack(vertices), np.vstack(triangles), np.vstack(normals))


def _fill(rings: list[Floats]) -> Ints:
    """Anticlockwise triangles over a ring with holes, as indices into all of their points."""
    index = {tuple(point): n for n, point in enumerate(np.vstack(rings))}
    pieces = shapely.constrained_delaunay_triangles(shapely.Polygon(rings[0], rings[1:]))
    corners = shapely.get_coordinates(shapely.orient_polygons(pieces)).reshape(-1, 4, 2)[:, :3]
    return np.array([[index[tuple(corner)] for corner in three] for three in corners])


def rod(path: Floats, flat: Any, *, closed: bool = False, boxy: bool = False) -> Trimesh:
    """A bar along rows of (x, y, z, thickness, breadth). Its thickness lies towards `flat`."""
    centres, sizes = path[:, :3], path[:, 3:] / 2
    wrapped = np.roll(centres, -1, axis=0) - np.roll(centres, 1, axis=0)
    along = unit(wrapped if closed else np.gradient(centres, axis=0))
    broad = unit(np.cross(along, flat))
    axes = np.stack([np.cross(broad, along), broad], axis=1)
    if boxy:
        quarter = np.array([(1, 0.72), (0.5, 1), (-0.5, 1), (-1, 0.72)])
        tilts = np.array([(1, 0.2), (0.35, 1), (-0.35, 1), (-1, 0.2)])
        section, tilts = np.vstack([quarter, -quarter]), np.vstack([tilts, -tilts])
    else:
        turn = np.radians(np.arange(30, 390, 60))
        section = tilts = np.column_stack([np.cos(turn), np.sin(turn)])
    vertices = centres[:, None] + (section * sizes[:, None]) @ axes
    grid = np.arange(len(path) * len(section)).reshape(len(path), -1)
    triangles = [_skin(np.vstack([grid, grid[:1]]) if closed else grid)]
    if not closed:
        fan = np.array([(0, n, n + 1) for n in range(1, len(section) - 1)])
        triangles += [grid[0][fan[:, ::-1]], grid[-1][fan]]
    return solid(vertices, np.vstack(triangles), tilts @ axes)


def pebble(centre: Any, radii: Any, turn: Floats | None = None) -> Trimesh:
    ball = creation.icosphere(subdivisions=1 if max(radii) > 3 else 0)
    rotation = np.eye(3) if turn is None else turn
    vertices, normals = ball.vertices * radii @ rotation.T, ball.vertices / radii @ rotation.T
    return solid(vertices + centre, ball.faces, normals)


def lens(edge: Floats, height: float, radius: float) -> Trimesh:
    """A flat sheet inside an anticlockwise outline, which reflects like part of a sphere."""
    # Clipping every other corner, again and again, gives the least length of inner edges. A
    # software renderer shades the pixels along each edge twice.
    triangles, loop = [], list(range(len(edge)))
    while len(loop) > 2:
        closed = [*loop, loop[0]]
        triangles += [closed[start : start + 3] for start in range(0, len(loop) - 1, 2)]
        loop = loop[::2]
    # The sphere's axis lies low, so that the top of the lens catches the ceiling.
    centre = (edge.min(axis=0) + edge.max(axis=0)) / 2 - (0, 6)
    normals = np.column_stack([(edge - centre) / radius, np.ones(len(edge))])
    return solid(np.column_stack([edge, np.full(len(edge), height)]), np.array(triangles), normals)


def both_sides(part: Trimesh) -> list[Trimesh]:
    flip = (-1, 1, 1)
    return [part, solid(part.vertices * flip, part.faces[:, ::-1], part.vertex_normals * flip)]
