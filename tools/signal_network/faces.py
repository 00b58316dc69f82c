"""Generates faces of varied shape, expression, pose, camera and noise."""

from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from arfx.geometry import Floats
from tools.signal_network import mesh, rig

STATISTICS = Path(__file__).with_name("statistics.npz")


class Faces(NamedTuple):
    ours: Floats  # the view our tracker would give
    theirs: Floats  # the view MediaPipe's would give
    shape: Floats  # in head space
    amounts: dict[str, Floats]  # of each of the rig's movements
    real_mouth: Floats  # 1 where the mouth is mostly a shape from footage, which has no amounts


class FaceGenerator:
    def __init__(self, count: int, rng: np.random.Generator) -> None:
        self._count, self._rng = count, rng
        with np.load(STATISTICS) as stored:
            self._measured: dict[str, Floats] = dict(stored)

    def generate(self) -> Faces:
        rng, measured = self._rng, self._measured
        rest = with_lips_apart(measured["rest"], np.array(0.0))
        expression, amounts, real_mouth = self._expression()
        own_aperture = rng.uniform(0.55, 1.25, self._count)

        shape = with_lids(rest + self._identity(), own_aperture[:, None] + self._normal(2) * 0.05)
        shape = with_lips_apart(shape, rng.exponential(0.04, self._count)) + expression
        shape += np.tensordot(self._noise(60, 1.0), measured["wobble"], 1) * _WOBBLES
        shape = _with_eyes_closing(shape, self._openness())
        shape = with_lips_apart(shape, mesh.lip_gap(shape).clip(0))

        ours = self._photograph(shape)
        theirs = ours + ours @ measured["gap_slope"] + measured["gap_offset"]
        theirs += self._noise(60, 0.8) @ measured["gap_noise"]
        ours = ours + self._noise(ours.shape[1], 0.03)
        return Faces(ours, theirs, shape, amounts, real_mouth)

    def _normal(self, *shape: int) -> Floats:
        return self._rng.standard_normal((self._count, *shape))

    def _noise(self, size: int, most: float) -> Floats:
        return self._normal(size) * self._rng.uniform(0, most, (self._count, 1))

    def _chance(self, share: float) -> Floats:
        return (self._rng.random(self._count) < share).astype(float)

    def _identity(self) -> Floats:
        features = [*rig.FEATURES.values()]
        for left in rig.PAIRED_FEATURES.values():
            features += [left + mesh.mirrored(left), 0.2 * (left - mesh.mirrored(left))]
        shape = np.tensordot(self._normal(len(features)), features, 1)
        # Smooth random fields supply whatever the named features miss.
        distances = np.linalg.norm(mesh.CANONICAL[:, None] - mesh.CANONICAL, axis=-1)
        for reach, centimetres in ((4.0, 0.15), (1.2, 0.06)):
            kernel = np.exp(-((distances / reach) ** 2))
            kernel *= centimetres / np.linalg.norm(kernel, axis=1, keepdims=True)
            field = kernel @ self._normal(len(kernel), 3)
            shape += 0.75 * field + 0.45 * mesh.mirrored(field)
        return shape * self._rng.uniform(0.4, 1.2, (self._count, 1, 1))

    def _expression(self) -> tuple[Floats, dict[str, Floats], Floats]:
        rng, count = self._rng, self._count
        movements: dict[str, Floats] = {}
        amounts: dict[str, Floats] = {}
        for name, (share, movement) in rig.EXPRESSIONS.items():
            movements[name], amounts[name] = movement, self._chance(share) * rng.random(count)
        for stem, (share, left) in rig.PAIRED_EXPRESSIONS.items():
            amount = self._chance(share) * rng.random(count)
            for name, movement in (f"{stem}Left", left), (f"{stem}Right", mesh.mirrored(left)):
                movements[name] = movement
                amounts[name] = amount * (1 - self._chance(0.15) * rng.random(count))
        for name, (centimetres, movement) in rig.LOOKS.items():
            movements[name], amounts[name] = movement, self._normal().clip(-2.8, 2.8) * centimetres

        # Mouths are blends of those in real footage, or the rig's, or at rest.
        real, drawn, _ = rng.multinomial(1, (0.35, 0.5, 0.15), count).T
        for name in amounts:
            if name.startswith(("mouth", "jaw", "lip")):
                amounts[name] *= drawn + 0.35 * real
        shapes = self._measured["mouth_shapes"]
        blends = rng.dirichlet(np.full(len(shapes), 0.06), count).T * rng.uniform(0.3, 1.4, count)
        weights = np.vstack([*amounts.values(), blends * real])
        return np.tensordot(weights.T, [*movements.values(), *shapes], 1), amounts, real

    def _openness(self) -> Floats:
        """For each eye: blinks, winks and everything between."""
        closing = self._chance(0.3) * self._rng.uniform(0, 1.15, self._count)
        each = closing[:, None] * (1 + 0.08 * self._normal(2))
        each[:, 0] *= 1 - self._chance(0.25) * self._rng.random(self._count) ** 0.5
        openness: Floats = 1 - self._rng.permuted(each, axis=1).clip(0, 1.02)
        return openness

    def _photograph(self, faces: Floats) -> Floats:
        wide = 1 + self._chance(0.3)
        yaw = (self._normal() * 0.26 * wide).clip(-1.15, 1.15)
        pitch = (self._normal() * 0.17 * wide + 0.05).clip(-0.7, 0.7)
        faces = (
            faces
            + (yaw * self._rng.uniform(0.3, 1.3, self._count))[:, None, None]
            * self._measured["by_yaw"]
        )
        turns = np.array([cv2.Rodrigues(axis)[0] for axis in np.stack([pitch, yaw, 0 * yaw], 1)])
        faces = faces @ turns.mT
        # The mean face was seen through a lens already, so the camera can also be a longer one.
        nearness = self._rng.uniform(-1 / 120, 1 / 60, (self._count, 1, 1))
        return mesh.view(faces / (1 - faces[..., 2:] * nearness))


# Lids, irises and brows are moved on purpose; chance movements of them would blur the labels.
_WOBBLES = np.ones((len(mesh.CANONICAL), 1))
_WOBBLES[np.concatenate([*mesh.EYE.values(), *mesh.BROW.values()])] = 0.5


def with_lids(faces: Floats, apertures: Floats, upper_share: float = 0.65) -> Floats:
    faces = faces.copy()
    for side, wanted in zip(mesh.SIDES, apertures.T, strict=True):
        upper, lower = mesh.UPPER_LID[side], mesh.LOWER_LID[side]
        growth = wanted / mesh.aperture(faces, side).clip(0.1) - 1
        change = (faces[..., upper, 1] - faces[..., lower, 1]) * growth[..., None]
        faces[..., upper, 1] += upper_share * change
        faces[..., lower, 1] -= (1 - upper_share) * change
    return faces


def _with_eyes_closing(faces: Floats, openness: Floats) -> Floats:
    apertures = np.stack([mesh.aperture(faces, side) for side in mesh.SIDES], axis=-1)
    faces = with_lids(faces, apertures.clip(0.1) * openness, upper_share=0.85)
    for side, amount in zip(mesh.SIDES, openness.T, strict=True):
        faces[:, mesh.IRIS[side], 1] -= 0.2 * (1 - amount[:, None])
    return faces


def with_lips_apart(faces: Floats, gap: Floats) -> Floats:
    amount = (gap - mesh.lip_gap(faces)) / mesh.lip_gap(rig.PART_LIPS)
    parted: Floats = faces + amount[..., None, None] * rig.PART_LIPS
    return parted
