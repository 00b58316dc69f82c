"""Guides a person through making a profile."""

from arfx.scene import Scene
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


class CalibrationSession:
    """Give it each Scene and show its `prompt` until `profile` is set. It follows one face."""

    def __init__(self) -> None:
        self.prompt = REST_PROMPT
        self.profile: Profile | None = None
        self._calibrator = Calibrator(relaxed=True)
        self._acted = 0.0
        self._time: float | None = None

    @property
    def progress(self) -> float:
        """From 0 to 1."""
        done = min(self._calibrator.rested, REST_SECONDS) + self._acted
        return min(done / (REST_SECONDS + STEP_SECONDS * len(STEPS)), 1)

    def add(self, scene: Scene) -> None:
        before, self._time = self._time, scene.time
        if self.profile or before is None or scene.time is None:
            return
        if not scene.faces:
            self.prompt = NO_FACE_PROMPT
            return
        elapsed = min(max(scene.time - before, 0), LONGEST_FRAME)
        nearest = max(scene.faces, key=lambda face: face.pose[2, 3])
        if self._calibrator.rested < REST_SECONDS:
            self._calibrator.add(nearest, elapsed)
            self.prompt = REST_PROMPT
            return
        self._calibrator.add(nearest, seconds=0)  # for its reach alone
        self._acted += elapsed
        if (step := int(self._acted / STEP_SECONDS)) < len(STEPS):
            self.prompt = STEPS[step]
        else:
            self.prompt, self.profile = "Done", self._calibrator.result()
