"""Faces through time: who is there, steady landmarks, pose and size."""

from contextlib import nullcontext
from typing import Self

import numpy as np

from arfx.errors import ArfxError, suggest
from arfx.geometry import Camera, Floats
from arfx.media.frame import Frame
from arfx.scene import Face, Scene
from arfx.signals.reader import USUAL_FRAME
from arfx.tracking.changes import Changes
from arfx.tracking.finder import FaceFinder
from arfx.tracking.flow import Patch
from arfx.tracking.follower import Track
from arfx.tracking.landmarker import Landmarker
from arfx.tracking.mesh import SIDE
from arfx.tracking.pose import along_view_axis, fit_pose
from arfx.tracking.region import crop
from arfx.tracking.sighting import FaceSighting, face_region, look_of
from arfx.tracking.size import HeadSize
from arfx.tracking.stabilizer import Known, Stabilizer

BACKENDS = ("litert", "mediapipe")
MOST_FACES = 64


class FaceTracker:
    """The face half of Tracker, without signals."""

    def __init__(
        self,
        max_faces: int = 4,
        *,
        backend: str = "litert",
        pupil_distance: float | None = None,
        search_interval: int = 1,
    ) -> None:
        """While no face is in view, only one frame in `search_interval` is searched."""
        if not isinstance(max_faces, int | np.integer) or not 1 <= max_faces <= MOST_FACES:
            raise ArfxError(f"max_faces must be a whole number, 1 to {MOST_FACES}, not {max_faces}")
        if backend not in BACKENDS:
            raise ArfxError(f"there is no tracker {backend!r}. {suggest(backend, BACKENDS)}")
        if pupil_distance is not None and not 40 <= pupil_distance <= 80:
            raise ArfxError(f"pupil_distance is in millimetres, 40 to 80, not {pupil_distance}")
        self._finder = (
            FaceFinder(max_faces, self._foresee, search_interval)
            if backend == "litert"
            else Landmarker(max_faces)
        )
        self._pupil_distance, self._closed = pupil_distance, False
        self.reset()

    def reset(self) -> None:
        """Forget everything, as before another video."""
        self._finder.follower.reset()
        self._changes = Changes()
        self._last: Scene | None = None
        self._stabilizers: dict[int, Stabilizer] = {}
        self._sizes: dict[int, HeadSize] = {}

    @property
    def sightings(self) -> dict[int, FaceSighting]:
        """The last frame's faces as the network gave them, by id."""
        return {track.id: track.sighting for track in self._finder.follower.tracks}

    def steadied(self, face_id: int) -> Floats:
        """A face's last steady landmarks, with their depth as the network gives it."""
        return self._stabilizers[face_id].steady

    def track(self, frame: Frame) -> Scene:
        if self._closed:
            raise ArfxError("this tracker has been closed")
        if frame.time is None or (self._last and self._last.time is None):
            self.reset()
        last, finder = self._last, self._finder
        cut = self._changes.update(frame)
        if last is None or last.camera != (frame.width, frame.height):
            cut = last is not None
            finder.follower.forget()
            finder.start(frame, self._changes.activity)
        else:
            before = {track: track.sighting for track in finder.follower.tracks}
            elapsed = (frame.time or 0) - (last.time or 0)
            finder.follow(frame, elapsed if elapsed > 0 else USUAL_FRAME)
            # A flash, a whip pan or something passing close changes the picture but not the face.
            cut = cut and not any(
                _same(before[t], t.sighting, frame) for t in finder.follower.tracks
            )
            with finder.follower.new_shot(list(before)) if cut else nullcontext():
                finder.look_for_more(frame, self._changes.activity, cut=cut)

        camera = Camera(frame.width, frame.height)
        faces = tuple(self._face(track, camera) for track in finder.follower.tracks)
        self._stabilizers = {face.id: self._stabilizers[face.id] for face in faces}
        remembered = finder.follower.tracks + finder.follower.lost
        self._sizes = {t.id: self._sizes[t.id] for t in remembered if t.id in self._sizes}
        self._last = Scene(frame.width, frame.height, frame.time, faces, cut=cut)
        return self._last

    def follow(self, frame: Frame, landmarks: Floats) -> FaceSighting | None:
        """Measure a face that a neighbouring frame, earlier or later, showed at `landmarks`."""
        return self._finder.measure(frame, face_region(landmarks))

    def close(self) -> None:
        if not self._closed:
            self._closed = True
            self._finder.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _foresee(self, face_id: int, patch: Patch) -> Known:
        return self._stabilizers[face_id].foresee(patch)

    def _face(self, track: Track[FaceSighting], camera: Camera) -> Face:
        sighting = track.sighting
        if track.id in self._stabilizers:
            self._stabilizers[track.id].update(sighting.landmarks, sighting.patch)
            # A steady crop that keeps up with the face takes much of the bias out of the mesh.
            region = face_region(self._stabilizers[track.id].expected)
            track.sighting = sighting._replace(region=region)
        else:
            self._stabilizers[track.id] = Stabilizer(
                sighting.landmarks, sighting.patch, self._finder.noise
            )
            self._sizes.setdefault(track.id, HeadSize(self._pupil_distance))
        steady = along_view_axis(self._stabilizers[track.id].steady, camera)
        pose, landmarks = fit_pose(steady, camera)
        scale = self._sizes[track.id].update(landmarks, pose, camera)
        return Face(track.id, landmarks, pose, sighting.confidence, scale)


def _same(before: FaceSighting, now: FaceSighting, frame: Frame) -> bool:
    """After a sudden movement the face was off-centre in its crop, so it is cropped afresh."""
    return bool(np.linalg.norm(look_of(crop(frame, now.region, SIDE)) - before.look) < 0.4)
