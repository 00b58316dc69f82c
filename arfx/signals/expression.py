"""From the network's outputs to one person's calibrated values, frame after frame."""

from dataclasses import replace

from arfx.geometry import Floats
from arfx.scene import Face, Gaze, Signals
from arfx.signals.calibration import Calibrator, Ranges
from arfx.signals.channels import BLINKS, LOOKS, SMILES, run
from arfx.signals.names import BLENDSHAPES, INDEX
from arfx.signals.network import LIP_GAP
from arfx.signals.reading import read_face

LEARNING_INTERVAL = 0.12  # seconds; every frame would cost time and teach no more
FULL_LOOK = 0.5  # radians, when an eyeLook channel reads 1

_BROWS = run("browDown", "browOuterUp")
_UPPER_LIP, _LOWER_LIP = run("mouthUpperUp"), run("mouthLowerDown")
_JAW, _CLOSE = INDEX["jawOpen"], INDEX["mouthClose"]


class Expression:
    def __init__(self) -> None:
        self._calibrator = Calibrator()
        self._learnt = self._calibrator.ranges()
        self._since_learning = 0.0
        self._before: Floats | None = None

    def read(self, face: Face, elapsed: float, fixed: Ranges | None) -> Face:
        """Without `fixed` ranges, it uses and improves its own."""
        reading = read_face(face)
        values = (fixed or self._learnt).apply(reading.levels)
        self._wait_out_blink(values)
        self._since_learning += elapsed
        if not fixed and self._since_learning >= LEARNING_INTERVAL:
            self._calibrator.learn(reading, LEARNING_INTERVAL)
            self._learnt, self._since_learning = self._calibrator.ranges(), 0.0
        return _filled(face, reading.scores.tolist(), values.tolist())

    def _wait_out_blink(self, values: Floats) -> None:
        """A blink drags the tracked brows and irises about, so they hold until the eyes open."""
        shut = min(values[BLINKS].tolist())
        if shut > 0.05 and self._before is not None:
            for part in _BROWS, LOOKS:
                values[part] += (self._before[part] - values[part]) * min(1.5 * shut, 1)
        self._before = values


def _part_lips(values: list[float], smile: float) -> None:
    """Make the jaw and the lips add up to the gap that is seen, so an avatar's mouth matches."""
    values[_JAW] = min(values[_JAW], 1.2 * values[LIP_GAP])
    values[_CLOSE] = min(values[_CLOSE], values[_JAW])  # alone, it pushes one lip through the other
    gap = values[LIP_GAP] - values[_JAW]
    if gap > 0:
        # Both lips at 1 part by half of a wide mouth. A smile lifts mainly the upper one.
        for lip, share in (_UPPER_LIP, 1.2 + smile), (_LOWER_LIP, 2.8 - smile):
            values[lip] = [max(value, min(gap * share, 1.0)) for value in values[lip]]


def _gaze(looks: list[float]) -> Gaze:
    down_left, down_right, in_left, in_right, out_left, out_right, up_left, up_right = looks
    return Gaze(
        FULL_LOOK * (out_left + in_right - in_left - out_right) / 2,
        FULL_LOOK * (up_left + up_right - down_left - down_right) / 2,
    )


def _filled(face: Face, scores: list[float], values: list[float]) -> Face:
    (shut_left, shut_right), smile = values[BLINKS], sum(values[SMILES]) / 2
    _part_lips(values, smile)
    return replace(
        face,
        blendshapes=dict(zip(BLENDSHAPES, scores, strict=True)),
        calibrated=dict(zip(BLENDSHAPES, values[:LIP_GAP], strict=True)),
        signals=Signals(values[LIP_GAP], 1 - shut_left, 1 - shut_right, smile),
        gaze=_gaze(values[LOOKS]),
    )
