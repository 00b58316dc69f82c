"""The frame-sized textures behind a canvas, and the traffic between them and a Frame."""

import moderngl
import numpy as np

from arfx.errors import ArfxError
from arfx.geometry import Box, Pixels
from arfx.media.frame import Frame


def viewport(box: Box) -> tuple[int, int, int, int]:
    return box.left, box.top, box.width, box.height


class Targets:
    """`source` and `result` hold a frame's own codes and alpha; `overlay` holds linear light.

    Only boxes of them are ever filled or read, so their size costs no time.
    """

    def __init__(self, gl: moderngl.Context, frame: Frame) -> None:
        self.size = frame.width, frame.height
        if max(self.size) > (largest := gl.info["GL_MAX_TEXTURE_SIZE"]):
            raise ArfxError(f"this OpenGL driver draws pictures of up to {largest} pixels a side")
        self.dtype = frame.color.dtype
        self._format = "f1" if self.dtype is np.uint8 else "nu2"
        self.source = gl.texture(self.size, 4, dtype=self._format)
        self.source.repeat_x = self.source.repeat_y = False
        self._result = gl.texture(self.size, 4, dtype=self._format)
        self.result = gl.framebuffer(self._result)
        self.overlay_texture = gl.texture(self.size, 4, dtype="f2")
        self.overlay_texture.filter = moderngl.NEAREST, moderngl.NEAREST
        self.overlay = gl.framebuffer(self.overlay_texture)
        self.overlay.clear(viewport=(0, 0, *self.size))  # or the last scissor would apply
        depth = gl.depth_renderbuffer(self.size)
        self.depth = gl.framebuffer((), depth)
        self.overlay_with_depth = gl.framebuffer(self.overlay_texture, depth)
        self._loaded: list[Box] = []

    def fits(self, frame: Frame) -> bool:
        return (self.size, self.dtype) == ((frame.width, frame.height), frame.color.dtype)

    def forget(self) -> None:
        """What `source` holds is no longer the frame."""
        self._loaded.clear()

    def load(self, frame: Frame, box: Box, wider: Box | None = None) -> None:
        """Make sure that `source` holds `box`, by uploading it or `wider`.

        `result` starts as a copy, so that compositing can skip the uncovered pixels.
        """
        if any(held & box == box for held in self._loaded):
            return
        box = wider or box
        # Drivers copy four channels straight, and convert three pixel by pixel.
        codes = frame.read(box, alpha=True)
        self.source.write(codes, viewport(box))
        self._result.write(codes, viewport(box))
        self._loaded.append(box)

    def store_result(self, frame: Frame, box: Box) -> None:
        codes = np.empty((box.height, box.width, 4), self.dtype)
        self.result.read_into(codes, viewport(box), components=4, dtype=self._format)
        frame.write(box, codes)

    def coverage(self, box: Box) -> Pixels:
        light = np.empty((box.height, box.width, 4), np.float16)
        self.overlay.read_into(light, viewport(box), components=4, dtype="f2")
        return light[..., 3].astype(np.float32).clip(0, 1)
