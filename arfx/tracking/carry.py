"""Moving an older Scene onto a newer frame, for when tracking cannot keep up with the video."""

from dataclasses import replace
from typing import Any

import cv2
import numpy as np

from arfx.geometry import Camera, Floats, Pixels
from arfx.media.frame import Frame
from arfx.scene import Face, Mask, Scene
from arfx.tracking.flow import PATCH_SIDE, STILL, TRIANGLE, Motion, Patch, head_motion
from arfx.tracking.parts import SHARES
from arfx.tracking.pose import fit_pose
from arfx.tracking.region import Region, sample_gray, warp
from arfx.tracking.sighting import face_region

_LOST_FLOW = 1.0  # patch pixels of scatter
_LONGEST_GUESS = 0.15  # seconds
_OVERVIEW = (128, 96)  # the whole picture, for hands and the person mask
# Elsewhere, dense flow follows the background and hair as much as the face.
_EXPRESSIVE = SHARES[:4].sum(0)[:, None]


class Carrier:
    """Give it each result with `accept`, and ask it for each frame shown with `carry`."""

    def __init__(self) -> None:
        self._dense: Any = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
        self._dense.setFinestScale(1)
        self.reset()

    def reset(self) -> None:
        self._scene: Scene | None = None
        self._patches: list[Patch] = []
        self._overview: Pixels | None = None
        self._paths: dict[int, _Path] = {}

    def accept(self, frame: Frame, scene: Scene) -> None:
        """Take the result of tracking `frame`. The frame is not kept."""
        if untold := self._scene:
            scene = replace(scene, events=untold.events + scene.events, cut=untold.cut or scene.cut)
        self._scene = scene
        self._patches = [_patch(frame, face_region(face.landmarks)) for face in scene.faces]
        self._overview = _overview(frame) if scene.person or scene.hands else None
        self._paths = {
            face.id: self._paths.get(face.id) or _Path(face.landmarks, scene.time or 0.0)
            for face in scene.faces
        }

    def carry(self, frame: Frame) -> Scene:
        """The last result as it lies on this frame. Its events and cut are given only once."""
        scene = self._scene
        if scene is None:
            return Scene(frame.width, frame.height, frame.time)
        self._scene = replace(scene, events=(), cut=False)
        camera = Camera(frame.width, frame.height)
        # The frame may be a smaller or larger copy of the picture that was tracked.
        zoom = np.diag([frame.width / scene.width, frame.height / scene.height, 1])
        faces = tuple(
            self._carry_face(face, patch, frame, zoom, camera)
            for face, patch in zip(scene.faces, self._patches, strict=True)
        )
        if self._overview is not None:
            scene = self._carry_surroundings(scene, self._overview, frame, zoom)
        return replace(scene, width=frame.width, height=frame.height, time=frame.time, faces=faces)

    def _carry_face(
        self, face: Face, before: Patch, frame: Frame, zoom: Floats, camera: Camera
    ) -> Face:
        path = self._paths[face.id]
        motion = path.guess(face.landmarks, frame.time or 0.0)
        after = _patch(frame, face_region(motion.apply(face.landmarks)), zoom)
        seen = head_motion(before, after, face.landmarks, motion, levels=2)
        if seen.scatter < _LOST_FLOW:
            motion = seen
        landmarks = motion.apply(face.landmarks)
        moved = cv2.getAffineTransform(
            *(_corners(points) for points in (face.landmarks, landmarks))
        )
        if seen.scatter < _LOST_FLOW:
            path.add(landmarks.copy(), frame.time or 0.0)
            # What the rigid motion leaves is expression: lips, lids and brows.
            aligned = zoom[:2, :2] @ moved @ _square(before.region.to_frame(2 * PATCH_SIDE))
            now = Patch.of(sample_gray(frame, aligned, (2 * PATCH_SIDE,) * 2), before.region)
            flow = self._dense.calc(before.gray, now.gray, None)
            shifts = _at(flow, before.region.locate(face.landmarks, PATCH_SIDE)) * _EXPRESSIVE
            landmarks[:, :2] += (
                shifts @ (moved[:, :2] @ before.region.to_frame(PATCH_SIDE)[:, :2]).T
            )

        landmarks *= np.diag(zoom)[[0, 1, 0]]
        pose, landmarks = fit_pose(landmarks, camera)
        cover = face.occlusion
        if cover:
            cover = Mask(cover.values, zoom[:2, :2] @ moved @ _square(cover.to_frame))
        return replace(face, landmarks=landmarks, pose=pose, occlusion=cover)

    def _carry_surroundings(
        self, scene: Scene, before: Pixels, frame: Frame, zoom: Floats
    ) -> Scene:
        back = self._dense.calc(_overview(frame), before, None)  # from now to then
        cell = np.divide((scene.width, scene.height), _OVERVIEW)
        hands = []
        for hand in scene.hands:
            then = hand.landmarks[:, :2] / cell
            shift = -np.median(_at(back, then - _at(back, then)), axis=0) * cell
            moved = (hand.landmarks + np.append(shift, 0)) * np.diag(zoom)[[0, 1, 0]]
            hands.append(replace(hand, landmarks=moved))
        person = scene.person
        if person:
            rows, columns = person.values.shape
            shifts = warp(back, person.to_frame / cell[:, None], (columns, rows))
            shifts = shifts @ (np.linalg.inv(person.to_frame[:, :2]) * cell).T.astype(np.float32)
            shifts += np.indices((columns, rows), np.float32).T
            values = cv2.remap(
                person.values, shifts, None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE
            )
            person = Mask(values, zoom[:2, :2] @ person.to_frame)
        return replace(scene, hands=tuple(hands), person=person)


class _Path:
    """Where a face was last seen and how fast it moved: the flow's first guess."""

    def __init__(self, landmarks: Floats, time: float) -> None:
        self._corners, self._time = _corners(landmarks), time
        self._velocity: Floats = np.zeros(2)

    def add(self, landmarks: Floats, time: float) -> None:
        corners = _corners(landmarks)
        if time > self._time:
            self._velocity = (corners - self._corners).mean(0) / (time - self._time)
        self._corners, self._time = corners, time

    def guess(self, landmarks: Floats, time: float) -> Motion:
        ahead = np.clip(time - self._time, 0, _LONGEST_GUESS)
        matrix = STILL.matrix.copy()
        matrix[:2, 3] = (self._corners - _corners(landmarks)).mean(0) + self._velocity * ahead
        return Motion(matrix, 0)


def _patch(frame: Frame, region: Region, zoom: Floats = STILL.matrix) -> Patch:
    to_frame = zoom[:2, :2] @ region.to_frame(2 * PATCH_SIDE)
    return Patch.of(sample_gray(frame, to_frame, (2 * PATCH_SIDE,) * 2), region)


def _overview(frame: Frame) -> Pixels:
    width, height = 2 * _OVERVIEW[0], 2 * _OVERVIEW[1]
    to_frame = np.array([[frame.width / width, 0, 0], [0, frame.height / height, 0]])
    gray = sample_gray(frame, to_frame, (width, height))
    return cv2.resize(gray, _OVERVIEW, interpolation=cv2.INTER_AREA)


def _at(flow: Floats, points: Floats) -> Floats:
    places = (points[None] - 0.5).astype(np.float32)
    shifts: Floats = cv2.remap(flow, places, None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)[0]
    return shifts


def _corners(landmarks: Floats) -> Floats:
    return landmarks[TRIANGLE, :2].astype(np.float32)


def _square(affine: Floats) -> Floats:
    return np.vstack([affine, (0, 0, 1)])
