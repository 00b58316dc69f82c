"""Rotations as 3x3 matrices and as glTF's (x, y, z, w) quaternions."""

import math
from collections.abc import Sequence

import numpy as np

from arfx.geometry import Floats


def from_quaternion(quaternion: Sequence[float]) -> Floats:
    x, y, z, w = quaternion
    length = x * x + y * y + z * z + w * w
    twice = 2 / length if length > 1e-12 else 0
    cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]], float)
    matrix: Floats = np.eye(3) + twice * (w * cross + cross @ cross)
    return matrix


def to_quaternion(matrix: Floats) -> Floats:
    """The one with w >= 0."""
    (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = matrix[:3, :3].tolist()
    # Each row is the quaternion times one of its components; the largest loses least precision.
    products = np.array(
        [
            [1 + xx - yy - zz, xy + yx, xz + zx, zy - yz],
            [xy + yx, 1 - xx + yy - zz, yz + zy, xz - zx],
            [xz + zx, yz + zy, 1 - xx - yy + zz, yx - xy],
            [zy - yz, xz - zx, yx - xy, 1 + xx + yy + zz],
        ]
    )
    row: Floats = products[products.diagonal().argmax()]
    return row / math.copysign(math.hypot(*row), row[3])


def from_angles(yaw: float, pitch: float, roll: float = 0.0) -> Floats:
    """A head that turns to its left, looks up and tilts to its right shoulder, in radians."""
    (cy, sy), (cp, sp), (cr, sr) = ((math.cos(a), math.sin(a)) for a in (yaw, pitch, roll))
    return np.array(
        [
            [cy * cr - sy * sp * sr, -cy * sr - sy * sp * cr, sy * cp],
            [cp * sr, cp * cr, sp],
            [-sy * cr - cy * sp * sr, sy * sr - cy * sp * cr, cy * cp],
        ]
    )


def to_angles(matrix: Floats) -> tuple[float, float, float]:
    """The inverse of `from_angles`."""
    return (
        math.atan2(matrix[0, 2], matrix[2, 2]),
        math.atan2(matrix[1, 2], math.hypot(matrix[1, 0], matrix[1, 1])),
        math.atan2(matrix[1, 0], matrix[1, 1]),
    )


def between(start: Floats, end: Floats) -> Floats:
    """The shortest turn from one direction to another."""
    halfway = math.hypot(*start) * math.hypot(*end) + float(start @ end)
    return from_quaternion([*np.cross(start, end), halfway])


def split_scale(matrix: Floats) -> tuple[Floats, Floats]:
    """A node's matrix as a 3x3 rotation, and the three scales that come before it."""
    linear = matrix[:3, :3]
    scale = np.linalg.norm(linear, axis=0) * (-1 if np.linalg.det(linear) < 0 else 1)
    return linear / np.where(scale, scale, 1), scale


def affine(
    linear: Floats | float = 1.0, translation: Floats | Sequence[float] = (0, 0, 0)
) -> Floats:
    """4x4, from a 3x3 matrix or a scale, and then a translation."""
    matrix = np.eye(4)
    matrix[:3, :3] = linear if isinstance(linear, np.ndarray) else np.eye(3) * linear
    matrix[:3, 3] = translation
    return matrix
