"""The layer for a large, mostly opaque model: drawn as 8-bit sRGB, and pasted as a cutout."""

import cv2
import numpy as np

from arfx.geometry import Box, Floats
from arfx.render.canvas import Canvas
from arfx.render.cutout import Cutout
from arfx.render.solid.layer import Grid, Layer
from arfx.scene import Light

_SMOOTHING = 0.7  # samples: the least blur that hides steps at one sample a pixel
_COARSEST = 0.7  # samples along a pixel's side, in footage so soft that more would be wasted


class DirectLayer(Layer):
    defines = {"SIGNAL_OUT": 1}
    _format = "f1"

    def __init__(self, canvas: Canvas) -> None:
        super().__init__(canvas, thin=False)

    def _compile(self, kinds: tuple[str, ...]) -> None:
        """OpenCV does its smoothing."""

    def grid(self, parts: list[Floats], axis: Floats, light: Light) -> Grid | None:
        outline = np.vstack(parts)
        box = Box.around(outline, self._margin(outline, light)).aligned(2) & self._canvas.frame.box
        if not box.area:
            return None
        density = min(max(_SMOOTHING / max(light.softness, _SMOOTHING), _COARSEST), 1)
        density = 2 if 4 * box.area <= self._samples() else density
        width, height = (max(round(side * density), 1) for side in (box.width, box.height))
        stretch = np.diag([width / box.width, height / box.height, 1])
        shift = np.array([[1, 0, -box.left], [0, 1, -box.top], [0, 0, 1]])
        return Grid(stretch @ shift, (width, height), density, [box])

    def finish(self, grid: Grid, light: Light) -> Box:
        rgba = np.empty((*grid.size[::-1], 4), np.uint8)
        self._drawn.target.read_into(rgba, (0, 0, *grid.size), components=4)
        self._canvas.reset_state()
        self._canvas.paste(Cutout(grid.boxes[0], cv2.GaussianBlur(rgba, (3, 3), 0)))
        return grid.boxes[0]
