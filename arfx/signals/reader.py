"""Gives each face of a Scene its blendshapes, signals, gaze and events."""

import math
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from arfx.geometry import Floats
from arfx.scene import Event, Face, Gaze, Scene, Signals
from arfx.signals.calibration import BLINKS, SMILES, Calibrator, Ranges, turn
from arfx.signals.events import FaceEvents
from arfx.signals.names import BLENDSHAPES, FACE_FOUND, FACE_LOST, INDEX
from arfx.signals.network import FURTHEST_LOOK, LEVELS, LIP_GAP, SCORES, bundled_network
from arfx.signals.profile import Profile

# One profile or its file, for the person nearest the camera; or a profile for each face id.
Calibration = Profile | Path | str | Mapping[int, Profile]

USUAL_FRAME = 1 / 30  # seconds; stands in when timestamps repeat or run backwards
LOST_AFTER = 0.25  # seconds
FORGOTTEN_AFTER = 10.0  # seconds; longer than the tracker keeps an id
LEARNING_INTERVAL = 0.12  # seconds; every frame would cost time and teach no more
EYEBALL_RADIUS = 1.2  # centimetres

# Between these turns the far eye, which the nose begins to hide, comes to copy the near one.
FAR_EYE_DOUBTFUL, FAR_EYE_HIDDEN = math.radians(20), math.radians(32)

# Each channel is followed by its twin on the right.
_LIDS = [INDEX[name] for name in ("eyeBlinkLeft", "eyeSquintLeft", "eyeWideLeft")]
_BROWS = slice(INDEX["browDownLeft"], INDEX["browOuterUpRight"] + 1)
_LOOKS = slice(INDEX["eyeLookDownLeft"], INDEX["eyeLookUpRight"] + 1)


class SignalReader:
    """Faces without a profile are calibrated as they are seen."""

    def __init__(self, calibration: Calibration | None = None) -> None:
        self._network = bundled_network()
        self.reset()
        self.calibration = calibration

    @property
    def calibration(self) -> Calibration | None:
        """May be set at any time."""
        return self._calibration

    @calibration.setter
    def calibration(self, given: Calibration | None) -> None:
        given = Profile.load(Path(given)) if isinstance(given, str | Path) else given
        self._calibration = given
        self._owner_ranges = Ranges.of(given) if isinstance(given, Profile) else None
        for face_id, person in list(self._people.items()):
            person.fixed = self._fixed_ranges(face_id)

    def reset(self) -> None:
        self._people: dict[int, _Person] = {}
        self._time: float | None = None
        self._owner: int | None = None

    def read(self, scene: Scene) -> Scene:
        elapsed = self._advance(scene.time)
        events = self._note_absences(scene, elapsed)
        if self._owner_ranges and scene.faces:
            self._owner = min(scene.faces, key=self._distance).id
        faces = []
        for face in scene.faces:
            if not (person := self._people.get(face.id)):
                person = self._people[face.id] = _Person(self._fixed_ranges(face.id))
            if not person.present:
                person.present = True
                events.append(Event(FACE_FOUND, face.id))
            person.absence = 0.0
            fixed = (face.id == self._owner and self._owner_ranges) or person.fixed
            outputs = self._network(face.landmarks)
            values = person.calibrate(outputs[LEVELS], turn(face), elapsed, fixed)
            faces.append(_filled(face, outputs[SCORES].tolist(), values))
            events += person.events.update(faces[-1], min(elapsed, LEARNING_INTERVAL))
        return replace(scene, faces=tuple(faces), events=(*scene.events, *events))

    def _advance(self, time: float | None) -> float:
        if time is None or self._time is None:
            self.reset()
        before, self._time = self._time, time
        return (
            time - before
            if time is not None and before is not None and time > before
            else USUAL_FRAME
        )

    def _note_absences(self, scene: Scene, elapsed: float) -> list[Event]:
        events = []
        for face_id in sorted(self._people.keys() - {face.id for face in scene.faces}):
            person = self._people[face_id]
            person.absence += elapsed
            if person.present and (scene.cut or person.absence > LOST_AFTER):
                person.present, person.events = False, FaceEvents()
                events.append(Event(FACE_LOST, face_id))
            if person.absence > FORGOTTEN_AFTER:
                del self._people[face_id]
        return events

    def _distance(self, face: Face) -> float:
        """The profile stays with its face until another comes clearly nearer."""
        return -float(face.pose[2, 3]) * (0.8 if face.id == self._owner else 1)

    def _fixed_ranges(self, face_id: int) -> Ranges | None:
        profiles = self._calibration
        if isinstance(profiles, Mapping) and face_id in profiles:
            return Ranges.of(profiles[face_id])
        return None


class _Person:
    def __init__(self, fixed: Ranges | None) -> None:
        self.fixed = fixed
        self.events = FaceEvents()
        self.present, self.absence = False, 0.0
        self._calibrator = Calibrator()
        self._learnt = self._calibrator.ranges()
        self._unlearnt = 0.0
        self._before: Floats | None = None

    def calibrate(
        self, levels: Floats, turned: float, elapsed: float, fixed: Ranges | None
    ) -> list[float]:
        values = (fixed or self._learnt).apply(levels)
        if abs(turned) > FAR_EYE_DOUBTFUL:
            _lean_on_near_eye(values, turned)
        # A blink drags the tracked brows and irises about, so they wait for the eyes to open.
        shut = min(values[BLINKS].tolist())
        if shut > 0.05 and self._before is not None:
            for part in _BROWS, _LOOKS:
                values[part] += (self._before[part] - values[part]) * min(1.5 * shut, 1)
        self._before = values

        self._unlearnt += elapsed
        if not fixed and self._unlearnt >= LEARNING_INTERVAL:
            self._calibrator.learn(levels, turned, LEARNING_INTERVAL)
            self._learnt, self._unlearnt = self._calibrator.ranges(), 0.0
        listed: list[float] = values.tolist()
        return listed


def _lean_on_near_eye(values: Floats, turned: float) -> None:
    share = min((abs(turned) - FAR_EYE_DOUBTFUL) / (FAR_EYE_HIDDEN - FAR_EYE_DOUBTFUL), 1)
    for left in _LIDS:
        far, near = (left, left + 1) if turned > 0 else (left + 1, left)
        values[far] += share * (values[near] - values[far])


def _filled(face: Face, scores: list[float], values: list[float]) -> Face:
    shut_left, shut_right = values[BLINKS]
    down_left, down_right, in_left, in_right, out_left, out_right, up_left, up_right = values[
        _LOOKS
    ]
    radians = FURTHEST_LOOK / EYEBALL_RADIUS / 2
    return replace(
        face,
        blendshapes=dict(zip(BLENDSHAPES, scores, strict=True)),
        calibrated=dict(zip(BLENDSHAPES, values[:LIP_GAP], strict=True)),
        signals=Signals(values[LIP_GAP], 1 - shut_left, 1 - shut_right, sum(values[SMILES]) / 2),
        gaze=Gaze(
            radians * (out_left + in_right - in_left - out_right),
            radians * (up_left + up_right - down_left - down_right),
        ),
    )
