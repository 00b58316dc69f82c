"""What ray casting tells: ambient occlusion for the vertex colours, and what is never seen."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray
from trimesh import Trimesh
from trimesh.ray.ray_pyembree import RayMeshIntersector

from arfx.geometry import Floats
from tools.characters.mesh import Part, join, mix, ramp, unit, vectors, vertex_normals
from tools.characters.sculpt import sphere_directions

RayCaster = Callable[[Floats, Floats], NDArray[np.bool_]]  # which rays hit something

# Lids are baked closed, or a blink would show the shadow of their fold.
POSE = {"eyeBlinkLeft": 1.0, "eyeBlinkRight": 1.0}
# Light that has bounced off skin is red, so its shadows are warm. An exponent for each channel.
FALLOFF = {
    "skin": (0.55, 0.85, 0.95),
    "fur": (0.45, 0.56, 0.68),
    "hair": (0.7, 0.78, 0.8),
    "clothes": (0.85, 0.85, 0.8),
}
RAYS = sphere_directions(256)


def bake(parts: Sequence[Part], also_shaded_by: Sequence[Part] = ()) -> None:
    blocked = _ray_caster([*parts, *also_shaded_by], POSE)
    for part in filter(_casts_shade, parts):
        light = _smoothed(part, _open_sky(part, blocked))
        if part.material in ("skin", "fur"):
            # Light scatters through skin and fur, so undersides are warm and never very dark.
            under = ramp(0.1, -0.9, part.normals[:, 1])
            part.colors = part.colors * mix(1, (1, 0.9, 0.84), under)
            part.normals = unit(part.normals + vectors(0, 0.35 * under, 0))
        part.colors = part.colors * (0.1 + 0.9 * light[:, None]) ** FALLOFF[part.material]


def without_buried(parts: Sequence[Part]) -> list[Part]:
    """Drop the still triangles that can never be seen, such as the undersides of locks."""
    blocked = _ray_caster(parts, {})
    kept = []
    for part in parts:
        moves = sum((np.abs(move).sum(1) for move in part.morphs.values()), 0 * part.points[:, 0])
        corners = part.points[part.triangles]
        normals = unit(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]))
        needed = (moves[part.triangles].max(1) > 0.05) | part.whole
        for weights in (*np.eye(3) * 0.91 + 0.03, *(1 - np.eye(3)) / 2):
            unsure = np.flatnonzero(~needed)
            starts = weights @ corners[unsure] + 0.005 * normals[unsure]
            triangle, ray = np.nonzero(normals[unsure] @ RAYS[::3].T > 0.05)
            needed[unsure[triangle[~blocked(starts[triangle], RAYS[::3][ray])]]] = True
        kept.append(part.keeping(part.triangles[needed]))
    return [part for part in kept if len(part.triangles)]


def _ray_caster(parts: Sequence[Part], pose: Mapping[str, float]) -> RayCaster:
    solid = join([part for part in parts if _casts_shade(part)])
    mesh = Trimesh(solid.posed(pose), solid.triangles, process=False)
    return RayMeshIntersector(mesh).intersects_any


def _casts_shade(part: Part) -> bool:
    return part.material in FALLOFF and part.baked


def _open_sky(part: Part, blocked: RayCaster) -> Floats:
    points = part.posed(POSE)
    normals = unit(vertex_normals(points, part.triangles))
    weights = np.maximum(normals @ RAYS.T, 0) * (1 + 0.5 * RAYS[:, 1])
    point, ray = np.nonzero(weights)
    hits = blocked((points + 0.08 * normals)[point], RAYS[ray])
    lost = np.bincount(point, weights[point, ray] * hits, len(points))
    light: Floats = 1 - lost / np.maximum(weights.sum(1), 1e-9)
    return light


def _smoothed(part: Part, values: Floats) -> Floats:
    corners = part.triangles.ravel()
    uses = np.maximum(np.bincount(corners, minlength=len(values)), 1)
    for _ in range(2):
        means = values[part.triangles].mean(1).repeat(3)
        values = np.bincount(corners, means, len(values)) / uses
    return values
