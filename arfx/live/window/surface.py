"""A glfw window that can show a Frame."""

import os
from collections.abc import Iterable
from functools import cache
from typing import Any

import glfw
import moderngl
import numpy as np

from arfx.errors import ArfxError
from arfx.geometry import Box, Pixels
from arfx.media.color import ColorSpec
from arfx.media.frame import Frame
from arfx.render.glsl import Source, link
from arfx.resources import SHADERS

Rgba = tuple[float, float, float, float]


class _Loader:
    """glfw knows whether its context is GLX, EGL, WGL or CGL; moderngl would have to guess."""

    def load_opengl_function(self, name: str) -> int:
        return int(glfw.get_proc_address(name) or 0)

    def __enter__(self) -> None: ...

    def __exit__(self, *_: object) -> None: ...

    def release(self) -> None: ...


class Surface:
    def __init__(self, title: str, width: int, height: int, *, transparent: bool = False) -> None:
        glfw.default_window_hints()
        hints = {
            glfw.CONTEXT_VERSION_MAJOR: 3,
            glfw.CONTEXT_VERSION_MINOR: 3,
            glfw.OPENGL_PROFILE: glfw.OPENGL_CORE_PROFILE,
            glfw.OPENGL_FORWARD_COMPAT: True,
            glfw.DEPTH_BITS: 0,
            glfw.STENCIL_BITS: 0,
            glfw.SCALE_TO_MONITOR: not transparent,
            glfw.TRANSPARENT_FRAMEBUFFER: transparent,
        }
        for hint, value in hints.items():
            glfw.window_hint(hint, value)
        self.handle: Any = glfw.create_window(width, height, title, None, None)
        if not self.handle:
            raise ArfxError(f"cannot open a window: {glfw_problem()}. Try `arfx doctor`")
        glfw.make_context_current(self.handle)
        glfw.swap_interval(0)  # frames set the pace, and a hidden window's swap can block
        moderngl.init_context(_Loader())
        self.gl = moderngl.get_context()
        self._textures: dict[str, moderngl.Texture] = {}
        self._uploaded: Frame | None = None
        self._quad = cache(self._make_quad)

    @property
    def minimised(self) -> bool:
        return bool(glfw.get_window_attrib(self.handle, glfw.ICONIFIED))

    @property
    def box(self) -> Box:
        """In device pixels."""
        return Box(0, 0, *glfw.get_framebuffer_size(self.handle))

    def begin(self, color: Rgba) -> None:
        glfw.make_context_current(self.handle)
        self.gl.screen.use()
        self.gl.screen.scissor = self.gl.screen.viewport = self.box
        self.gl.screen.clear(*color)

    def show(self, frame: Frame, area: Box, backdrop: Rgba, *, mirrored: bool = False) -> None:
        """The whole of an 8-bit frame, as large as fits in `area`."""
        scale = min(area.width / frame.width, area.height / frame.height)
        width, height = round(frame.width * scale), round(frame.height * scale)
        if scale <= 0:
            return
        left, top = area.left + (area.width - width) // 2, area.top + (area.height - height) // 2
        self.gl.screen.viewport = left, self.box.height - top - height, width, height
        planes = {f"plane{index}": plane for index, plane in enumerate(frame.planes)}
        planes |= {} if frame.alpha is None else {"coverage": frame.alpha}
        quad = self._quad(frame.color, frame.alpha is not None, backdrop, mirrored)
        for unit, (name, plane) in enumerate(planes.items()):
            if frame is not self._uploaded:
                self._upload(name, plane)
            self._textures[name].use(unit)
            quad.program[name] = unit
        self._uploaded = frame
        quad.render(moderngl.TRIANGLE_STRIP, vertices=4)

    def _upload(self, name: str, plane: Pixels) -> None:
        layout = (plane.shape[1], plane.shape[0]), 3 if plane.ndim == 3 else 1
        texture = self._textures.get(name)
        if texture is None or (texture.size, texture.components) != layout:
            if texture:
                texture.release()
            texture = self._textures[name] = self.gl.texture(*layout)
            texture.repeat_x = texture.repeat_y = False
        texture.write(np.ascontiguousarray(plane))

    def _make_quad(
        self, color: ColorSpec, alpha: bool, backdrop: Rgba, mirrored: bool
    ) -> moderngl.VertexArray:
        defines = {
            "PLANES": 1 if color.matrix == "rgb" else 3,
            "FROM_CODES": _listed((color.from_codes[:3] * (255, 255, 255, 1)).ravel().tolist()),
            "ALPHA": alpha,
            "BACKDROP": _listed(backdrop),
            "MIRRORED": mirrored,
        }
        stages = (Source.build(defines, SHADERS / f"window.{kind}") for kind in ("vert", "frag"))
        return self.gl.vertex_array(link(self.gl, *stages), [])


def _listed(numbers: Iterable[float]) -> str:
    return ", ".join(f"{number:.6f}" for number in numbers)


def glfw_problem() -> str:
    return os.fsdecode(glfw.get_error()[1] or "unknown error")
