"""The layer for a large, mostly opaque model: drawn as 8-bit sRGB, and pasted as a cutout."""

import math

import cv2
import numpy as np

from arfx.geometry import Box, Floats
from arfx.render.canvas import Canvas
from arfx.render.cutout import Cutout
from arfx.render.solid.layer import Grid, Layer
from arfx.scene import Light

# Textured shading is three times as dear in software, so in video it gets only so many samples.
_TEXTURED_SAMPLES, _COARSEST = 330_000, 0.7


class DirectLayer(Layer):
    defines = {"SIGNAL_OUT": 1}
    _format = "f1"

    def __init__(self, canvas: Canvas, textured: bool) -> None:
        super().__init__(canvas, thin=False)
        self._textured = textured

    def _compile(self, kinds: tuple[str, ...]) -> None:
        """OpenCV does its smoothing."""

    def grid(self, parts: list[Floats], axis: Floats, light: Light, reach: float) -> Grid | None:
        outline = np.vstack(parts)
        margin = reach + self._margin(outline, light)
        box = Box.around(outline, margin).aligned(2) & self._canvas.frame.box
        if not box.area:
            return None
        density = 2.0 if 4 * box.area <= self._samples() else 1.0
        if self._textured and self._hurried and box.area > _TEXTURED_SAMPLES:
            density = max(math.sqrt(_TEXTURED_SAMPLES / box.area), _COARSEST)
        width, height = math.ceil(density * box.width), math.ceil(density * box.height)
        from_pixels = np.diag([width / box.width, height / box.height, 1])
        from_pixels[:2, 2] = -from_pixels[:2, :2] @ box[:2]
        return Grid(from_pixels, (width, height), density, [box])

    def finish(self, grid: Grid, light: Light) -> Box:
        rgba = np.empty((*grid.size[::-1], 4), np.uint8)
        self._drawn.target.read_into(rgba, (0, 0, *grid.size), components=4)
        self._canvas.reset_state()
        # This slight blur hides the steps of edges, for a tenth of the cost of finding the edges.
        self._canvas.paste(Cutout(grid.boxes[0], cv2.GaussianBlur(rgba, (3, 3), 0)))
        return grid.boxes[0]
