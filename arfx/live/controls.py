"""What the window's buttons and keys do. Each only asks the session, so none blocks."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from arfx.errors import ArfxError
from arfx.live.feed import Webcam
from arfx.live.memory import Memory
from arfx.live.session import Session
from arfx.media.frame import Frame
from arfx.plugin.look import Action, save_look
from arfx.plugin.slot import Slot
from arfx.plugin.spec import EffectSpec
from arfx.resources import user_folder
from arfx.scene import Scene
from arfx.signals.profile import Profile
from arfx.signals.session import CalibrationSession


class Controls:
    def __init__(self, session: Session, memory: Memory) -> None:
        self.session = session
        self.calibrating: CalibrationSession | None = None
        self._memory = memory
        self._wardrobe, self._outputs = session.wardrobe, session.outputs

    def remember(self) -> None:
        """Call this often: it writes only after a change."""
        source = self.session.source
        camera = source.name if isinstance(source, Webcam) else None
        try:
            self._memory.remember(self._wardrobe, camera, self.session.calibration)
        except (ArfxError, OSError) as error:
            self.session.notices.warn(f"these settings will not be remembered: {error}")

    def _ask(self, change: Callable[..., object], *arguments: Any) -> None:
        self.session.ask(partial(change, *arguments))

    def add(self, name: str) -> None:
        def add_once() -> None:
            if all(slot.name != name for slot in self._wardrobe.pipeline.effects):
                self._wardrobe.add(EffectSpec(name))

        self._ask(add_once)

    def remove(self, slot: Slot) -> None:
        self._ask(self._wardrobe.remove, slot)

    def set(self, slot: Slot, parameter: str, value: Any) -> None:
        self._ask(self._wardrobe.set, slot, parameter, value)

    def next_effect(self) -> None:
        self._ask(self.session.next_effect)

    def bind(self, gesture: str, action: Action | None) -> None:
        others = {key: old for key, old in self._wardrobe.gestures.items() if key != gesture}
        self._wardrobe.gestures = others | {gesture: action} if action else others

    def cover(self, covered: bool = True) -> None:
        self._ask(setattr, self._wardrobe, "covered", covered)

    def open(self, path: Path) -> None:
        is_calibration = path.suffix.lower() == ".json"
        self._ask(self.session.calibrate if is_calibration else self._wardrobe.open, path)

    def save_look(self, path: Path) -> None:
        def save() -> None:
            path.parent.mkdir(parents=True, exist_ok=True)
            save_look(self._wardrobe.look, path)
            self.session.notices.say(f"Saved {path}")

        self._ask(save)

    def use_camera(self, name: str) -> None:
        source = self.session.source
        camera = Webcam(name, source.size) if isinstance(source, Webcam) else Webcam(name)
        self._ask(self.session.use, camera)

    def toggle_virtual(self) -> None:
        if self._outputs.virtual:
            self._ask(self._outputs.stop_virtual, self.session.card)
        else:
            self._ask(self._outputs.start_virtual, self.session.source.size)

    def snapshot(self) -> None:
        self._ask(self._outputs.snapshot)

    def toggle_recording(self) -> None:
        outputs = self._outputs
        self._ask(
            lambda: (outputs.stop_recording if outputs.recorders else outputs.start_recording)()
        )

    def toggle_calibration(self) -> None:
        self._ask(self._toggle_calibration)

    def forget_calibration(self) -> None:
        self._ask(self.session.calibrate, None)

    def _toggle_calibration(self) -> None:
        if self.calibrating:
            self.calibrating = None
            self._outputs.sinks.remove(self._watch)
        else:
            self.calibrating = CalibrationSession()
            self._outputs.sinks.append(self._watch)

    def _watch(self, _: Frame, scene: Scene) -> None:
        assert self.calibrating
        self.calibrating.add(scene)
        if profile := self.calibrating.profile:
            self._ask(self._keep, profile)

    def _keep(self, profile: Profile) -> None:
        if self.calibrating:
            self._toggle_calibration()
        path = user_folder() / "window-calibration.json"
        path.parent.mkdir(parents=True, exist_ok=True)
        profile.save(path, overwrite=True)
        self.session.calibrate(path)
        self.session.notices.say("Calibrated to your face.")
