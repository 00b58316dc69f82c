"""Showing a head where it will be, to hide the delay of a camera and a pipeline."""

import math
from collections import deque
from dataclasses import replace

import cv2
import numpy as np

from arfx.geometry import Camera, Floats, transform
from arfx.scene import Face, Scene
from arfx.tracking.pose import to_camera_space

# Landmarks pin down the middle of the face best, so motion is measured there.
_PIVOT = np.array([0.0, 0.015, 0.05])
_LEVER = 0.06  # metres: how far a radian's turn moves a typical point of the face
_LONGEST_GAP, _LONGEST_LEAD = 0.25, 0.2  # seconds
_RESTING = 0.003  # metres a second: slower than this is mostly noise
_MEMORY_SECONDS = 4.0
# Sliding across the view, sliding along it, and turning are each predicted in their own way.
_KIND = np.array([0, 0, 1, 2, 2, 2])
_KINDS = np.eye(3)[:, _KIND]
_VISIBLE = np.array([1, 1, 0.2, 1, 1, 1])
# The blend to start from for each kind, rounded from a fit to talking heads, and its weight.
_USUAL_BLENDS, _USUAL_WEIGHT = np.outer([1, 0.2, 0.6], [0.85, 0.1, -0.15]), 0.08


class Leader:
    """Call `lead` once for each tracked frame."""

    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self._heads: dict[int, _Head] = {}

    def lead(self, scene: Scene, seconds: float) -> Scene:
        """The scene with each head moved rigidly `seconds` ahead. Expressions stay as they are."""
        known = {} if scene.cut else self._heads
        self._heads = {face.id: known.get(face.id) or _Head() for face in scene.faces}
        if scene.time is None:
            return scene
        seconds = min(max(seconds, 0), _LONGEST_LEAD)
        faces = tuple(
            _moved(face, self._heads[face.id].step(face.pose, scene.time, seconds), scene.camera)
            for face in scene.faces
        )
        return replace(scene, faces=faces)


class _Head:
    """Predicts the coming velocity as a blend of the last three, which it learns as it goes.

    A smooth mover earns a blend that extrapolates, and a jerky one a blend that holds back.
    Velocities are six numbers in metres a second: sliding, then turning times the lever.
    """

    def __init__(self) -> None:
        self._last: tuple[float, Floats] | None = None
        self._recent: Floats = np.zeros((6, 3))  # the newest first
        self._travel: Floats = np.zeros(6)
        self._unjudged: deque[tuple[float, Floats, Floats]] = deque()
        self._products: Floats = np.zeros((3, 3, 4))  # each kind's normal equations

    def step(self, pose: Floats, time: float, seconds: float) -> Floats:
        """The motion expected in the next `seconds`."""
        last, self._last = self._last, (time, pose)
        if last is None or not 0 < time - last[0] < _LONGEST_GAP:
            self._recent = np.zeros((6, 3))
            self._unjudged.clear()
            return np.zeros(6)
        elapsed = time - last[0]
        turn = cv2.Rodrigues(pose[:3, :3] @ last[1][:3, :3].T)[0].ravel()
        moved = np.concatenate([transform(pose - last[1], _PIVOT), turn * _LEVER])
        self._recent = np.column_stack([moved / elapsed, self._recent[:, :2]])
        self._travel = self._travel + moved
        ahead = (self._recent * self._learn(time, elapsed, seconds)[_KIND]).sum(1)

        # Bounded by its speed now, so it eases into a stop, and before, so a jump is not led.
        now, before, earlier = np.linalg.norm(self._recent.T * _VISIBLE, axis=1)
        speed = float(np.linalg.norm(ahead * _VISIBLE)) + 1e-9
        allowed = min(speed, 1.4 * now, 4 * max(before, earlier))
        calm = allowed**2 / (allowed**2 + _RESTING**2)
        return np.asarray(ahead * (allowed / speed * calm * seconds))

    def _learn(self, time: float, elapsed: float, seconds: float) -> Floats:
        """Each kind's blend, by least squares over the last seconds' outcomes."""
        self._unjudged.append((time, self._travel, self._recent))
        while time - self._unjudged[0][0] > max(seconds - elapsed / 2, 0):
            then, travel, recent = self._unjudged.popleft()
            rows = np.column_stack([recent, (self._travel - travel) / (time - then)])
            # Dividing by the speed keeps one violent movement from deciding everything.
            weights = _KINDS / (np.sqrt(_KINDS @ np.square(rows).sum(1))[:, None] + 0.01)
            self._products *= math.exp(-elapsed / _MEMORY_SECONDS)
            self._products += np.einsum("kc,ci,cj->kij", weights, recent, rows)
        products = self._products[..., :3] + _USUAL_WEIGHT * np.eye(3)
        outcomes = self._products[..., 3] + _USUAL_WEIGHT * _USUAL_BLENDS
        return np.linalg.solve(products, outcomes[..., None])[..., 0]


def _moved(face: Face, step: Floats, camera: Camera) -> Face:
    if not step.any():
        return face
    pivot = transform(face.pose, _PIVOT)
    motion = np.eye(4)
    motion[:3, :3] = cv2.Rodrigues(step[3:] / _LEVER)[0]
    motion[:3, 3] = pivot + step[:3] - motion[:3, :3] @ pivot
    pose = motion @ face.pose
    points = transform(motion, to_camera_space(face.landmarks, face.pose, camera))
    depth = (points[:, 2] / pose[2, 3] - 1) * camera.focal
    landmarks = np.column_stack([camera.project(points), depth]).astype(np.float32)
    return replace(face, landmarks=landmarks, pose=pose)
