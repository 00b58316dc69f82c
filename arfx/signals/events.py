"""Turns one face's calibrated values into events, each with hysteresis."""

from collections.abc import Iterator
from dataclasses import dataclass

from arfx.scene import Event, Face, Side
from arfx.signals import names


@dataclass
class _Switch:
    """Goes on once its value has stayed above `high` for `hold` seconds, and off below `low`."""

    low: float
    high: float
    hold: float = 0.0
    on: bool = False
    _held: float | None = None

    def flips(self, value: float, elapsed: float) -> bool:
        was_on = self.on
        if value > self.high:
            self._held = 0.0 if self._held is None else self._held + elapsed
            self.on = was_on or self._held >= self.hold
        else:
            self._held = None
            self.on = was_on and value >= self.low
        return self.on != was_on

    def starts(self, value: float, elapsed: float) -> bool:
        return self.flips(value, elapsed) and self.on


class FaceEvents:
    def __init__(self) -> None:
        self._blink = _Switch(0.4, 0.75)
        # Lids seldom move quite together, so one shut eye is a wink only if it lasts.
        self._winks: dict[Side, _Switch] = {
            "left": _Switch(0.3, 0.75, hold=0.09),
            "right": _Switch(0.3, 0.75, hold=0.09),
        }
        self._mouth = _Switch(0.12, 0.3)
        self._smile = _Switch(0.25, 0.55, hold=0.06)
        self._brows = _Switch(0.25, 0.6, hold=0.06)

    def update(self, face: Face, elapsed: float) -> Iterator[Event]:
        mouth_open, left, right, smile = face.signals
        if self._blink.starts(1 - max(left, right), elapsed):
            yield Event(names.BLINK, face.id)
        for (side, wink), own, other in zip(
            self._winks.items(), (left, right), (right, left), strict=True
        ):
            # Winking narrows the other eye too, so that one need only be half open.
            if wink.starts(1 - own if wink.on or other > 0.55 else 0, elapsed):
                yield Event(names.WINK, face.id, side)
        if self._mouth.flips(mouth_open, elapsed):
            yield Event(names.MOUTH_OPENED if self._mouth.on else names.MOUTH_CLOSED, face.id)
        if self._smile.starts(smile, elapsed):
            yield Event(names.SMILE, face.id)
        shapes = face.calibrated
        outer = (shapes["browOuterUpLeft"] + shapes["browOuterUpRight"]) / 2
        if self._brows.starts((shapes["browInnerUp"] + outer) / 2, elapsed):
            yield Event(names.BROWS_RAISED, face.id)
