"""The teacher's 146 landmarks as a small face: its parts, its mirror image and its views.

Faces are (..., 146, 3) in head space, in centimetres.
"""

import numpy as np

from arfx import canonical
from arfx.geometry import Floats, Ints
from arfx.signals.network import upright
from tools.signal_network.teacher import POINTS

SIDES = {"left": 1, "right": -1}  # the sign of x
IRIS_RADIUS = 0.585


def rows(*landmarks: list[int]) -> Ints:
    """Where these landmarks lie among the 146."""
    return np.searchsorted(POINTS, np.concatenate(landmarks))


def _canonical_face() -> Floats:
    face = np.vstack([canonical.VERTICES * 100, np.zeros((10, 3))])
    rim = IRIS_RADIUS * np.array([(0, 0, 0), (1, 0, 0), (0, 1, 0), (-1, 0, 0), (0, -1, 0)])
    for side in SIDES:
        eye = canonical.UPPER_LID[side] + canonical.LOWER_LID[side]
        face[canonical.IRIS[side]] = face[eye].mean(axis=0) + rim
    return face.take(POINTS, axis=0)


CANONICAL = _canonical_face()
MIRROR = np.linalg.norm(CANONICAL[:, None] * (-1, 1, 1) - CANONICAL, axis=-1).argmin(axis=1)

UPPER_LIP = rows(canonical.UPPER_LIP_OUTER[1:-1], canonical.UPPER_LIP_INNER[1:-1])
LOWER_LIP = rows(canonical.LOWER_LIP_OUTER[1:-1], canonical.LOWER_LIP_INNER[1:-1])
OUTER_LIPS = rows(canonical.UPPER_LIP_OUTER[1:-1], canonical.LOWER_LIP_OUTER[1:-1])
LIPS = np.concatenate([UPPER_LIP, LOWER_LIP, rows([61, 78, 291, 308])])
INNER_UPPER, INNER_LOWER = rows(canonical.UPPER_LIP_INNER), rows(canonical.LOWER_LIP_INNER)
UPPER_LID = {side: rows(canonical.UPPER_LID[side]) for side in SIDES}
LOWER_LID = {side: rows(canonical.LOWER_LID[side]) for side in SIDES}
IRIS = {side: rows(canonical.IRIS[side]) for side in SIDES}
EYE = {side: np.unique([*UPPER_LID[side], *LOWER_LID[side], *IRIS[side]]) for side in SIDES}
BROW = {side: rows(canonical.BROW_TOP[side], canonical.BROW_BOTTOM[side]) for side in SIDES}

# The eye corners, the nose and the temples: expressions hardly move them.
_steady = rows([33, 133, 263, 362, 168, 6, 197, 195, 5, 4, 127, 356, 234, 454, 10, 54, 284])
STEADY = np.bincount(_steady, minlength=len(POINTS)) / len(_steady)

_plane = CANONICAL[:, 0] - 1j * CANONICAL[:, 1]
_plane -= _plane @ STEADY
ANCHORS = np.stack([STEADY, STEADY * _plane.conj() / (STEADY @ abs(_plane) ** 2)], axis=1).astype(
    np.complex64
)


def mirrored(faces: Floats) -> Floats:
    """Also takes image points, (..., 146, 2)."""
    flipped = faces[..., MIRROR, :]
    flipped[..., 0] *= -1
    return flipped


def view(faces: Floats) -> Floats:
    """What the network sees of faces from far along +z."""
    return upright(faces[..., :2] * (1, -1), ANCHORS)


def aperture(faces: Floats, side: str) -> Floats:
    """The height between the lids, over the middle of the eye."""
    return _offset(faces, UPPER_LID[side][3:6], LOWER_LID[side][3:6])


def lip_gap(faces: Floats) -> Floats:
    return _offset(faces, INNER_UPPER[4:7], INNER_LOWER[4:7])


def mouth_width(faces: Floats) -> Floats:
    return _offset(faces, rows([291]), rows([61]), axis=0)


def brow_heights(faces: Floats, side: str) -> tuple[Floats, Floats]:
    """Of the brow's inner end and of its arch, above the corners of the eye."""
    brow, corners = BROW[side], UPPER_LID[side][[0, -1]]
    return _offset(faces, brow[[4, 9]], corners), _offset(faces, brow[[1, 2]], corners)


def _offset(faces: Floats, these: Ints, those: Ints, axis: int = 1) -> Floats:
    offset: Floats = faces[..., these, axis].mean(-1) - faces[..., those, axis].mean(-1)
    return offset
