"""The class that a Python effect extends."""

from collections.abc import Mapping
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from arfx.media.frame import Frame
from arfx.plugin.manifest import Package
from arfx.plugin.params import glsl_declarations, uniform_value
from arfx.render.canvas import Canvas
from arfx.render.shader import Shader
from arfx.scene import Event, Face, Scene


class Effect:
    """Override what you need. On each frame the host calls `on_event`, `process`, then `draw`.

    The OpenGL context is current in every hook. Take time from the scene, never from a clock.
    """

    # `setup` may change these to suit the parameters.
    needs: frozenset[str]
    hides: bool
    shows_camera = True  # False if no pixel of the camera survives this effect

    def __init__(self, package: Package, canvas: Canvas, values: Mapping[str, Any]) -> None:
        self.package = package
        self.canvas = canvas
        self.params = SimpleNamespace(**values)
        self.needs, self.hides = package.manifest.needs, package.manifest.hides
        self._shaders: list[Shader] = []

    def setup(self, canvas: Canvas) -> None:
        """Load files and make shaders."""

    def on_event(self, event: Event) -> None:
        """A blink, a smile, a gesture."""

    def process(self, frame: Frame, scene: Scene) -> tuple[Frame, Scene]:
        """Whole-frame work. Return a new frame, never writing to this one, and the scene as
        later effects should see it."""
        return frame, scene

    def draw(self, canvas: Canvas, scene: Scene) -> None:
        """Draw an overlay in premultiplied linear light. By default, each face, far to near."""
        for face in sorted(scene.faces, key=lambda face: face.pose[2, 3]):
            self.draw_face(canvas, face)

    def draw_face(self, canvas: Canvas, face: Face) -> None:
        """Draw the overlay of one face."""

    def close(self) -> None:
        """Let go of files and threads. OpenGL objects are freed for you."""

    def shader(self, *fragment: Path | str, defines: Mapping[str, object] = {}) -> Shader:
        """`Canvas.shader`, with the parameters declared as `params.NAME` and kept up to date."""
        declarations = glsl_declarations(self.package.params)
        shader = self.canvas.shader(declarations, *fragment, defines=defines)
        self._shaders.append(shader)
        self.set_params(vars(self.params))
        return shader

    def set_params(self, values: Mapping[str, Any]) -> None:
        """Take parsed values that need no new `setup`."""
        vars(self.params).update(values)
        declared = self.package.params
        uniforms = {f"params.{k}": uniform_value(declared[k], v) for k, v in values.items()}
        for shader in self._shaders:
            shader.set(**uniforms)
