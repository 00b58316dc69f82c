"""The whole head in head space: the tracked face, a skull behind it, and places to put props."""

from typing import Literal

import numpy as np

from arfx import canonical
from arfx.geometry import Camera, Floats, Ints
from arfx.scene import Face
from arfx.tracking.pose import to_camera_space

Anchor = Literal["forehead", "nose", "ear_left", "ear_right", "crown", "chin"]

# An adult's bare skull, fitted behind the canonical face: about 155 mm wide and 195 mm long.
_CENTRE = np.array([0.0, 0.03, -0.035])
_RADII = np.array([0.077, 0.103, 0.105])
_RINGS = (0.18, 0.4, 0.62, 0.82)  # of the way from the face's outline to the back of the head

# Each anchor's place on the canonical head, and the landmark that it moves with.
_ANCHORS: dict[Anchor, tuple[Floats, int | None]] = {
    "forehead": (canonical.VERTICES[151], 151),
    "nose": (canonical.VERTICES[4], 4),
    "ear_left": (np.array([0.08, 0.004, -0.04]), 454),
    "ear_right": (np.array([-0.08, 0.004, -0.04]), 234),
    "crown": (_CENTRE + _RADII * (0, 1, 0), None),
    "chin": (canonical.VERTICES[152], 152),
}
ANCHORS = {name: point for name, (point, _) in _ANCHORS.items()}


def _skull() -> tuple[Floats, Ints]:
    """Rings that carry on from the face's outline and close at the back."""
    outline = (canonical.VERTICES[canonical.OVAL] - _CENTRE) / _RADII
    reach = np.linalg.norm(outline, axis=1, keepdims=True)
    from_back = np.arccos(-outline[:, 2:] / reach)
    around = outline[:, :2] / np.linalg.norm(outline[:, :2], axis=1, keepdims=True)
    rings = [
        np.hstack([around * np.sin(from_back * (1 - way)), -np.cos(from_back * (1 - way))])
        * (1 + (reach - 1) * (1 - way) ** 4)
        for way in _RINGS
    ]
    vertices = np.vstack([*rings, (0, 0, -1)]) * _RADII + _CENTRE

    count, first = len(canonical.OVAL), len(canonical.VERTICES)
    added = first + np.arange(len(_RINGS) * count).reshape(-1, count)
    loops = np.vstack([canonical.OVAL, added, np.full(count, first + added.size)])
    front, back = loops[:-1], loops[1:]
    next_front, next_back = np.roll(front, -1, axis=1), np.roll(back, -1, axis=1)
    triangles = [
        np.stack([front, next_front, back], axis=-1),
        np.stack([next_front, next_back, back], axis=-1)[:-1],
    ]
    return vertices, np.concatenate(triangles).reshape(-1, 3)


_SKULL, _SKULL_TRIANGLES = _skull()
VERTICES: Floats = np.vstack([canonical.VERTICES, _SKULL])  # the face's 468 come first
TRIANGLES: Ints = np.vstack([canonical.TRIANGLES, _SKULL_TRIANGLES])  # closed, anticlockwise
_FOLLOW = (1 - np.array(_RINGS))[:, None, None] ** 2


def face_points(face: Face, camera: Camera) -> Floats:
    """The landmarks in head space."""
    seen = to_camera_space(face.landmarks, face.pose, camera)
    points: Floats = (seen - face.pose[:3, 3]) @ face.pose[:3, :3]
    return points


def head_vertices(points: Floats) -> Floats:
    """VERTICES with the shape of one face, given as `face_points`."""
    change = points[canonical.OVAL] - canonical.VERTICES[canonical.OVAL]
    vertices = VERTICES.copy()
    first = len(canonical.VERTICES)
    vertices[:first] = points[:first]
    vertices[first:-1] += (_FOLLOW * change).reshape(-1, 3)
    return vertices


def anchor_matrix(face: Face, camera: Camera, anchor: Anchor) -> Floats:
    """4x4, to camera space from true metres about an anchor, with head space's axes."""
    point, landmark = _ANCHORS[anchor]
    if landmark is not None:
        point = point + face_points(face, camera)[landmark] - canonical.VERTICES[landmark]
    to_head = np.diag([1 / face.scale] * 3 + [1.0])
    to_head[:3, 3] = point
    placed: Floats = face.pose @ to_head
    return placed
