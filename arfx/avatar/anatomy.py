"""Measuring a model at rest: which vertices are its head, and how that head fits a real one."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from arfx.avatar.clipping import clipped
from arfx.geometry import Floats, Ints
from arfx.gltf.model import Model, Primitive
from arfx.gltf.rotation import affine
from arfx.gltf.vrm1 import Expression

# In head space: a real head with short hair and its ears, and a little to spare.
_WIDTH, _HEIGHT, _CHIN, _MIDDLE = 0.205, 0.275, -0.115, -0.03


class Anatomy:
    """Arrays here have a row for each vertex of each of `model.parts()`, in order."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._pose = model.rest_pose()
        self._parts = model.parts()
        ends = np.cumsum([len(primitive.positions) for _, primitive in self._parts])
        self._spans = [
            slice(e - len(p.positions), e) for e, (_, p) in zip(ends, self._parts, strict=True)
        ]
        self.points: Floats = np.vstack([model.points(self._pose, *part) for part in self._parts])

    def carried_by(self, nodes: Ints) -> Floats:
        """The share of each vertex's motion that comes from these nodes."""
        inside = np.zeros(len(self._model.nodes))
        inside[nodes] = 1
        shares = np.zeros(len(self.points))
        for span, (index, primitive) in zip(self._spans, self._parts, strict=True):
            skin = self._model.nodes[index].skin
            if skin is None or primitive.joints is None or primitive.weights is None:
                shares[span] = inside[index]
            else:
                joints = self._model.skins[skin].joints[primitive.joints]
                shares[span] = (inside[joints] * primitive.weights).sum(axis=1)
        return shares

    def motion(self, expressions: Iterable[Expression]) -> Floats:
        """How far these expressions' morphs move each vertex, in its mesh's units."""
        morphs: dict[int, set[int]] = {}
        for expression in expressions:
            for bind in expression.morph_target_binds:
                morphs.setdefault(bind.node, set()).add(bind.index)
        distances = np.zeros(len(self.points))
        for span, (index, primitive) in zip(self._spans, self._parts, strict=True):
            for morph in (primitive.morphs[number] for number in morphs.get(index, ())):
                distances[span][morph.vertices] += np.linalg.norm(morph.positions, axis=1)
        return distances

    def centre_of(self, expressions: Iterable[Expression]) -> Floats | None:
        motion = self.motion(expressions)
        return np.average(self.points, axis=0, weights=motion) if motion.any() else None

    def cut(self, levels: Floats) -> Model:
        """The part of the model where `levels`, one for each vertex, is at least 0."""
        primitives: dict[int, list[Primitive]] = {index: [] for index, _ in self._parts}
        for span, (index, primitive) in zip(self._spans, self._parts, strict=True):
            if (levels[span] >= 0).any():
                primitives[index].append(clipped(primitive, levels[span]))
        nodes, meshes = list(self._model.nodes), list(self._model.meshes)
        for index, remaining in primitives.items():
            mesh = meshes[nodes[index].mesh or 0]
            nodes[index] = replace(nodes[index], mesh=len(meshes) if remaining else None)
            if remaining:
                meshes.append(replace(mesh, primitives=tuple(remaining)))
        return replace(self._model, nodes=tuple(nodes), meshes=tuple(meshes))


def fit_head(points: Floats, eyes: Floats | None) -> Floats:
    """4x4, to head space from a model's, so that its head about encloses a real one."""
    low, high = points.min(axis=0), points.max(axis=0)
    middle, extent = (low + high) / 2, high - low
    if extent[:2].min() <= extent.max() / 100:
        return _placed(_HEIGHT / max(extent.max(), 1e-9), middle, (0, _CHIN + _HEIGHT / 2, _MIDDLE))
    middle[0] = middle[0] if eyes is None else eyes[0]
    # Hair hangs lower than the chin, but not down the middle of the face.
    front = (np.abs(points[:, 0] - middle[0]) < extent[0] / 8) & (points[:, 2] >= middle[2])
    chin = points[front, 1].min() if front.any() else low[1]
    height = max(high[1] - chin, extent[1] / 4)
    # Ears, hats and pigtails stand out from the skull, so measure it at the eyes and below.
    level = np.abs(points[:, 1] - (chin + 0.45 * height if eyes is None else eyes[1])) < height / 5
    band = points[level] if level.any() else points
    width, _, _ = np.ptp(band, axis=0)
    by_height = _HEIGHT / height
    scale = np.clip(_WIDTH / max(width, 1e-9), by_height, by_height * 1.5)
    scale = min(scale, 3 * _WIDTH / extent[0])
    # A ponytail must not push the face forward.
    depth = min(np.ptp(band[:, 2]), 0.24 / scale)
    anchor = np.array([middle[0], chin, band[:, 2].max() - depth / 2])
    shortfall = max(_HEIGHT - height * scale, 0)
    return _placed(scale, anchor, (0, _CHIN + shortfall / 3, _MIDDLE))


def _placed(scale: float, anchor: Floats, place: tuple[float, float, float]) -> Floats:
    return affine(float(scale), place - anchor * scale)
