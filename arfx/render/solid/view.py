"""Where a posed model lies in the picture, judged by its outermost vertices."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from arfx.geometry import Box, Camera, Floats
from arfx.gltf.model import Pose
from arfx.render.shader import corners
from arfx.render.solid.parts import Part


class Lens(NamedTuple):
    camera: Camera
    focal: float
    near: float
    far: float

    def pixels(self, points: Floats) -> Floats:
        """(3, N) in camera space to (2, N) pixels."""
        (width, height), scale = self.camera, self.focal / np.maximum(-points[2], self.near)
        return np.array([width / 2 + points[0] * scale, height / 2 - points[1] * scale])

    def projection(self, pixels_to_clip: Floats) -> Floats:
        """From camera space to clip space, transposed for GLSL."""
        (width, height), focal, near, far = self
        to_pixels = np.array([[focal, 0, -width / 2], [0, -focal, -height / 2], [0, 0, -1]])
        projection = np.zeros((4, 4), np.float32)
        projection[(0, 1, 3), :3] = pixels_to_clip @ to_pixels
        projection[2, 2:] = (far + near) / (near - far), 2 * far * near / (near - far)
        return projection.T


class View(NamedTuple):
    lens: Lens
    nearest: float  # the distance to the nearest point that is drawn
    parts: list[Part]  # those that may reach the picture, nearest first
    outlines: list[Floats]  # (N, 2) pixels, whose hulls cover those parts


class Extent:
    """Every part's probes, in one array."""

    def __init__(self, parts: Sequence[Part]) -> None:
        self._parts = parts
        self._starts = np.cumsum([0, *(len(part.probes.slots) for part in parts)])
        self._spans = [slice(*ends) for ends in pairwise(self._starts.tolist())]
        self._points = np.ones((self._starts[-1], 4), np.float32)
        self._slots = np.zeros(self._starts[-1], int)
        for part, span in zip(parts, self._spans, strict=True):
            self._points[span, :3], self._slots[span] = part.probe_points(), part.probes.slots

    def morph(self, pose: Pose) -> None:
        """Morph the parts, and their probes with them."""
        for part, span in zip(self._parts, self._spans, strict=True):
            if part.morph(pose):
                self._points[span, :3] = part.probe_points()

    def view(self, matrices: Floats, camera: Camera, focal: float) -> View | None:
        """None if nothing of the model is in the picture."""
        points = np.einsum("pij,pj->ip", matrices.take(self._slots, axis=0), self._points)
        distances, starts = -points[2], self._starts[:-1]
        if not (np.isfinite(points).all() and (distances > 0).any()):
            return None
        nearest, far = float(distances.min()), 1.5 * float(distances.max())
        lens = Lens(camera, focal, max(0.3 * nearest, far / 1000), far)
        order = np.argsort(np.add.reduceat(distances, starts) / np.diff(self._starts)).tolist()
        if nearest < lens.near:  # what passes the lens has no outline
            return View(
                lens, lens.near, [self._parts[i] for i in order], [corners(Box(0, 0, *camera))]
            )

        pixels = lens.pixels(points)
        low, high = np.minimum.reduceat(pixels, starts, 1), np.maximum.reduceat(pixels, starts, 1)
        margin = 0.03 * (high - low) + 4
        inside = ((high + margin > 0) & (low - margin < np.array(camera)[:, None])).all(axis=0)
        shown = [index for index in order if inside[index]]
        outlines = [pixels[:, self._spans[index]].T for index in shown]
        return (
            View(lens, nearest, [self._parts[index] for index in shown], outlines)
            if shown
            else None
        )
