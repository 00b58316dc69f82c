"""From a frame to a Scene."""

from collections.abc import Iterable
from typing import Any, Self

from arfx.geometry import Pixels
from arfx.media.frame import Frame
from arfx.scene import Scene
from arfx.tracking.faces import FaceTracker


class Tracker:
    def __init__(
        self,
        max_faces: int = 4,
        *,
        backend: str = "litert",
        needs: Iterable[str] = (),
        hands: bool = False,
        calibration: Any = None,
        pupil_distance: float | None = None,
    ) -> None:
        self.needs = frozenset(needs) | ({"hands"} if hands else set())
        self._faces = FaceTracker(max_faces, backend=backend, pupil_distance=pupil_distance)

    def track(self, picture: Frame | Pixels, time: float | None = None) -> Scene:
        return self._faces.track(Frame.of(picture, time))

    def reset(self) -> None:
        self._faces.reset()

    def close(self) -> None:
        self._faces.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
