"""Track a frame, then run the effects on it, stage by stage."""

import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from time import perf_counter
from typing import Self, overload

import numpy as np

from arfx.errors import ArfxError
from arfx.geometry import Pixels
from arfx.media.frame import Frame
from arfx.plugin.effect import Effect
from arfx.plugin.layer_tables import OVERLAY_STAGES, STAGES
from arfx.plugin.loader import blaming
from arfx.plugin.look import EffectLike, gather
from arfx.plugin.slot import Slot
from arfx.render.canvas import Canvas
from arfx.render.painting import Matte, Painting
from arfx.scene import Scene
from arfx.tracking.tracker import Tracker

COVER = (38, 40, 46)  # shown in place of a picture that an effect should hide and cannot
# OpenGL raises nothing: after one of these it has skipped the call.
_SKIPPED = ("GL_INVALID_OPERATION", "GL_INVALID_FRAMEBUFFER_OPERATION", "GL_OUT_OF_MEMORY")


class Pipeline:
    """Use one for each video. Calls from several threads take turns.

    With `overlay_only` the result is the effects alone, on transparency. An effect's error is
    raised, unless `on_error` is given: then that is told once, and the effect is switched off.
    """

    def __init__(
        self,
        effects: Iterable[EffectLike] | EffectLike = (),
        *,
        tracker: Tracker | None = None,
        overlay_only: bool = False,
        on_error: Callable[[ArfxError], None] | None = None,
    ) -> None:
        self.effects: list[Slot] = []
        self.timings: dict[str, float] = {}  # seconds that each step of the last frame took
        self._tracker, self._owns_tracker = tracker, tracker is None
        self._overlay_only, self._on_error = overlay_only, on_error
        self._canvas = Canvas()
        self._closed = False
        self._lock = threading.RLock()
        try:
            self.set_effects(effects)
        except BaseException:
            self.close()
            raise

    @overload
    def process(self, picture: Frame, time: float | None = None) -> Frame: ...
    @overload
    def process(self, picture: Pixels, time: float | None = None) -> Pixels: ...
    def process(self, picture: Frame | Pixels, time: float | None = None) -> Frame | Pixels:
        """Track and draw. An RGB array gives a new one: RGBA, if effects make it transparent."""
        frame = Frame.of(picture, time)
        with self._turn():
            if self._tracker is None:
                self._tracker = Tracker()
            self._tracker.needs = self.needs
            result = self.render(frame, self._tracker.track(frame))
        if isinstance(picture, Frame):
            return result
        if result.alpha is not None:
            return np.dstack([result.to_rgb(), result.alpha])
        rgb = result.to_rgb()
        return rgb.copy() if np.may_share_memory(rgb, frame.planes[0]) else rgb

    def render(self, frame: Frame | Pixels, scene: Scene) -> Frame:
        """Draw a tracked scene. `frame` is never changed, and is returned if nothing was drawn."""
        frame = Frame.of(frame)
        if self.hides and (scene.width, scene.height) != (frame.width, frame.height):
            raise ArfxError(
                f"the scene was tracked at {scene.width} x {scene.height}, so it cannot say "
                f"what to hide in a picture of {frame.width} x {frame.height}"
            )
        with self._turn(), self._canvas.current():
            self.timings = dict.fromkeys((slot.name for slot in self.effects), 0.0)
            steps = sorted(((s, part) for s in self.effects for part in s.parts), key=_order)
            painting = (Matte if self._overlay_only else Painting)(self._canvas, frame)
            for slot, part in steps:
                started = perf_counter()
                if (view := slot.spec.view(scene)) is not None:
                    scene = self._run(slot, part, painting, scene, view)
                self.timings[slot.name] += perf_counter() - started
            started = perf_counter()
            result = painting.alone() if isinstance(painting, Matte) else painting.result()
            self.timings["composite"] = perf_counter() - started
        return result

    def _run(
        self, slot: Slot, part: Effect, painting: Painting, scene: Scene, view: Scene
    ) -> Scene:
        if not slot.error and part in slot.parts and not slot.has_lost_its_face(part, view):
            try:
                with blaming(slot.package):
                    return _apply(slot, part, painting, scene, view)
            except ArfxError as error:
                if self._on_error is None:
                    raise
                slot.fail(error)
                self._on_error(error)
        if part.hides or slot.hides:
            painting.replace(painting.result().filled(COVER))
            return replace(scene, faces=(), hands=())
        return scene

    def reload_changed(self) -> list[str]:
        """Load again the effects whose files were saved, and return their names.

        After a mistake the last good version runs on, and the error is raised or told once.
        """
        reloaded = []
        for slot in self.effects:
            try:
                with self._turn():
                    if slot.reload_if_changed():
                        reloaded.append(slot.name)
            except ArfxError as error:
                if self._on_error is None:
                    raise
                self._on_error(error)
        return reloaded

    def set_effects(self, effects: Iterable[EffectLike] | EffectLike) -> None:
        """Effects that stay as they are keep running. On an error nothing changes."""
        with self._turn():
            self._set_effects(effects)

    def _set_effects(self, effects: Iterable[EffectLike] | EffectLike) -> None:
        spare, slots = list(self.effects), []
        try:
            for spec in gather(effects).effects:
                package = spec.package()
                if self._overlay_only and not package.stages.issubset(OVERLAY_STAGES):
                    raise ArfxError(f"{package.name} changes the whole picture: it is no overlay")
                spec = replace(spec, params=package.parse(spec.params))
                if kept := next((s for s in spare if s.spec == spec and not s.error), None):
                    spare.remove(kept)
                slots.append(kept or Slot(spec, self._canvas))
        except BaseException:
            spare = [slot for slot in slots if slot not in self.effects]
            raise
        else:
            self.effects = slots
        finally:
            for slot in spare:
                slot.close()

    @property
    def needs(self) -> frozenset[str]:
        """What the effects want tracked besides faces."""
        return frozenset().union(*(slot.needs for slot in self.effects if not slot.error))

    @property
    def hides(self) -> bool:
        return any(slot.hides for slot in self.effects)

    @property
    def shows_camera(self) -> bool:
        return all(slot.shows_camera for slot in self.effects)

    def close(self) -> None:
        with self._lock:
            if self._closed:
                return
            self._closed = True
            try:
                self._set_effects(())
            finally:
                self._canvas.close()
                if self._tracker is not None and self._owns_tracker:
                    self._tracker.close()

    @contextmanager
    def _turn(self) -> Iterator[None]:
        with self._lock:
            if self._closed:
                raise ArfxError("this pipeline is closed")
            yield

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _order(step: tuple[Slot, Effect]) -> tuple[int, bool]:
    """Within a stage a disguise goes first, so that a hat sits on it."""
    _, part = step
    return STAGES.index(part.stage), not part.hides


