"""The offscreen picture that a model is drawn into, and how it reaches the canvas smoothly.

Small or thin models are supersampled, on a grid that moves and rolls with them, so that their
edges hold still. Large ones get one sample a pixel and a blur along their edges. On software
OpenGL, 4x multisampling costs about as much as 2x2 supersampling and leaves highlights jagged.
"""

import math
from collections.abc import Mapping
from functools import reduce
from operator import or_
from typing import NamedTuple

import cv2
import moderngl
import numpy as np

from arfx.geometry import Box, Floats
from arfx.render.canvas import Canvas
from arfx.render.shader import corners
from arfx.render.solid.program import Program
from arfx.scene import Light

_SOFTWARE = ("llvmpipe", "softpipe", "swiftshader", "software", "basic render")
_FEW_SAMPLES, _MANY_SAMPLES = 170_000, 4_000_000  # what one draw may spend
_SHARPEST = 0.45  # any narrower filter lets steps show
_WIDEST = 0.95  # the blur, in texels, that three bilinear reads can give
_HALVED = 2  # from this density on, samples are averaged in fours first
_VISIBLE_GRAIN = 0.004
_CELL, _BAND = 8, 64  # pixels
_KEPT = 120  # uses of other sheets that an idle one outlasts


class Grid(NamedTuple):
    """The samples of one draw."""

    from_pixels: Floats  # 3x3, affine
    size: tuple[int, int]
    density: float  # samples along one pixel's side
    boxes: list[Box]  # the pixels that the model may cover

    @property
    def to_clip(self) -> Floats:
        """3x3, from the frame's pixels."""
        across, down = self.size
        matrix: Floats = (
            np.array([[2 / across, 0, -1], [0, 2 / down, -1], [0, 0, 1]]) @ self.from_pixels
        )
        return matrix


class _Sheet(NamedTuple):
    texture: moderngl.Texture
    target: moderngl.Framebuffer
    depth_only: moderngl.Framebuffer | None
    last_use: int


