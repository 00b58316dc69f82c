"""The class that a Python effect extends."""

from collections.abc import Callable, Hashable, Mapping
from pathlib import Path
from types import SimpleNamespace
from typing import Any, TypeVar

from arfx.errors import ArfxError
from arfx.media.frame import Frame
from arfx.plugin.follow import Progress
from arfx.plugin.manifest import Package
from arfx.plugin.params import glsl_declarations, glsl_name, uniform_value
from arfx.render.canvas import Canvas
from arfx.render.shader import Shader
from arfx.scene import Event, Face, Hand, Scene

State = TypeVar("State")
_REMEMBER_SECONDS = 1.5  # a little longer than the tracker keeps an id
_LONGEST_STEP = 0.25


class Effect:
    """Override what you need. On each frame the host calls `on_event`, `process`, then `draw`.

    The OpenGL context is current in every hook. Take time from the scene, never from a clock.
    """

    # `setup` may change these to suit the parameters.
    needs: frozenset[str]
    hides: bool
    occlusion = True  # False for what sits on a hand, which the hand would otherwise erase
    shows_camera = True  # False if no pixel of the camera survives this effect

    def __init__(self, package: Package, canvas: Canvas, values: Mapping[str, Any]) -> None:
        self.package = package
        self.canvas = canvas
        self.params = SimpleNamespace(**values)
        self.needs, self.hides = package.needs, package.manifest.hides
        self.stage = package.manifest.stage
        self.scene = Scene(*canvas.camera)  # the one being drawn
        self.elapsed = 0.0  # seconds since the last frame; 0 on a still and after a cut
        self._chosen = dict(values)
        self._states: dict[Hashable, tuple[float, Any]] = {}
        self._levels: dict[int | None, dict[str, float]] = {}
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
            self.follow(face)
            self.draw_face(canvas, face)

    def draw_face(self, canvas: Canvas, face: Face) -> None:
        """Draw the overlay of one face."""

    def close(self) -> None:
        """Let go of files and threads. OpenGL objects are freed for you."""

    @property
    def follows_faces(self) -> bool:
        """It draws only where faces are tracked."""
        return type(self).draw_face is not Effect.draw_face

    @property
    def sees_every_frame(self) -> bool:
        """It has code of its own that can deal with losing a face."""
        return type(self).draw is not Effect.draw or type(self).process is not Effect.process

    def state(self, owner: Face | Hand | None, make: Callable[[], State]) -> State:
        """What `make()` gave when this face or hand was first seen. It ends with them, or at a
        cut. Each class or function given as `make` has a state of its own."""
        key: Any = (type(owner), owner and owner.id, getattr(make, "__code__", make))
        value: State = self._states[key][1] if key in self._states else make()
        self._states[key] = self.scene.time or 0.0, value
        return value

    def follow(self, face: Face | None) -> None:
        """Give the parameters that follow signals their values for this face."""
        levels = self._levels.get(face.id if face else None, {})
        declared = self.package.params
        self._show({k: declared[k].at_level(v, self._chosen[k]) for k, v in levels.items()})

    def shader(self, *fragment: Path | str, defines: Mapping[str, object] = {}) -> Shader:
        """`Canvas.shader`, with the parameters declared as `params.NAME` and kept up to date."""
        declarations = glsl_declarations(self.package.params)
        try:
            shader = self.canvas.shader(declarations, *fragment, defines=defines)
        except ArfxError as error:
            reserved = [name for name in self.package.params if glsl_name(name) != name]
            notes = (f"\nGLSL reserves `{k}`: write params.{glsl_name(k)}" for k in reserved)
            raise ArfxError(f"{error}{''.join(notes)}") from None
        self._shaders.append(shader)
        self._show(vars(self.params))
        return shader

    def set_params(self, values: Mapping[str, Any]) -> None:
        """Take parsed values that need no new `setup`."""
        self._chosen.update(values)
        self._show(values)

    def advance(self, scene: Scene) -> None:
        """The host's first call on each frame. The parameters then follow the nearest face."""
        before, now = self.scene.time, scene.time
        if before is None or now is None or now < before or scene.cut:
            self.elapsed, self._states = 0.0, {}
        else:
            self.elapsed = min(now - before, _LONGEST_STEP)
            self._states = {k: v for k, v in self._states.items() if now - v[0] < _REMEMBER_SECONDS}
        self.scene = scene
        following = {name: p.follow for name, p in self.package.params.items() if p.follow}
        self._levels = {}
        for face in (None, *scene.faces) if following else ():
            progress = self.state(face, lambda: {name: Progress() for name in following})
            self._levels[face.id if face else None] = {
                name: follow.advance(progress[name], face, scene, self.elapsed)
                for name, follow in following.items()
            }
        self.follow(max(scene.faces, key=lambda face: face.pose[2, 3], default=None))

    def _show(self, values: Mapping[str, Any]) -> None:
        vars(self.params).update(values)
        declared = self.package.params
        uniforms = {
            f"params.{glsl_name(k)}": uniform_value(declared[k], v) for k, v in values.items()
        }
        for shader in self._shaders:
            shader.set(**uniforms)
