"""Cutting a primitive along a smooth line, such as the one where a head ends and a neck begins."""

import numpy as np

from arfx.geometry import Floats
from arfx.gltf.meshes import compact
from arfx.gltf.model import Primitive


def clipped(primitive: Primitive, levels: Floats) -> Primitive:
    """The part where `levels`, one for each vertex, is at least 0."""
    if levels.min() >= 0:
        return primitive
    inside = levels[primitive.triangles] >= 0
    counts = inside.sum(axis=1)
    crossing = (counts == 1) | (counts == 2)
    # Turn each crossed triangle so that its corner on a side by itself comes first.
    lone_inside = counts[crossing] == 1
    first = (inside[crossing] == lone_inside[:, None]).argmax(axis=1)
    order = (first[:, None] + np.arange(3)) % 3
    lone, second, third = np.take_along_axis(primitive.triangles[crossing], order, axis=1).T

    # Every vertex, old or new, lies some way along an edge.
    own = np.arange(len(levels))
    starts, ends = np.concatenate([own, lone, lone]), np.concatenate([own, second, third])
    drop = levels[starts] - levels[ends]
    way = np.divide(levels[starts], drop, out=np.zeros_like(drop), where=drop != 0)
    on_second, on_third = len(own) + np.arange(2 * len(lone)).reshape(2, -1)
    pieces = [
        primitive.triangles[counts == 3],
        np.column_stack([lone, on_second, on_third])[lone_inside],
        np.column_stack([on_second, second, third])[~lone_inside],
        np.column_stack([on_second, third, on_third])[~lone_inside],
    ]
    used, triangles = compact(np.vstack(pieces))
    starts, ends, way = starts[used], ends[used], way[used, None]
    nearest = np.where(way[:, 0] < 0.5, starts, ends)

    def along(rows: Floats) -> Floats:
        return np.asarray(rows[starts] * (1 - way) + rows[ends] * way, np.float32)

    return Primitive(
        along(primitive.positions),
        primitive.normals[nearest],
        triangles,
        primitive.material,
        tuple(map(along, primitive.uvs)),
        None if primitive.colors is None else along(primitive.colors),
        None if primitive.joints is None else primitive.joints[nearest],
        None if primitive.weights is None else primitive.weights[nearest],
        tuple(morph.taking(nearest) for morph in primitive.morphs),
    )
