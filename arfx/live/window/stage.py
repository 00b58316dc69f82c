"""A bare window for streaming software to capture."""

import glfw

from arfx.live.window.surface import Rgba, Surface
from arfx.media.call_format import KEY_COLOR
from arfx.media.frame import Frame


class Stage:
    def __init__(self, width: int, height: int) -> None:
        scale = min(1920 / width, 1080 / height, 1)
        self.surface = Surface(
            "arfx stage", round(width * scale), round(height * scale), transparent=True
        )
        glfw.set_window_aspect_ratio(self.surface.handle, width, height)
        red, green, blue = (value / 255 for value in KEY_COLOR)
        clear = glfw.get_window_attrib(self.surface.handle, glfw.TRANSPARENT_FRAMEBUFFER)
        self._backdrop: Rgba = (0, 0, 0, 0) if clear else (red, green, blue, 1)

    def draw(self, frame: Frame) -> None:
        self.surface.begin((0, 0, 0, 1) if frame.alpha is None else self._backdrop)
        self.surface.show(frame, self.surface.box, self._backdrop)
        glfw.swap_buffers(self.surface.handle)
