"""From a frame to a Scene."""

from collections.abc import Iterable
from typing import Any, NamedTuple, Self

from arfx.geometry import Camera, Floats, Pixels
from arfx.media.frame import Frame
from arfx.scene import Face, Scene
from arfx.tracking.detector import far_face_detector, near_face_detector
from arfx.tracking.follower import Follower
from arfx.tracking.mesh import SIDE, AttentionMesh
from arfx.tracking.pose import fit_pose
from arfx.tracking.region import Region, crop, direction


class _Seen(NamedTuple):
    landmarks: Floats
    region: Region
    confidence: float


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
        self._mesh = AttentionMesh()
        self._detectors = near_face_detector(), far_face_detector()
        self._follower = Follower(self._measure, max_faces)
        self._count = 0

    def _measure(self, frame: Frame, region: Region) -> _Seen | None:
        mesh, logit = self._mesh.outline(crop(frame, region, SIDE))
        if logit < 0:
            return None
        points = region.place(self._mesh.refine(mesh), SIDE)
        return _Seen(
            points, Region.around(points, direction(points[33], points[263])).grown(1.5), 1
        )

    def track(self, picture: Frame | Pixels, time: float | None = None) -> Scene:
        frame = Frame.of(picture, time)
        if frame.time is None:
            self.reset()
        self._follower.follow(frame, 1 / 30)
        if not self._follower.tracks or self._count % 15 == 0:
            view = Region.covering(frame)
            for detector in self._detectors:
                found = detector.detect(crop(frame, view, detector.side, black=True), view)
                regions = [
                    d.box._replace(angle=direction(*d.keypoints[:2])).grown(1.5) for d in found
                ]
                self._follower.admit(frame, regions)
            self._follower.follow(frame, 0)
        self._count += 1
        faces = []
        for track in self._follower.tracks:
            pose, points = fit_pose(track.sighting.landmarks, Camera(frame.width, frame.height))
            faces.append(Face(track.id, points, pose))
        return Scene(frame.width, frame.height, frame.time, tuple(faces))

    def reset(self) -> None:
        self._follower.reset()

    def close(self) -> None:
        self.reset()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
