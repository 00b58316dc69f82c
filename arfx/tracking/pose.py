"""The rigid pose of a head, from its landmarks."""

import numpy as np

from arfx import canonical
from arfx.geometry import Camera, Floats

_POINTS = np.flatnonzero(canonical.POSE_WEIGHTS)
_WEIGHTS = canonical.POSE_WEIGHTS[_POINTS] / canonical.POSE_WEIGHTS.sum()
_CENTRE = _WEIGHTS @ canonical.VERTICES[_POINTS]
_MODEL = canonical.VERTICES[_POINTS] - _CENTRE
_SPREAD = _WEIGHTS @ (_MODEL**2).sum(1)


def to_camera_space(landmarks: Floats, pose: Floats, camera: Camera) -> Floats:
    """A Face's landmarks in metres."""
    return camera.unproject(landmarks[:, :2], -pose[2, 3] * (1 + landmarks[:, 2] / camera.focal))


def fit_pose(landmarks: Floats, camera: Camera) -> tuple[Floats, Floats]:
    """The pose, and the landmarks with their depth counted from its origin, as Face holds them."""
    rigid = landmarks[_POINTS]
    mean_depth = _WEIGHTS @ rigid[:, 2]
    seen = camera.unproject(rigid[:, :2], 1 + (rigid[:, 2] - mean_depth) / camera.focal)
    u, strengths, vt = np.linalg.svd((seen.T * _WEIGHTS) @ _MODEL)
    if np.linalg.det(u @ vt) < 0:
        u[:, 2] *= -1
        strengths[2] *= -1
    distance = _SPREAD / strengths.sum()
    pose = np.eye(4)
    pose[:3, :3] = u @ vt
    pose[:3, 3] = _WEIGHTS @ seen * distance - pose[:3, :3] @ _CENTRE
    ratio = distance / -pose[2, 3]
    placed = landmarks.copy()
    placed[:, 2] = (landmarks[:, 2] + (camera.focal - mean_depth)) * ratio - camera.focal
    return pose, placed
