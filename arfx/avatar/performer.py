"""One person's performance over time, eased to idle while their face is lost."""

import math
from dataclasses import replace

import numpy as np

from arfx.avatar.performance import Performance
from arfx.geometry import Floats
from arfx.scene import Face
from arfx.signals.names import INDEX

_HOLD = 0.15  # seconds: a few dropped frames should not show
_TO_IDLE = 0.8
_TO_FACE = 0.2
_SETTLING = 3.0  # seconds for a new sitting position to become the usual one
_FURTHEST_SHIFT = np.array([0.05, 0.015, 0.05])  # metres; keeps a bust in its frame
_BLINK_EVERY, _BLINK_TAKES = 4.0, 0.25


class Performer:
    def __init__(self, *, glides: bool = True) -> None:
        """Without `glides`, a face that is found is followed at once."""
        self._glides = glides
        self._shown: Performance | None = None
        self._eased_from = Performance()
        self._changed = -math.inf  # when the face was last lost or found
        self._seen = False
        self._time = 0.0
        self._home: Floats | None = None

    def follow(self, face: Face | None, time: float | None) -> Performance:
        if time is None or time < self._time:
            self._shown = self._home = None
        time, seen = time or 0.0, face is not None
        if self._shown is None:
            self._changed = -math.inf
        elif seen != self._seen:
            self._eased_from, self._changed = self._shown, self._time

        if face is None:
            shown, eased = idle(time), (time - self._changed - _HOLD) / _TO_IDLE
        else:
            shown = replace(Performance.of(face), shift=self._shift(face, time))
            eased = (time - self._changed) / _TO_FACE if self._glides else 1
        if eased < 1:
            eased = max(eased, 0)
            shown = self._eased_from.towards(shown, eased * eased * (3 - 2 * eased))
        self._shown, self._seen, self._time = shown, seen, time
        return shown

    def _shift(self, face: Face, time: float) -> Floats:
        place = face.pose[:3, 3]
        home = place if self._home is None else self._home
        self._home = place + (home - place) * math.exp(min(self._time - time, 0) / _SETTLING)
        shift: Floats = _FURTHEST_SHIFT * np.tanh((place - self._home) / _FURTHEST_SHIFT / 2)
        return shift


def idle(time: float) -> Performance:
    """Facing forward, swaying a little and blinking now and then."""
    resting = Performance(turn=(0.03, 0.012, 0.015) * np.sin(time * np.array([0.5, 1.3, 0.7])))
    from_blink = abs(time % _BLINK_EVERY - 0.9 * _BLINK_EVERY) / (_BLINK_TAKES / 2)
    resting.shapes[[INDEX["eyeBlinkLeft"], INDEX["eyeBlinkRight"]]] = max(1 - from_blink**2, 0)
    return resting
