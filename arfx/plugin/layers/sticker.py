"""A flat picture on an anchor."""

import math

import numpy as np

from arfx.geometry import Floats, Pixels, transform
from arfx.gltf.rotation import affine, from_angles, to_angles
from arfx.plugin.anchors import Spring, anchor_matrix
from arfx.plugin.layer_tables import Sticker
from arfx.plugin.layers.base import Layer
from arfx.plugin.picture import Picture
from arfx.render.canvas import Canvas
from arfx.render.shapes import grid
from arfx.resources import SHADERS
from arfx.scene import Face, Hand, Scene

# A mesh, so that a spring bends it and perspective does not crease it.
_ROWS, _COLUMNS = 9, 3
_MARGIN = 0.02  # of the picture, for the blur of its mipmaps
_MIRROR = np.diag([-1.0, 1, 1, 1])


class StickerLayer(Layer[Sticker]):
    def setup(self, canvas: Canvas) -> None:
        self._picture = Picture(canvas, self.file(self.table.image))
        self._uv = _outline(self._picture.coverage)
        self._shader = canvas.shader(SHADERS / "sprite.frag")
        if self.table.lit:
            self.needs |= {"light"}

    def draw(self, canvas: Canvas, scene: Scene) -> None:
        table, texture = self.table, self._picture.at(scene.time)
        self._shader.set(picture=texture)
        for owner in self.owners(scene, table.anchor):
            width, tint = self.number(table.size) / 1000, self.color(table.tint, table.opacity)
            height = width * texture.height / texture.width * self.number(table.stretch)
            if not (height and tint[3]):
                continue
            if table.lit:
                light = self.light(owner)
                tint[:3] *= np.minimum(np.add(light.ambient, np.multiply(light.key, 0.7)), 1)
            flat = np.zeros((len(self._uv), 3))
            flat[:, :2] = (self._uv - self.numbers(table.pivot)) * (width, -height)
            for points in self._placed(owner, flat):
                if points[:, 2].max() < -0.01:
                    pixels = canvas.camera.project(points)
                    self._shader.draw(pixels, grid(_ROWS, _COLUMNS), uv=self._uv, tint=tint)

    def _placed(self, owner: Face | Hand, flat: Floats) -> list[Floats]:
        """The picture's points in camera space, and its mirror image's, the further first."""
        table = self.table
        anchor = anchor_matrix(owner, self.canvas.camera, table.anchor, table.fit)
        scale, turns = math.hypot(*anchor[:3, 0]), self.number(table.turns)
        yaw, pitch, roll = to_angles(anchor)
        facing = from_angles(yaw * turns, pitch * turns, roll) * scale
        tilt = affine(from_angles(0, 0, -math.radians(self.number(table.rotation))))
        springs = self.state(owner, lambda: (Spring(), Spring()))
        copies = []
        for side, spring in zip((np.eye(4), _MIRROR)[: 1 + table.mirror], springs, strict=False):
            pivot = transform(anchor @ side, self.numbers(table.offset) / 1000)
            placed = affine(facing, pivot) @ side @ tilt
            points = transform(placed, flat)
            if amount := self.number(table.spring):
                # The end further from the pivot swings, whether it stands or hangs.
                along = flat[:, 1:2] / flat[abs(flat[:, 1]).argmax(), 1]
                amount = math.copysign(amount, flat[:, 1].sum() + 1e-9)
                bent = transform(spring.bend(placed, self.elapsed, amount), flat)
                points += (bent - points) * (0.4 + 0.6 * abs(along))
            copies.append(points)
        return sorted(copies, key=lambda points: points[0, 2])


def _outline(coverage: Pixels) -> Floats:
    """The mesh's UVs, drawn in around what the picture shows: clear pixels cost as much to draw."""
    height, width = coverage.shape
    rows = []
    for row, v in enumerate(np.linspace(0, 1, _ROWS)):
        # Each row spans the bands on both its sides, so no edge between rows cuts the picture.
        top, bottom = (np.add(row, (-1, 1)) / (_ROWS - 1) + (-_MARGIN, _MARGIN)) * height
        shown = np.flatnonzero(coverage[max(int(top), 0) : int(bottom) + 1].any(axis=0))
        left, right = (shown[0] / width, (shown[-1] + 1) / width) if len(shown) else (0.5, 0.5)
        rows += [(u, v) for u in np.linspace(left - _MARGIN, right + _MARGIN, _COLUMNS)]
    return np.array(rows).clip(0, 1)
