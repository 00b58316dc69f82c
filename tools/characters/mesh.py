"""A coloured mesh with morph targets, and the few ways in which the characters build one."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self, TypeVar

import numpy as np
from numpy.typing import ArrayLike
from scipy.interpolate import CubicSpline
from scipy.spatial.transform import Rotation

from arfx.geometry import Floats, Ints
from arfx.media.color import to_linear

Pose = TypeVar("Pose")
Morphs = dict[str, Floats]
MIRROR = np.array([-1.0, 1.0, 1.0])
FORWARD = np.array([0.0, 0.0, 1.0])


@dataclass
class Part:
    material: str
    points: Floats
    triangles: Ints
    colors: Floats  # linear; multiplies the material's colour
    normals: Floats
    morphs: Morphs = field(default_factory=dict)  # offsets of the points, by ARKit name
    baked: bool = True  # False where it moves too far for a fixed shadow
    whole: bool = False  # keep even what seems buried: a hole here would show the wearer

    def posed(self, weights: Mapping[str, float]) -> Floats:
        offsets = (self.morphs[name] * weights[name] for name in weights if name in self.morphs)
        return sum(offsets, self.points)

    def mirrored(self) -> Self:
        """The same part for the right side of the face."""
        return replace(
            self,
            points=self.points * MIRROR,
            triangles=self.triangles[:, ::-1],
            normals=self.normals * MIRROR,
            morphs={k.replace("Left", "Right"): v * MIRROR for k, v in self.morphs.items()},
        )

    def keeping(self, triangles: Ints) -> Self:
        """Only these triangles, and the points that they use."""
        used, renumbered = np.unique(triangles, return_inverse=True)
        morphs = {name: offsets[used] for name, offsets in self.morphs.items()}
        return replace(
            self,
            points=self.points[used],
            triangles=renumbered,
            colors=self.colors[used],
            normals=self.normals[used],
            morphs=morphs,
        )

    def cut(self, levels: Floats) -> Self:
        """With edges along the line where `levels` is 0, so that a colour can end cleanly."""
        above = levels > 0
        crossed = above[self.triangles].any(1) & ~above[self.triangles].all(1)
        made: dict[tuple[int, int], int] = {}
        triangles = self.triangles[~crossed].tolist()
        for corners in self.triangles[crossed]:
            alone = np.argmax(above[corners] == (above[corners].sum() == 1))
            a, b, c = np.roll(corners, -alone).tolist()
            ab, ac = (
                made.setdefault((min(a, n), max(a, n)), len(above) + len(made)) for n in (b, c)
            )
            triangles += [(a, ab, ac), (ab, b, c), (ab, c, ac)]
        start, end = np.array(list(made)).T
        share = np.clip(levels[start] / (levels[start] - levels[end]), 0.05, 0.95)

        def grown(values: Floats) -> Floats:
            return np.vstack([values, mix(values[start], values[end], share)])

        return replace(
            self,
            points=grown(self.points),
            triangles=np.array(triangles),
            colors=grown(self.colors),
            normals=grown(self.normals),
            morphs={name: grown(offsets) for name, offsets in self.morphs.items()},
        )


def both_sides(*parts: Part) -> list[Part]:
    return [*parts, *(part.mirrored() for part in parts)]


def join(parts: Sequence[Part]) -> Part:
    starts = np.cumsum([0, *(len(part.points) for part in parts)])
    return Part(
        parts[0].material,
        np.vstack([part.points for part in parts]),
        np.vstack([part.triangles + start for part, start in zip(parts, starts, strict=False)]),
        np.vstack([part.colors for part in parts]),
        np.vstack([part.normals for part in parts]),
        {
            name: np.vstack([part.morphs.get(name, 0 * part.points) for part in parts])
            for name in sorted({name for part in parts for name in part.morphs})
        },
    )


def loft(material: str, rings: Floats, colors: ArrayLike = 1.0, *, closed: bool = True) -> Part:
    """Skin (rings, points, 3). Rings that run anticlockwise and grow face the viewer."""
    index = np.arange(rings[..., 0].size).reshape(rings.shape[:2])
    if closed:
        index = np.hstack([index, index[:, :1]])
    a, b, c, d = index[:-1, :-1], index[1:, :-1], index[1:, 1:], index[:-1, 1:]
    triangles = np.stack([a, b, c, a, c, d], -1).reshape(-1, 3)
    points = rings.reshape(-1, 3)
    sides = np.linalg.norm(points[triangles] - points[np.roll(triangles, 1, 1)], axis=-1)
    triangles = triangles[sides.min(1) > 1e-9]  # a ring may have shrunk to a point
    paint = np.broadcast_to(np.asarray(colors, float), rings.shape).reshape(-1, 3).copy()
    return Part(material, points, triangles, paint, vertex_normals(points, triangles))


def morphs_of(shape: Callable[[Pose], Floats], rest: Pose, poses: Mapping[str, Pose]) -> Morphs:
    return {name: (shape(pose) - shape(rest)).reshape(-1, 3) for name, pose in poses.items()}


def vertex_normals(points: Floats, triangles: Ints) -> Floats:
    """Weighted by the angle at each corner, which does not depend on how quads were split."""
    ahead = unit(points[np.roll(triangles, -1, 1)] - points[triangles])
    behind = -np.roll(ahead, 1, 1)
    angles = np.arccos(np.clip((ahead * behind).sum(-1, keepdims=True), -1, 1))
    _, place = np.unique(points.round(6) + 0.0, axis=0, return_inverse=True)
    sums = np.zeros_like(points)
    np.add.at(sums, place[triangles], unit(np.cross(ahead, behind)) * angles)
    return unit(sums[place])


def tube(path: Floats, up: Floats, width: Floats, height: Floats, sides: int = 6) -> Floats:
    """Rings for `loft`: an ellipse with these radii, swept along a path."""
    along = unit(np.gradient(path, axis=0))
    across = unit(np.cross(up, along))
    x, y = circle(sides).T[..., None]
    wide, high = across * width[:, None], np.cross(along, across) * height[:, None]
    rings: Floats = path[:, None] + wide[:, None] * x - high[:, None] * y
    return rings


def circle(count: int) -> Floats:
    angles = np.linspace(0, 2 * np.pi, count, endpoint=False)
    return np.stack([np.cos(angles), np.sin(angles)], -1).round(12)


def spline(controls: ArrayLike, count: int, *, closed: bool = False) -> Floats:
    values = np.asarray(controls, float)
    if closed:
        values = np.concatenate([values, values[:1]])
    knots = np.linspace(0, 1, len(values))
    curve = CubicSpline(knots, values, bc_type="periodic" if closed else "natural")
    return np.asarray(curve(np.linspace(0, 1, count, endpoint=not closed)), float)


def vectors(*components: ArrayLike) -> Floats:
    return np.stack(np.broadcast_arrays(*components), -1).astype(float)


def unit(values: Floats) -> Floats:
    scaled: Floats = values / np.maximum(np.linalg.norm(values, axis=-1, keepdims=True), 1e-12)
    return scaled


def ramp(start: float, end: float, values: ArrayLike) -> Floats:
    """Smoothly from 0 at `start` to 1 at `end`."""
    t = np.clip((np.asarray(values, float) - start) / (end - start), 0, 1)
    eased: Floats = t * t * (3 - 2 * t)
    return eased


def spot(points: Floats, centre: ArrayLike, radii: ArrayLike) -> Floats:
    """A Gaussian: 1 at the centre, 0.37 at the radii."""
    offsets = (points - np.asarray(centre)) / np.asarray(radii)
    weights: Floats = np.exp(-(offsets**2).sum(-1))
    return weights


def mix(start: ArrayLike, end: ArrayLike, amount: ArrayLike) -> Floats:
    """Blend colours or vectors, by one amount for each."""
    share = np.asarray(amount, float)[..., None]
    mixed: Floats = np.asarray(start) * (1 - share) + np.asarray(end) * share
    return mixed


def turned(points: Floats, pivot: ArrayLike, degrees: ArrayLike) -> Floats:
    """Rotated about a pivot by a rotation vector."""
    matrix = Rotation.from_rotvec(np.asarray(degrees, float), degrees=True).as_matrix()
    moved: Floats = (points - np.asarray(pivot)) @ matrix.T + np.asarray(pivot)
    return moved


def rgb(code: str) -> Floats:
    """Linear light for an sRGB colour such as "#b0203a"."""
    return to_linear(np.array(list(bytes.fromhex(code[1:]))) / 255)
