"""Swelling and pushing parts of the face. The landmarks move too, so later stages follow."""

from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np

from arfx import canonical
from arfx.geometry import Box, Floats, Pixels
from arfx.media.frame import Frame
from arfx.plugin.anchors import ANCHORS
from arfx.plugin.layer_tables import Warp
from arfx.plugin.layers.base import Layer
from arfx.render.regions import Regions
from arfx.scene import Face, Scene

_CELL = 8  # pixels between the points at which the field is worked out
_LIMIT = 0.5  # of a radius, or of the size: more would fold the picture over itself
_POINTS = np.vstack([canonical.VERTICES, [ANCHORS["eye_right"]] * 5, [ANCHORS["eye_left"]] * 5])


class _Bumps(NamedTuple):
    """Points and vectors are complex numbers, x + iy in pixels."""

    centres: np.ndarray
    radii: Floats
    squeezes: Floats  # the share of its distance from the centre by which a pixel reads inwards
    shifts: np.ndarray

    def pull(self, points: np.ndarray) -> np.ndarray:
        """From each point of the result to where its colour comes from."""
        offsets = points[..., None] - self.centres
        weights = np.maximum(1 - (offsets.real**2 + offsets.imag**2) / self.radii**2, 0) ** 2
        total: np.ndarray = -(weights * (offsets * self.squeezes + self.shifts)).sum(axis=-1)
        return total


class WarpLayer(Layer[Warp]):
    def setup(self, canvas: object) -> None:
        self._warps: list[tuple[Warp, int, Floats, int]] = []
        for table in self.package.manifest.layer:
            if isinstance(table, Warp):
                point = _POINTS[table.at] if isinstance(table.at, int) else ANCHORS[table.at]
                for side in (1, -1)[: 1 + table.mirror]:
                    place = point * (side, 1, 1)
                    nearest = int(np.linalg.norm(_POINTS - place, axis=1).argmin())
                    self._warps.append((table, nearest, place - _POINTS[nearest], side))
        # An iris darts about, so an eye is placed by its corners.
        self._marks = [
            [mark] * 2 if mark < 468 else [33, 133] if mark < 473 else [263, 362]
            for _, mark, _, _ in self._warps
        ]

    def process(self, frame: Frame, scene: Scene) -> tuple[Frame, Scene]:
        rows = [row for face in scene.faces for row in self._bumps(face)]
        if not rows:
            return frame, scene
        centres, radii, squeezes, shifts = np.array(rows, np.complex64).T
        bumps = _Bumps(centres, radii.real, squeezes.real, shifts)
        regions, result = Regions(), frame.copy()
        for centre, radius in zip(bumps.centres, bumps.radii, strict=True):
            regions.add(Box.around(np.array([[centre.real, centre.imag]]), radius).aligned(_CELL))
        for hull in regions.hulls:
            if (box := hull & frame.box.aligned(_CELL)).area:
                _resample(frame, result, box, bumps)
        return result, replace(scene, faces=tuple(_moved(face, bumps) for face in scene.faces))

    def _bumps(self, face: Face) -> list[tuple[complex, float, float, complex]]:
        self.follow(face)
        millimetre = self.canvas.camera.millimetre(face.pose) / face.scale
        axes = (face.pose[0, :3] - 1j * face.pose[1, :3]) * millimetre
        centres = face.landmarks[self._marks, :2].mean(axis=1) @ (1, 1j)
        bumps = []
        for (table, _, offset, side), centre in zip(self._warps, centres, strict=True):
            amount, radius = self.number(table.amount), self.number(table.radius) * millimetre
            grow = min(max(amount * self.number(table.grow), -_LIMIT), 2 * _LIMIT)
            shift = complex(amount * (self.numbers(table.shift) * (side, 1)) @ axes[:2])
            if radius >= 1 and (grow or shift):
                shift /= max(abs(shift) / (_LIMIT * radius), 1)
                bumps.append((centre + 1000 * offset @ axes, radius, 1 - 1 / (1 + grow), shift))
        return bumps


def _resample(frame: Frame, result: Frame, box: Box, bumps: _Bumps) -> None:
    # One cell more all round, since resize repeats the outermost samples.
    x, y = (
        np.arange(start - _CELL / 2, end + _CELL, _CELL, dtype=np.float32)
        for start, end in ((box.left, box.right), (box.top, box.bottom))
    )
    points = x + 1j * y[:, None]
    sources = (points + bumps.pull(points)).view(np.float32).reshape(*points.shape, 2)
    maps: dict[tuple[int, int], Pixels] = {}
    steps = [(1, 1), *[frame.subsampling] * (len(frame.planes) - 1), (1, 1)]
    planes = zip((*frame.planes, frame.alpha), (*result.planes, result.alpha), steps, strict=True)
    for plane, target, (across, down) in planes:
        if plane is None or target is None:
            continue
        fx, fy = _CELL // across, _CELL // down
        if (across, down) not in maps:
            coarse = sources / np.array([across, down], np.float32) - np.float32(0.5)
            maps[across, down] = cv2.resize(coarse, None, fx=fx, fy=fy)[fy:, fx:]
        window = target[
            box.top // down : box.bottom // down, box.left // across : box.right // across
        ]
        places = maps[across, down][: window.shape[0], : window.shape[1]]
        window[:] = cv2.remap(
            plane, places, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE
        )


def _moved(face: Face, bumps: _Bumps) -> Face:
    """Where each landmark's colour now shows: the field's inverse, by fixed-point iteration."""
    points = moved = (face.landmarks[:, :2] @ (1, 1j)).astype(np.complex64)
    for _ in range(4):
        moved = points - bumps.pull(moved)
    return replace(face, landmarks=np.c_[moved.real, moved.imag, face.landmarks[:, 2]])
