"""The soft shadow that glasses cast on the face.

The pair is unrolled once into a blurred picture, as seen from the middle of the head. Each point
of the face looks towards the light, and reads that picture where its line meets the pair.
"""

from collections.abc import Sequence
from pathlib import Path

import cv2
import moderngl
import numpy as np

from arfx import canonical
from arfx.geometry import Box, Floats, transform
from arfx.gltf.model import Material
from arfx.render.canvas import Canvas
from arfx.scene import Face

from .fitting import Pair, bend_share
from .wearer import Seat

_AXIS_Z, _HALF_TURN, _HALF_HEIGHT = -0.075, 2.0, 0.064  # what the picture spans
_SIZE = 384, 160  # about 0.8 mm a texel
_WRAP = 0.28  # the radius that a usual front is bent to
# The shadow dies away at the face's outline, where it would otherwise end in a hard edge.
_INSIDE = np.ones(len(canonical.VERTICES))
_INSIDE[canonical.OVAL] = 0


def _unrolled(x: Floats, y: Floats, z: Floats) -> Floats:
    turn = np.arctan2(x, z - _AXIS_Z)
    return np.column_stack([turn / _HALF_TURN, y / _HALF_HEIGHT]) / 2 + 0.5


def _opacity(material: Material) -> float:
    passing = material.transmission * (1 - material.metallic) * sum(material.color[:3]) / 3
    return (1 - passing) * (material.color[3] if material.alpha_mode == "BLEND" else 1)


class Shadow:
    def __init__(self, canvas: Canvas, pair: Pair) -> None:
        self._canvas, self._pair = canvas, pair
        self._shader = canvas.shader(Path(__file__).with_name("shadow.frag"))
        cells = (_unrolled(*pair.surface.points.T) * _SIZE).astype(int)
        self._columns, self._rows = np.clip(cells, 0, np.subtract(_SIZE, 1)).T
        self._span = (self._rows.min() - 5) / _SIZE[1], (self._rows.max() + 5) / _SIZE[1]
        self._opacities: list[float] = []

    def cast_by(self, materials: Sequence[Material]) -> None:
        opacities = list(map(_opacity, materials))
        if opacities == self._opacities:
            return
        self._opacities = opacities
        cover = np.zeros(_SIZE[::-1], np.float32)
        blocked = np.array(opacities, np.float32)[self._pair.surface.materials]
        np.maximum.at(cover, (self._rows, self._columns), blocked)
        cover = cv2.morphologyEx(cover, cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8))
        sharp, soft = (cv2.GaussianBlur(cover, (0, 0), sigma) for sigma in (1.4, 3.8))
        picture = self._canvas.gl.texture(_SIZE, 2, np.dstack([sharp, soft]), dtype="f4")
        picture.repeat_x = picture.repeat_y = False
        self._shader.set(cover=picture)

    def draw(self, face: Face, points: Floats, seat: Seat, strength: float) -> None:
        """`points` are the face's landmarks in head space."""
        x, y, z = ((points[: len(_INSIDE)] - seat.to_head[:3, 3]) / seat.to_head[0, 0]).T
        # Much of a room's light comes from above, wherever the key light is.
        left, up, _ = np.add(face.light.direction, (0, 0.5, 0)) @ face.pose[:3, :3]
        # The front shades what lies behind it; further out, the temples shade what they pass.
        frontal = np.clip((self._pair.width / 2 - 0.003 - np.abs(x)) / 0.006, 0, 1)
        ahead = frontal * (-x * x / (2 * _WRAP) - z)
        gap = np.clip(ahead, 0.005, 0.022)
        bent = (1 - frontal) * bend_share(z) * np.where(x > 0, seat.bends[1], seat.bends[3])
        uv = _unrolled(x + gap * 0.4 * left * frontal, y + gap * 0.45 * up - bent, z + ahead)
        heights = uv[canonical.TRIANGLES, 1]
        reached = (heights.max(axis=1) > self._span[0]) & (heights.min(axis=1) < self._span[1])
        triangles = canonical.TRIANGLES[reached]
        if not len(triangles):
            return
        # Triangles reach well past the shadow, and every touched pixel costs time.
        corners = triangles.ravel()
        trimmed = points[corners]
        trimmed[:, 1] += (uv[corners, 1].clip(*self._span) - uv[corners, 1]) * 2 * _HALF_HEIGHT
        box = Box.around(self._canvas.camera.project(transform(face.pose, trimmed)), 2)
        pixels, gl = face.landmarks[: len(_INSIDE), :2], self._canvas.gl
        if self._canvas.touch(box).area:
            gl.enable(moderngl.CULL_FACE)
            gl.front_face = "cw"
            self._shader.draw_untouched(
                pixels, triangles, uv=uv, blur=gap / 0.022, depth=_INSIDE * strength
            )
