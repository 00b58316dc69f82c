"""The soft shadow that glasses cast on the face.

The pair is unrolled once into a blurred picture, as seen from the middle of the head. Each point
of the face looks towards the light, and reads that picture where its line meets the pair.
"""

from collections.abc import Sequence
from pathlib import Path

import cv2
import moderngl
import numpy as np

from arfx.geometry import Floats
from arfx.gltf.model import Material
from arfx.plugin import Canvas, Face
from arfx.render.solid.occluder import Occluder

from .fitting import EAR_Z, HINGE_Z, Pair
from .wearer import Seat

_AXIS_Z, _HALF_TURN, _HALF_HEIGHT = -0.075, 2.0, 0.064  # what the picture spans
_SIZE = 384, 160  # about 0.8 mm a texel
_FINE_SIZE = 768, 320


def _opacity(material: Material) -> float:
    passing = material.transmission * (1 - material.metallic) * sum(material.color[:3]) / 3
    return (1 - passing) * (material.color[3] if material.alpha_mode == "BLEND" else 1)


class Shadow(Occluder):
    """Painted on the head that hides the temples, so that it needs no pass of its own."""

    spill = 0, -0.009, 0

    def __init__(self, canvas: Canvas, pair: Pair) -> None:
        super().__init__(canvas, Path(__file__).with_name("shadow"))
        self._surface = pair.surface
        self._picture = canvas.gl.texture(_FINE_SIZE, 2)
        self._picture.repeat_x = self._picture.repeat_y = False
        unroll = _AXIS_Z, _HALF_TURN, _HALF_HEIGHT
        self.program.set(unroll=unroll, bend_span=(HINGE_Z, EAR_Z), half_width=pair.width / 2)

    def cast_by(self, materials: Sequence[Material]) -> None:
        x, y, z = self._surface.points.T
        uv = np.column_stack([np.arctan2(x, z - _AXIS_Z) / _HALF_TURN, y / _HALF_HEIGHT]) / 2 + 0.5
        columns, rows = np.clip(uv * _SIZE, 0, np.subtract(_SIZE, 1)).astype(int).T
        blocked = np.array(list(map(_opacity, materials)), np.float32)[self._surface.materials]
        cover = np.zeros(_SIZE[::-1], np.float32)
        np.maximum.at(cover, (rows, columns), blocked)
        closed = cv2.morphologyEx(cover, cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8))
        blurred = np.dstack([cv2.GaussianBlur(closed, (0, 0), sigma) for sigma in (1.4, 3.4)])
        self._picture.write(cv2.convertScaleAbs(cv2.resize(blurred, _FINE_SIZE), alpha=255))

    def place(self, seat: Seat, strength: float) -> None:
        where = *seat.to_head[:3, 3], seat.to_head[0, 0]
        self.program.set(seat=where, lifts=seat.bends[1::2], strength=strength)

    def draw(self, face: Face, projection: Floats) -> None:
        # Much of a room's light comes from above, wherever the key light is.
        left, up, _ = np.add(face.light.direction, (0, 0.5, 0)) @ face.pose[:3, :3]
        self.program.set(slant=(0.3 * left, min(max(0.4 * up, 0), 0.36)))
        # Up to 1080p a texel is too small to see, and smoothing it doubles the cost in software.
        self._picture.filter = (
            moderngl.LINEAR if min(self.canvas.camera) > 1080 else moderngl.NEAREST,
        ) * 2
        self._picture.use(0)
        super().draw(face, projection)
