"""Track a frame, then run the effects on it, stage by stage."""

from collections.abc import Callable, Iterable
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


class Pipeline:
    """Use it from one thread at a time.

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
        if self._tracker is None:
            self._tracker = Tracker()
        self._tracker.needs = self.needs
        result = self.render(frame, self._tracker.track(frame))
        if isinstance(picture, Frame):
            return result
        if result.alpha is not None:
            return np.dstack([result.to_rgb(), result.alpha])
        return result.to_rgb().copy() if result is frame else result.to_rgb()

    def render(self, frame: Frame, scene: Scene) -> Frame:
        """Draw a tracked scene. `frame` is never changed, and is returned if nothing was drawn."""
        if self._closed:
            raise ArfxError("this pipeline is closed")
        self.timings = dict.fromkeys((slot.name for slot in self.effects), 0.0)
        steps = sorted(((slot, part) for slot in self.effects for part in slot.parts), key=_order)
        with self._canvas.current():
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
        # A disguise with no code of its own cannot deal with losing the face.
        lost = part.hides and part.stage in OVERLAY_STAGES and not view.faces
        if (
            not slot.error
            and part in slot.parts
            and not (lost and not slot.package.manifest.python)
        ):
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
                if slot.reload_if_changed():
                    reloaded.append(slot.name)
            except ArfxError as error:
                if self._on_error is None:
                    raise
                self._on_error(error)
        return reloaded

    def set_effects(self, effects: Iterable[EffectLike] | EffectLike) -> None:
        """Effects that stay as they are keep running. On an error nothing changes."""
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
        if self._closed:
            return
        self._closed = True
        try:
            self.set_effects(())
        finally:
            self._canvas.close()
            if self._tracker is not None and self._owns_tracker:
                self._tracker.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _order(step: tuple[Slot, Effect]) -> tuple[int, bool]:
    """Within a stage a disguise goes first, so that a hat sits on it."""
    _, part = step
    return STAGES.index(part.stage), not part.hides


def _apply(slot: Slot, effect: Effect, painting: Painting, scene: Scene, view: Scene) -> Scene:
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
    if view.faces:
        slot.drew_a_face()
    return scene
