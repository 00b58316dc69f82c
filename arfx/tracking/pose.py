"""The rigid pose of a head, from its landmarks."""

import cv2
import numpy as np

from arfx import canonical
from arfx.geometry import Camera, Floats
from arfx.tracking.region import mapped

# Only the upper face, which is bone. MediaPipe also weighs the jaw and cheeks, and with those a
# wide mouth changes the fitted size by 2.5%, where these change it by 0.9%.
_GROUPS = {
    (33, 133, 263, 362): 3.0,  # eye corners
    (168, 6, 197, 195): 1.0,  # bridge of the nose
    (127, 356, 234, 454, 162, 389, 143, 372, 116, 345): 1.0,  # temples and cheekbones
    (4, 5, 10, 109, 338, 67, 297, 54, 284): 0.5,  # tip of the nose, and hairline
}
_BRIDGE = 168
_POINTS = np.concatenate(list(_GROUPS))
_WEIGHTS = np.concatenate([np.full(len(points), weight) for points, weight in _GROUPS.items()])
_WEIGHTS /= _WEIGHTS.sum()
_CENTRE = _WEIGHTS @ canonical.VERTICES[_POINTS]
_MODEL = canonical.VERTICES[_POINTS] - _CENTRE
_WEIGHTED_MODEL = _MODEL * _WEIGHTS[:, None]
_SPREAD = float(np.vdot(_MODEL, _WEIGHTED_MODEL))


def to_camera_space(landmarks: Floats, pose: Floats, camera: Camera) -> Floats:
    """A Face's landmarks in metres."""
    return camera.unproject(landmarks[:, :2], -pose[2, 3] * (1 + landmarks[:, 2] / camera.focal))


def along_view_axis(measured: Floats, camera: Camera) -> Floats:
    """A network's landmarks with their depth along the camera's axis, as `fit_pose` wants it.

    The network sees only a crop, so its depth runs along the line of sight to the face.
    """
    x, y, _ = measured[_BRIDGE].tolist()
    across, down, focal = x - camera.width / 2, y - camera.height / 2, camera.focal
    slope = focal / (across**2 + down**2 + focal**2)
    depth = [-slope * across, -slope * down, 1, slope * (across * x + down * y)]
    return mapped(measured, np.array([[1, 0, 0, 0], [0, 1, 0, 0], depth]))


def fit_pose(landmarks: Floats, camera: Camera) -> tuple[Floats, Floats]:
    """The pose, and the landmarks with their depth counted from its origin, as Face holds them.

    The landmarks are unprojected as if the face were 1 m away. The similarity that best lays the
    canonical face on them (Umeyama 1991) then gives the rotation, and its scale the distance.
    """
    rigid = landmarks[_POINTS]
    focal = camera.focal
    depth = focal + float(_WEIGHTS @ rigid[:, 2])
    seen = camera.unproject(rigid[:, :2], (rigid[:, 2] + focal) / depth)
    strengths, u, vt = cv2.SVDecomp(seen.T @ _WEIGHTED_MODEL)
    if cv2.determinant(u @ vt) < 0:
        u[:, 2] *= -1
        strengths[2] *= -1
    distance = _SPREAD / float(strengths.sum())
    pose = np.eye(4)
    pose[:3, :3] = rotation = u @ vt
    pose[:3, 3] = _WEIGHTS @ seen * distance - rotation @ _CENTRE
    ratio = distance / -float(pose[2, 3]) * focal / depth
    depths = [0, 0, ratio, focal * (ratio - 1)]
    return pose, mapped(landmarks, np.array([[1, 0, 0, 0], [0, 1, 0, 0], depths]))
