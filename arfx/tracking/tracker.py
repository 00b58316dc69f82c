"""From a frame to a Scene: faces, then their signals, then what surrounds them."""

from collections.abc import Iterable
from typing import Self

from arfx.errors import ArfxError, suggest
from arfx.geometry import Pixels
from arfx.media.frame import Frame
from arfx.scene import Scene
from arfx.signals.reader import Calibration, SignalReader
from arfx.tracking.faces import FaceTracker
from arfx.tracking.surroundings import Surroundings

NEEDS = frozenset({"hands", "person", "occlusion", "light"})


class Tracker:
    """Finds and follows faces. Use one for each video, from one thread at a time."""

    def __init__(
        self,
        max_faces: int = 4,
        *,
        backend: str = "litert",
        needs: Iterable[str] = (),
        hands: bool = False,
        calibration: Calibration | None = None,
        pupil_distance: float | None = None,
    ) -> None:
        """
        max_faces: with more in view, the most prominent are kept.
        backend: "litert", or "mediapipe" for the official package, which reports to Google.
        needs: what to find besides faces: "hands", "person", "occlusion", "light".
        hands: short for adding "hands" to `needs`.
        calibration: a profile from `arfx calibrate`, or its path.
        pupil_distance: in millimetres. It sets `Face.scale` more exactly than the iris can.
        """
        self.needs = needs
        if hands:
            self.needs |= {"hands"}
        self._signals = SignalReader(calibration)
        self._surroundings = Surroundings()
        self._faces = FaceTracker(max_faces, backend=backend, pupil_distance=pupil_distance)

    @property
    def needs(self) -> frozenset[str]:
        return self._needs

    @needs.setter
    def needs(self, needs: Iterable[str]) -> None:
        wanted = frozenset([needs] if isinstance(needs, str) else needs)
        if unknown := min(wanted - NEEDS, default=None):
            raise ArfxError(f"the tracker cannot find {unknown!r}. {suggest(unknown, NEEDS)}")
        self._needs = wanted

    @property
    def calibration(self) -> Calibration | None:
        return self._signals.calibration

    @calibration.setter
    def calibration(self, calibration: Calibration | None) -> None:
        self._signals.calibration = calibration

    def track(self, picture: Frame | Pixels, time: float | None = None) -> Scene:
        """Track an H x W x 3 uint8 RGB array or a Frame. With no time in seconds, it is a still."""
        frame = Frame.of(picture, time)
        self._surroundings.begin(frame, self._needs)
        scene = self._signals.read(self._faces.track(frame))
        return self._surroundings.read(frame, scene, self._needs)

    def reset(self) -> None:
        """Forget everything seen, as before another video."""
        self._faces.reset()
        self._signals.reset()
        self._surroundings.reset()

    def close(self) -> None:
        """Free the networks. The tracker cannot be used again."""
        self._faces.close()
        self._surroundings = Surroundings()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
