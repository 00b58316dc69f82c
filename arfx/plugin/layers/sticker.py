"""A flat picture on an anchor."""

import math

import numpy as np

from arfx.geometry import transform
from arfx.gltf.rotation import affine, from_angles
from arfx.plugin.anchors import Spring, anchor_matrix
from arfx.plugin.layer_tables import Sticker
from arfx.plugin.layers.base import Layer
from arfx.plugin.picture import Picture
from arfx.render.canvas import Canvas
from arfx.render.shader import QUAD_UV, quads
from arfx.resources import SHADERS
from arfx.scene import Scene


class StickerLayer(Layer[Sticker]):
    def setup(self, canvas: Canvas) -> None:
        self._picture = Picture(canvas, self.file(self.table.image))
        self._shader = canvas.shader(SHADERS / "sprite.frag")

    def draw(self, canvas: Canvas, scene: Scene) -> None:
        table, texture = self.table, self._picture.at(scene.time)
        self._shader.set(picture=texture)
        for owner in self.owners(scene, table.anchor):
            placed = anchor_matrix(owner, canvas.camera, table.anchor)
            placed = placed @ affine(1.0, self.numbers(table.offset) / 1000)
            if not table.turns:
                roll = math.atan2(-placed[0, 1], placed[1, 1])
                placed = affine(from_angles(0, 0, roll) * math.hypot(*placed[:3, 0]), placed[:3, 3])
            placed = placed @ affine(from_angles(0, 0, -math.radians(self.number(table.rotation))))
            if spring := self.number(table.spring):
                placed = self.state(owner, Spring).bend(placed, self.elapsed, spring)
            height = texture.height / texture.width * self.number(table.stretch)
            flat = (QUAD_UV - self.numbers(table.pivot)) * (1, -height) * self.number(table.size)
            corners = transform(placed, np.c_[flat / 1000, np.zeros(4)])
            tint = self.color(table.tint, table.opacity)
            if tint[3] and flat[:, 1].any() and (corners[:, 2] < -0.01).all():
                self._shader.draw(canvas.camera.project(corners), quads(1), uv=QUAD_UV, tint=tint)
