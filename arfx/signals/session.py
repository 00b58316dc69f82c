"""Makes a profile on purpose: by guiding a person before a camera, or from a clip of them."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import pairwise
from pathlib import Path

from arfx.errors import ArfxError
from arfx.scene import Face, Scene
from arfx.signals.calibration import Calibrator
from arfx.signals.profile import Profile

REST_SECONDS = 2.5
REST_PROMPT = "Face the camera and relax: eyes open, mouth closed"
STEP_SECONDS = 2.0
STEPS = (
    "Smile as widely as you can",
    "Open your mouth wide",
    "Raise your eyebrows",
    "Blink slowly, twice",
)
NO_FACE_PROMPT = "Move your face into view"
LONGEST_FRAME = 0.2  # seconds; a stall must not skip a step
LEAST_REST = 0.5  # seconds, in a clip


class CalibrationSession:
    """Give it each Scene and show its `prompt` until `profile` is set."""

    def __init__(self) -> None:
        self.prompt = REST_PROMPT
        self.profile: Profile | None = None
        self.waited = 0.0  # seconds since it began
        self._calibrator = Calibrator(relaxed=True)
        self._acted = 0.0
        self._before: Scene | None = None

    @property
    def progress(self) -> float:
        """From 0 to 1."""
        done = min(self._calibrator.rested, REST_SECONDS) + self._acted
        return min(done / (REST_SECONDS + STEP_SECONDS * len(STEPS)), 1)

    def add(self, scene: Scene) -> None:
        if self.profile:
            return
        elapsed, self._before = _elapsed(self._before or scene, scene), scene
        self.waited += elapsed
        if not scene.faces:
            self.prompt = NO_FACE_PROMPT
        elif self._calibrator.rested < REST_SECONDS:
            self._calibrator.add(_nearest(scene), elapsed)
            self.prompt = REST_PROMPT
        else:
            self._calibrator.add(_nearest(scene), seconds=0)  # for its reach alone
            self._acted += elapsed
            if (step := int(self._acted / STEP_SECONDS)) < len(STEPS):
                self.prompt = STEPS[step]
            else:
                self.prompt, self.profile = "Done", self._calibrator.result()


def profile_from_footage(scenes: Iterable[Scene], path: Path) -> Profile:
    """Of the face that rests longest nearest the camera. `path` is for messages."""
    people: dict[int, Calibrator] = defaultdict(lambda: Calibrator(relaxed=True))
    for before, scene in pairwise(scenes):
        if scene.faces:
            face = _nearest(scene)
            people[face.id].add(face, _elapsed(before, scene))
    if not people:
        raise ArfxError(f"{path}: not a video with a face in it")
    best = max(people.values(), key=lambda person: person.rested)
    if best.rested < LEAST_REST:
        raise ArfxError(
            f"{path}: the face is never at rest for {LEAST_REST} s; record it facing the camera, "
            "with the eyes open, the mouth closed and no smile"
        )
    return best.result()


def _nearest(scene: Scene) -> Face:
    return max(scene.faces, key=lambda face: face.pose[2, 3])


def _elapsed(before: Scene, scene: Scene) -> float:
    return min(max((scene.time or 0) - (before.time or 0), 0), LONGEST_FRAME)
