"""Gives each face of a Scene its blendshapes, signals, gaze and events."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from arfx.scene import Event, Face, Scene
from arfx.signals.calibration import Ranges
from arfx.signals.events import FaceEvents
from arfx.signals.expression import Expression
from arfx.signals.names import FACE_FOUND, FACE_LOST
from arfx.signals.profile import Profile

# One profile or its file, for the person nearest the camera; or a profile for each face id.
Calibration = Profile | Path | str | Mapping[int, Profile]

USUAL_FRAME = 1 / 30  # seconds; stands in when timestamps repeat or run backwards
LOST_AFTER = 0.25  # seconds
FORGOTTEN_AFTER = 30.0  # seconds; as long as the tracker keeps an id
CLEARLY_NEARER = 0.8  # of the distance of the face that has the profile


@dataclass
class _Person:
    fixed: Ranges | None
    expression: Expression = field(default_factory=Expression)
    events: FaceEvents | None = None  # None while lost
    absence: float = 0.0


class SignalReader:
    """Faces without a profile are calibrated as they are seen."""

    def __init__(self, calibration: Calibration | None = None) -> None:
        self.reset()
        self.calibration = calibration

    @property
    def calibration(self) -> Calibration | None:
        """May be set between any two frames."""
        return self._calibration

    @calibration.setter
    def calibration(self, given: Calibration | None) -> None:
        given = Profile.load(Path(given)) if isinstance(given, str | Path) else given
        self._calibration = given
        self._owner_ranges = Ranges.of(given) if isinstance(given, Profile) else None
        for face_id, person in self._people.items():
            person.fixed = self._ranges_by_id(face_id)

    def reset(self) -> None:
        self._people: dict[int, _Person] = {}
        self._time: float | None = None
        self._owner: Face | None = None

    def read(self, scene: Scene) -> Scene:
        elapsed = self._advance(scene.time)
        events = self._note_absences(scene, elapsed)
        owner = self._choose_owner(scene) if self._owner_ranges else None
        faces = []
        for face in scene.faces:
            if not (person := self._people.get(face.id)):
                person = self._people[face.id] = _Person(self._ranges_by_id(face.id))
            if not person.events:
                person.events = FaceEvents()
                events.append(Event(FACE_FOUND, face.id))
            person.absence = 0.0
            fixed = self._owner_ranges if face is owner else person.fixed
            faces.append(person.expression.read(face, elapsed, fixed))
            events += person.events.update(faces[-1], elapsed)
        return replace(scene, faces=tuple(faces), events=(*scene.events, *events))

    def _advance(self, time: float | None) -> float:
        before = self._time
        if time is None or before is None:
            self.reset()
        self._time = time
        if time is None or before is None or time <= before:
            return USUAL_FRAME
        return time - before

    def _note_absences(self, scene: Scene, elapsed: float) -> list[Event]:
        events = []
        for face_id in sorted(self._people.keys() - {face.id for face in scene.faces}):
            person = self._people[face_id]
            person.absence += elapsed
            if person.events and (scene.cut or person.absence > LOST_AFTER):
                person.events = None
                events.append(Event(FACE_LOST, face_id))
            if person.absence > FORGOTTEN_AFTER:
                del self._people[face_id]
        return events

    def _choose_owner(self, scene: Scene) -> Face | None:
        """The profile stays with its face until that is lost or another comes clearly nearer."""
        faces = {face.id: face for face in scene.faces}
        owner = self._owner
        if owner and (person := self._people.get(owner.id)) and person.events:
            faces.setdefault(owner.id, owner)
        self._owner = min(
            faces.values(),
            key=lambda f: -f.pose[2, 3] * (CLEARLY_NEARER if owner and f.id == owner.id else 1),
            default=None,
        )
        return self._owner

    def _ranges_by_id(self, face_id: int) -> Ranges | None:
        profiles = self._calibration
        if isinstance(profiles, Mapping) and face_id in profiles:
            return Ranges.of(profiles[face_id])
        return None
