"""The offscreen picture that a model is drawn into, and how it reaches the canvas smoothly.

Small or thin models are supersampled, on a grid that moves and rolls with them, so that their
edges hold still. Large ones get one sample a pixel and a blur along their edges. On software
OpenGL, 4x multisampling costs about as much as 2x2 supersampling and leaves highlights jagged.
"""

import math
from typing import NamedTuple

import moderngl
import numpy as np

from arfx.geometry import Box, Floats, transform
from arfx.render.canvas import Canvas
from arfx.render.shader import corners
from arfx.render.solid.program import Program
from arfx.scene import Light

_SOFTWARE = ("llvmpipe", "softpipe", "swiftshader", "software", "basic render")
_SOFTWARE_SAMPLES, _GPU_SAMPLES = 300_000, 4_000_000  # what one draw may spend
_SHARPEST = 0.45  # any narrower filter lets steps show
_KEPT = 8  # sheets: enough for four faces of different sizes


class Grid(NamedTuple):
    """The samples of one draw."""

    from_pixels: Floats  # 3x3, affine
    size: tuple[int, int]
    density: float  # samples along one pixel's side


class _Sheet(NamedTuple):
    texture: moderngl.Texture
    target: moderngl.Framebuffer


class Layer:
    def __init__(self, canvas: Canvas) -> None:
        self._canvas = canvas
        self.software = any(name in canvas.gl.info["GL_RENDERER"].lower() for name in _SOFTWARE)
        self._sheets: list[tuple[bool, _Sheet]] = []
        self._passes: dict[str, tuple[Program, moderngl.VertexArray]] = {}

    def grid(self, outline: Floats, axis: Floats, light: Light, thin: bool) -> Grid | None:
        """Samples over the pixels `outline`, if any are in the picture.

        `axis` holds two pixels: the grid's origin, and a point in the direction of its rows.
        """
        margin = 2 + 2.5 * light.softness + 0.015 * float(np.ptp(outline, axis=0).max())
        box = Box.around(outline, margin).aligned(2) & self._canvas.frame.box
        if not box.area:
            return None
        samples = _SOFTWARE_SAMPLES if self.software else _GPU_SAMPLES
        if not thin and 4 * box.area > samples:
            shift = np.array([[1.0, 0, -box.left], [0, 1, -box.top], [0, 0, 1]])
            return Grid(shift, (box.width, box.height), 1)

        x, y = axis[1] - axis[0]
        angle = math.atan2(y, x) if thin else 0.0
        turn = np.array([[math.cos(angle), math.sin(angle)], [-math.sin(angle), math.cos(angle)]])
        turned, seen = (outline - axis[0]) @ turn.T, (corners(box) - axis[0]) @ turn.T
        low = np.maximum(turned.min(axis=0) - margin, seen.min(axis=0) - 4)
        high = np.minimum(turned.max(axis=0) + margin, seen.max(axis=0) + 4)
        if (high <= low).any():
            return None
        # Soft footage needs fewer samples, and the four taps of the blur can span only so many.
        softness = max(light.softness, _SHARPEST)
        affordable = math.sqrt(samples / np.prod(high - low))
        density = min(max(affordable, min(1.2 / softness, 2)), 2.06 / softness, 4)
        low, high = 2 * np.floor(low * density / 2), 2 * np.ceil(high * density / 2)
        from_pixels = np.eye(3)
        from_pixels[:2, :2] = density * turn
        from_pixels[:2, 2] = -density * turn @ axis[0] - low
        return Grid(from_pixels, (int(high[0] - low[0]), int(high[1] - low[1])), density)

    def begin(self, grid: Grid) -> moderngl.Framebuffer:
        """Bind an empty sheet whose viewport is the grid."""
        self._drawn = self._use_sheet(grid.size, depth=True)
        return self._drawn.target

    def finish(self, grid: Grid, light: Light) -> Box:
        """Blend what was drawn onto the canvas, and return the box that it touched."""
        canvas, sheet, size, density = self._canvas, self._drawn, grid.size, grid.density
        canvas.gl.enable_only(moderngl.NOTHING)
        softness = max(light.softness, _SHARPEST)
        if density == 1:
            spread = min(softness, 1.0)
            kind = "BLUR" if softness > 0.75 else "EDGES"
        else:
            half = size[0] // 2, size[1] // 2
            halved = self._use_sheet(half, depth=False)
            self._run("HALVE", sheet, size, np.array([[2, 0, -1], [0, 2, -1]]))
            sheet, size = halved, half
            # The halving and a bilinear read have blurred by a quarter of a texel squared.
            spread = math.sqrt(max((softness * density / 2) ** 2 - 0.25, 0))
            kind = "BLUR" if spread > 0.3 else "COPY"

        to_pixels = (np.linalg.inv(grid.from_pixels) * (*grid.size, 1))[:2]
        canvas.reset_state()
        box = canvas.touch(Box.around(transform(to_pixels, corners(Box(0, 0, 1, 1)))))
        to_clip = to_pixels * 2 / np.array(canvas.camera)[:, None] - (0, 0, 1)
        seed = (canvas.frame.time or 0) * 97 % 61
        self._run(kind, sheet, size, to_clip, spread=spread, grain=light.grain, seed=seed)
        return box

    def _run(
        self, kind: str, sheet: _Sheet, used: tuple[int, int], to_clip: Floats, **values: float
    ) -> None:
        if kind not in self._passes:
            program = Program(self._canvas, "layer", {kind: 1})
            self._passes[kind] = program, self._canvas.gl.vertex_array(program.gl, [])
        program, quad = self._passes[kind]
        width, height = sheet.texture.size
        extent, texel = (used[0] / width, used[1] / height), (1 / width, 1 / height)
        program.set(to_clip=to_clip.T, extent=extent, texel=texel, **values)
        sheet.texture.use(0)
        quad.render(moderngl.TRIANGLE_STRIP, 4)

    def _use_sheet(self, size: tuple[int, int], depth: bool) -> _Sheet:
        """Clearing a whole sheet is far quicker than clearing a part, so each fits its job."""
        gl, (width, height) = self._canvas.gl, size
        wanted = int(width * 1.12) + 32, int(height * 1.2) + 32
        for index, (has_depth, sheet) in enumerate(self._sheets):
            across, down = sheet.texture.size
            fits = width <= across and height <= down and across * down < 1.6 * math.prod(wanted)
            if fits and has_depth == depth:
                del self._sheets[index]
                break
        else:
            texture = gl.texture(wanted, 4, dtype="f2")
            texture.repeat_x = texture.repeat_y = False
            buffer = gl.depth_renderbuffer(wanted) if depth else None
            sheet = _Sheet(texture, gl.framebuffer(texture, buffer))
        self._sheets = [(depth, sheet), *self._sheets[: _KEPT - 1]]
        sheet.target.use()
        sheet.target.clear()
        sheet.target.viewport = (0, 0, width, height)
        return sheet