class Layer:
    defines: Mapping[str, object] = {}  # for the programs that draw into it
    _format = "f2"

    def __init__(self, canvas: Canvas, thin: bool) -> None:
        self._canvas, self._thin = canvas, thin
        self.software = any(name in canvas.gl.info["GL_RENDERER"].lower() for name in _SOFTWARE)
        self._sheets: list[_Sheet] = []
        self._uses = 0
        self._filters: dict[str, tuple[Program, moderngl.VertexArray]] = {}
        self._compile(("HALVE", "BLUR", "GRAIN") if thin else ("HALVE", "BLUR", "GRAIN", "EDGES"))

    def _compile(self, kinds: tuple[str, ...]) -> None:
        """Drivers finish compiling at the first draw, which must not stall a running video."""
        sheet = self._use_sheet((2, 2), depth=False)
        for kind in kinds:
            program = Program(self._canvas, "layer", {kind: 1})
            self._filters[kind] = program, self._canvas.gl.vertex_array(program.gl, [])
            self._canvas.reset_state()
            if kind == "HALVE":
                self._canvas.gl.disable(moderngl.BLEND)
                self._use_sheet((2, 2), depth=False)
            self._quad(kind, sheet, (2, 2), np.zeros((2, 3))).render(moderngl.TRIANGLE_STRIP, 4)

    def grid(self, parts: list[Floats], axis: Floats, light: Light, reach: float) -> Grid | None:
        """Samples within `reach` of the hulls of `parts`, each (N, 2) pixels, if in the picture.

        `axis` holds two pixels: the grid's origin, and a point in the direction of its rows.
        """
        outline = np.vstack(parts)
        margin = reach + self._margin(outline, light)
        box = Box.around(outline, margin).aligned(2) & self._canvas.frame.box
        if not box.area:
            return None
        samples = self._samples()
        if not self._thin and 4 * box.area > samples:
            # A border, so that smoothing at the picture's edge has something to read.
            shift = np.array([[1.0, 0, 4 - box.left], [0, 1, 4 - box.top], [0, 0, 1]])
            return Grid(shift, (box.width + 8, box.height + 8), 1, _bands(parts, box, margin))

        x, y = axis[1] - axis[0]
        angle = math.atan2(y, x) if self._thin else 0.0
        turn = np.array([[math.cos(angle), math.sin(angle)], [-math.sin(angle), math.cos(angle)]])
        turned, seen = (outline - axis[0]) @ turn.T, (corners(box) - axis[0]) @ turn.T
        low = np.maximum(turned.min(axis=0) - margin, seen.min(axis=0) - 4)
        high = np.minimum(turned.max(axis=0) + margin, seen.max(axis=0) + 4)
        if (high <= low).any():
            return None
        # Soft footage needs fewer samples, and the blur's reads can span only so many.
        softness = max(light.softness, _SHARPEST)
        density = min(math.sqrt(samples / np.prod(high - low)), max(2 * _WIDEST / softness, 2), 4)
        if density < _HALVED:
            density = min(max(_WIDEST / softness, 0.9), 1.5)
        low, high = 2 * np.floor(low * density / 2), 2 * np.ceil(high * density / 2)
        from_pixels = np.eye(3)
        from_pixels[:2, :2] = density * turn
        from_pixels[:2, 2] = -density * turn @ axis[0] - low
        size = int(high[0] - low[0]), int(high[1] - low[1])
        return Grid(from_pixels, size, density, [box])

    @staticmethod
    def _margin(outline: Floats, light: Light) -> float:
        return 2 + 2 * light.softness + 0.01 * float(np.ptp(outline, axis=0).max())

    @property
    def _hurried(self) -> bool:
        return self.software and self._canvas.frame.time is not None  # a still can wait

    def _samples(self) -> int:
        return _FEW_SAMPLES if self._hurried else _MANY_SAMPLES

    def begin(self, grid: Grid) -> tuple[moderngl.Framebuffer, moderngl.Framebuffer]:
        """Bind an empty sheet whose viewport is the grid. Returns it, and its depth alone."""
        self._drawn = _, target, depth_only, _ = self._use_sheet(grid.size, depth=True)
        assert depth_only is not None
        depth_only.viewport = target.viewport
        return target, depth_only

    def finish(self, grid: Grid, light: Light) -> Box:
        """Blend what was drawn onto the canvas, and return a box around what it touched."""
        canvas, sheet, size, density = self._canvas, self._drawn, grid.size, grid.density
        canvas.gl.enable_only(moderngl.NOTHING)
        softness = max(light.softness, _SHARPEST)
        if density >= _HALVED:
            half = size[0] // 2, size[1] // 2
            halved = self._use_sheet(half, depth=False)
            whole = np.array([[2, 0, -1], [0, 2, -1]])
            self._quad("HALVE", sheet, size, whole).render(moderngl.TRIANGLE_STRIP, 4)
            sheet, size, density = halved, half, density / 2
        # A bilinear read blurs by a sixth of a texel squared.
        spread = math.sqrt(max(min(softness * density, _WIDEST) ** 2 - 1 / 6, 0.1))
        if grid.density < _HALVED:
            spread = max(spread, 0.7)
        kind = "GRAIN" if light.grain > _VISIBLE_GRAIN else "BLUR"
        if grid.density == 1 and softness < 0.75:
            kind, spread = "EDGES", 1

        to_pixels = (np.linalg.inv(grid.from_pixels) * (*grid.size, 1))[:2]
        canvas.reset_state()
        to_clip = to_pixels * 2 / np.array(canvas.camera)[:, None] - (0, 0, 1)
        seed = (canvas.frame.time or 0) * 97 % 61
        quad = self._quad(kind, sheet, size, to_clip, spread, grain=light.grain, seed=seed)
        for box in grid.boxes:
            canvas.touch(box)
            quad.render(moderngl.TRIANGLE_STRIP, 4)
        return reduce(or_, grid.boxes)

    def _quad(
        self,
        kind: str,
        sheet: _Sheet,
        used: tuple[int, int],
        to_clip: Floats,
        spread: float = 1,
        **values: float,
    ) -> moderngl.VertexArray:
        program, quad = self._filters[kind]
        width, height = sheet.texture.size
        extent, step = (used[0] / width, used[1] / height), (spread / width, spread / height)
        program.set(to_clip=to_clip.T, extent=extent, step_size=step, **values)
        sheet.texture.use(0)
        return quad

    def _use_sheet(self, size: tuple[int, int], depth: bool) -> _Sheet:
        """Clearing a whole sheet is far quicker than clearing a part, so each fits its job."""
        gl, (width, height) = self._canvas.gl, size
        wanted = int(width * 1.12) + 32, int(height * 1.2) + 32
        for sheet in self._sheets:
            across, down = sheet.texture.size
            fits = width <= across and height <= down and across * down < 1.6 * math.prod(wanted)
            if fits and (sheet.depth_only is not None) == depth:
                break
        else:
            texture = gl.texture(wanted, 4, dtype=self._format)
            texture.repeat_x = texture.repeat_y = False
            buffer = gl.depth_renderbuffer(wanted) if depth else None
            depth_only = gl.framebuffer((), buffer) if depth else None
            sheet = _Sheet(texture, gl.framebuffer(texture, buffer), depth_only, 0)
        self._uses += 1
        others = [s for s in self._sheets if s is not sheet and s.last_use > self._uses - _KEPT]
        self._sheets = [sheet._replace(last_use=self._uses), *others]
        sheet.target.use()
        sheet.target.clear()
        sheet.target.viewport = (0, 0, width, height)
        return sheet


def _bands(parts: list[Floats], box: Box, margin: float) -> list[Box]:
    """Strips that follow the model's outline: a bust fills only half of its box."""
    cells = np.zeros((box.height // _CELL + 1, box.width // _CELL + 1), np.uint8)
    reach = math.ceil(margin / _CELL + 0.5)
    # Padded, so that a part just outside the box still reaches in.
    cells = np.pad(cells, reach)
    for pixels in parts:
        places = ((pixels - box[:2]) / _CELL + reach).clip(-1e4, 1e4).astype(np.int32)
        cv2.fillConvexPoly(cells, cv2.convexHull(np.ascontiguousarray(places)), 1)
    grown = cv2.dilate(cells, np.ones((2 * reach + 1,) * 2, np.uint8))[reach:-reach, reach:-reach]
    bands = []
    for top in range(0, box.height, _BAND):
        left, down, width, height = (
            _CELL * n for n in cv2.boundingRect(grown[top // _CELL :][: _BAND // _CELL])
        )
        x, y = box.left + left, box.top + top + down
        bands.append(Box(x, y, x + width, y + height) & box)
    return [band for band in bands if band.area] or [box]
