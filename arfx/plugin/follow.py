"""Parameters that follow a signal or an event."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Literal

import msgspec

from arfx.errors import ArfxError, suggest
from arfx.gestures import GESTURES, gesture_signals
from arfx.scene import Face, Scene, Signals
from arfx.signals.names import BLENDSHAPES, EVENTS, SUPPORT

_TURNS: dict[str, Callable[[Face], float]] = {
    "yaw": lambda face: math.atan2(face.pose[0, 2], face.pose[2, 2]),
    "pitch": lambda face: math.atan2(face.pose[1, 2], math.hypot(*face.pose[1, :2])),
    "roll": lambda face: math.atan2(face.pose[1, 0], face.pose[1, 1]),
    "gaze_yaw": lambda face: face.gaze.yaw,
    "gaze_pitch": lambda face: face.gaze.pitch,
}
SIGNALS = (*Signals._fields, *_TURNS, *BLENDSHAPES, *GESTURES)
_CURVES: dict[str, Callable[[float], float]] = {
    "linear": lambda x: x,
    "smooth": lambda x: x * x * (3 - 2 * x),
    "ease_in": lambda x: x * x,
    "ease_out": lambda x: x * (2 - x),
    "step": lambda x: float(x >= 0.5),
}
Seconds = Annotated[float, msgspec.Meta(ge=0, le=3600)]


@dataclass
class Progress:
    """One follower's memory of one face."""

    level: float | None = None
    since_event: float = math.inf
    toggled: bool = False


class Follow(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The `follow` key of a parameter. It gives a level, which picks a value between two ends."""

    signal: str | None = None
    event: str | None = None
    range: tuple[float, float] = (0, 1)  # of the signal; reversed, it inverts
    hold: Seconds | Literal["toggle"] = 1.0  # how long an event keeps the level up
    curve: Literal["linear", "smooth", "ease_in", "ease_out", "step"] = "smooth"
    ease: Seconds = 0.0  # for the level to get most of the way to a new value
    to: tuple[bool | float | str, bool | float | str] | None = (
        None  # by default 0 and the set value
    )

    def check(self) -> None:
        if (self.signal is None) == (self.event is None):
            raise ArfxError("follow needs either a signal or an event")
        for kind, name, known in (
            ("signal", self.signal, SIGNALS),
            ("event", self.event, EVENTS + GESTURES),
        ):
            if name is not None and name not in known:
                raise ArfxError(f"no {kind} is called {name!r}. {suggest(name, known)}")
        if SUPPORT.get(self.signal or "") == "unsupported":
            raise ArfxError(f"the blendshape {self.signal} is unsupported: it always reads 0")
        if not 0 < abs(self.range[1] - self.range[0]) < math.inf:
            raise ArfxError("follow's range needs two different numbers")

    @property
    def needs_hands(self) -> bool:
        return (self.signal or self.event) in GESTURES

    def advance(self, progress: Progress, face: Face | None, scene: Scene, elapsed: float) -> float:
        """The level, 0 to 1, for this face on this frame."""
        if self.signal is not None:
            low, high = self.range
            target = min(max((read_signal(self.signal, face, scene) - low) / (high - low), 0), 1)
        else:
            progress.since_event += elapsed
            for event in scene.events:
                if event.name == self.event and (
                    self.needs_hands or not face or event.id == face.id
                ):
                    progress.since_event, progress.toggled = 0.0, not progress.toggled
            target = (
                progress.toggled if self.hold == "toggle" else progress.since_event <= self.hold
            )
        if progress.level is None or not self.ease:
            progress.level = float(target)
        else:
            progress.level += (progress.level - target) * math.expm1(-3 * elapsed / self.ease)
        return _CURVES[self.curve](round(progress.level, 3))


def read_signal(name: str, face: Face | None, scene: Scene) -> float:
    """Turns are in degrees; everything else runs from 0 to 1. With no face, it is at rest."""
    if name in GESTURES:
        return max((gesture_signals(hand)[name] for hand in scene.hands), default=0.0)
    if name in Signals._fields:
        return float(getattr(face.signals if face else Signals(), name))
    if face is None:
        return 0.0
    return math.degrees(_TURNS[name](face)) if name in _TURNS else face.calibrated.get(name, 0.0)
