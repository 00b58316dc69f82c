"""The layer for a large, mostly opaque model: drawn as 8-bit sRGB, and pasted as a cutout."""

import cv2
import numpy as np

from arfx.geometry import Box, Floats
from arfx.render.canvas import Canvas
from arfx.render.cutout import Cutout
from arfx.render.solid.layer import Grid, Layer
from arfx.scene import Light


class DirectLayer(Layer):
    defines = {"SIGNAL_OUT": 1}
    _format = "f1"

    def __init__(self, canvas: Canvas) -> None:
        super().__init__(canvas, thin=False)

    def _compile(self, kinds: tuple[str, ...]) -> None:
        """OpenCV does its smoothing."""

    def grid(self, parts: list[Floats], axis: Floats, light: Light, reach: float) -> Grid | None:
        outline = np.vstack(parts)
        margin = reach + self._margin(outline, light)
        box = Box.around(outline, margin).aligned(2) & self._canvas.frame.box
        if not box.area:
            return None
        density = 2 if 4 * box.area <= self._samples() else 1
        from_pixels = np.diag([density, density, 1.0])
        from_pixels[:2, 2] = -density * box.left, -density * box.top
        return Grid(from_pixels, (density * box.width, density * box.height), density, [box])

    def finish(self, grid: Grid, light: Light) -> Box:
        rgba = np.empty((*grid.size[::-1], 4), np.uint8)
        self._drawn.target.read_into(rgba, (0, 0, *grid.size), components=4)
        self._canvas.reset_state()
        # This slight blur hides the steps of edges, for a tenth of the cost of finding the edges.
        self._canvas.paste(Cutout(grid.boxes[0], cv2.GaussianBlur(rgba, (3, 3), 0)))
        return grid.boxes[0]
