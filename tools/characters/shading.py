"""Bakes ambient occlusion into vertex colours."""

from collections.abc import Sequence

import numpy as np
from trimesh import Trimesh
from trimesh.ray.ray_pyembree import RayMeshIntersector

from arfx.geometry import Floats
from tools.characters.mesh import Part, join, unit, vertex_normals
from tools.characters.sculpt import sphere_directions

# Lids and lips are baked as they look when on show, not while they are folded away.
POSE = {"eyeBlinkLeft": 1.0, "eyeBlinkRight": 1.0}
# Light that has bounced off skin is red, so its shadows are warm. An exponent for each channel.
FALLOFF = {
    "skin": (0.55, 0.85, 0.95),
    "fur": (0.5, 0.7, 0.8),
    "hair": (0.9, 0.95, 0.95),
    "clothes": (0.85, 0.85, 0.8),
}
RAYS = sphere_directions(256)


def bake(parts: Sequence[Part], also_shaded_by: Sequence[Part] = ()) -> None:
    solid = join([part for part in (*parts, *also_shaded_by) if _casts_shade(part)])
    scene = RayMeshIntersector(Trimesh(solid.posed(POSE), solid.triangles, process=False))
    for part in filter(_casts_shade, parts):
        light = _smoothed(part, _open_sky(part, scene))
        part.colors = part.colors * (0.1 + 0.9 * light[:, None]) ** FALLOFF[part.material]


def _casts_shade(part: Part) -> bool:
    return part.material in FALLOFF and part.baked


def _open_sky(part: Part, scene: RayMeshIntersector) -> Floats:
    points = part.posed(POSE)
    normals = unit(vertex_normals(points, part.triangles))
    weights = np.maximum(normals @ RAYS.T, 0) * (1 + 0.5 * RAYS[:, 1])
    point, ray = np.nonzero(weights)
    blocked = scene.intersects_any((points + 0.08 * normals)[point], RAYS[ray])
    lost = np.bincount(point, weights[point, ray] * blocked, len(points))
    light: Floats = 1 - lost / np.maximum(weights.sum(1), 1e-9)
    return light


def _smoothed(part: Part, values: Floats) -> Floats:
    corners = part.triangles.ravel()
    uses = np.maximum(np.bincount(corners, minlength=len(values)), 1)
    for _ in range(2):
        means = values[part.triangles].mean(1).repeat(3)
        values = np.bincount(corners, means, len(values)) / uses
    return values
