"""The effects being worn, and every way of changing them during a call."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

from arfx.errors import ArfxError
from arfx.live.notices import Notices
from arfx.media.frame import Frame
from arfx.pipeline import COVER, Pipeline
from arfx.plugin.catalog import list_installed
from arfx.plugin.look import Action, EffectLike, Look, gather
from arfx.plugin.manifest import FILE_NAME, Package
from arfx.plugin.slot import Slot
from arfx.plugin.spec import EffectSpec
from arfx.scene import Scene

# Where several effects take a kind of file, these have the first call on it.
_USUAL_TAKERS = ("background", "avatar", "lut")


class Wardrobe:
    """A change that fails raises ArfxError and leaves the effects as they were.

    If it might have been meant to hide something, the picture is also covered.
    """

    def __init__(self, notices: Notices, blank: Callable[[], None]) -> None:
        """`blank` takes the last frame off the sinks, where it would stay during a load."""
        self._blank = blank
        self.pipeline = Pipeline(on_error=notices.warn)
        self.gestures: Mapping[str, Action] = {}
        self.covered = False  # nothing of the camera leaves, until the user says otherwise

    @property
    def look(self) -> Look:
        return Look([slot.spec for slot in self.pipeline.effects], self.gestures)

    @property
    def needs(self) -> frozenset[str]:
        return self.pipeline.needs | ({"hands"} if self.gestures else set())

    @property
    def hides_part(self) -> bool:
        """The camera is shown with something hidden in it, so tracking must be exact."""
        return self.pipeline.hides and self.pipeline.shows_camera

    def draw(self, frame: Frame, scene: Scene) -> Frame:
        return frame.filled(COVER) if self.covered else self.pipeline.render(frame, scene)

    def wear(self, effects: Iterable[EffectLike]) -> None:
        with self._covering_on_failure():
            look = gather(effects)
            self._set(look.effects)
        self.gestures = look.gestures

    def add(self, spec: EffectSpec, *, in_place_of: EffectSpec | None = None) -> None:
        kept = [worn for worn in self.look.effects if worn is not in_place_of]
        with self._covering_on_failure() if spec.package().manifest.hides else nullcontext():
            self._set([*kept, spec])

    def remove(self, slot: Slot) -> None:
        self.pipeline.set_effects([s.spec for s in self.pipeline.effects if s is not slot])

    def next_effect(self) -> str:
        """Swap one effect for the next installed. A slip of the hand never uncovers anyone, so
        effects that hide are neither taken off nor offered."""
        offered = [name for name, package in usable_effects().items() if not package.manifest.hides]
        worn = {slot.name: slot for slot in self.pipeline.effects}
        old = [slot for slot in worn.values() if slot.name in offered and not slot.hides]
        start = offered.index(old[-1].name) + 1 if old else 0
        for name in offered[start:] + offered[:start]:
            if name not in worn:
                try:
                    self.add(EffectSpec(name), in_place_of=old[-1].spec if old else None)
                except ArfxError:  # such as one that needs a file first
                    continue
                return name
        raise ArfxError("there is no other effect to switch to")

    def open(self, path: Path) -> None:
        """A look, an effect's folder, or a file for whichever effect takes its kind."""
        if path.is_dir() or path.name == FILE_NAME:
            spec = EffectSpec(str(path.absolute()), data_only=True)
            if spec.package().manifest.python:
                raise ArfxError(
                    f"{path}: this effect holds Python. If you trust it, run: arfx live -e {path}"
                )
            self.add(spec)
        elif path.suffix.lower() == ".toml":
            self.wear([path])
        else:
            name, parameter = self._taker(path)
            if worn := [slot for slot in self.pipeline.effects if slot.name == name]:
                worn[0].set(parameter, path)
            else:
                self.add(EffectSpec(name, {parameter: path}))

    def set(self, slot: Slot, parameter: str, value: Any) -> None:
        if slot in self.pipeline.effects:  # it may have been taken off since the request
            slot.set(parameter, value)

    def _set(self, specs: Sequence[EffectSpec]) -> None:
        worn = self.look.effects
        if any(spec not in worn and spec.package().manifest.hides for spec in specs):
            self._blank()
        self.pipeline.set_effects(specs)

    def _taker(self, path: Path) -> tuple[str, str]:
        packages = usable_effects() | {slot.name: slot.package for slot in self.pipeline.effects}
        alone = [slot.name for slot in self.pipeline.effects if not slot.shows_camera]
        takers = [
            (name, key)
            for name, package in packages.items()
            for key, parameter in package.params.items()
            if path.suffix.lower() in parameter.extensions
        ]
        if not takers:
            raise ArfxError(f"{path}: not a look, a 3D model or a picture that an effect can use")
        # sunglasses.glb is for `glasses`. Behind an avatar shown alone, a picture is its backdrop.
        order = [*["glasses"] * ("glasses" in path.stem.lower()), *alone, *_USUAL_TAKERS, *packages]
        return min(takers, key=lambda taker: order.index(taker[0]))

    @contextmanager
    def _covering_on_failure(self) -> Iterator[None]:
        try:
            yield
        except BaseException:
            self.covered = True
            raise


def usable_effects() -> dict[str, Package]:
    return {name: found for name, found in list_installed().items() if isinstance(found, Package)}