def _apply(slot: Slot, effect: Effect, painting: Painting, scene: Scene, view: Scene) -> Scene:
    if effect.hides:
        # Neither an earlier overlay's NaN nor its OpenGL error is this effect's.
        painting.result()
        _ = effect.canvas.gl.error
    effect.advance(view)
    for event in view.events:
        effect.on_event(event)
    if type(effect).process is not Effect.process:
        match effect.process(given := painting.result(), view):
            case Frame() as frame, Scene() as moved if frame.box == given.box:
                painting.replace(frame)
            case _:
                raise ArfxError(
                    f"{slot.name}: process must return (frame, scene), of the same size"
                )
        if moved is not view:
            unseen = [face for face in scene.faces if all(face is not f for f in view.faces)]
            scene = replace(moved, faces=(*moved.faces, *unseen * effect.shows_camera))
            view = moved
    # Overlays share one trip to the frame. The other stages each read all that came before.
    if not (overlay := effect.stage in OVERLAY_STAGES):
        painting.result()
    masks = [face.occlusion for face in view.faces if face.occlusion]
    painting.next_overlay(masks if overlay and slot.occluded and effect.occlusion else [])
    effect.draw(effect.canvas, view)
    if effect.hides or not overlay:
        painting.result()  # or a later effect could read the face from under the disguise
    if effect.hides and (code := effect.canvas.gl.error) in _SKIPPED:
        raise ArfxError(f"{slot.name}: OpenGL refused to draw it ({code})")
    if view.faces:
        slot.drew_a_face()
    return scene
