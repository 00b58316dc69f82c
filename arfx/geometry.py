"""Array aliases, pixel boxes and the assumed camera.

Pixels: x right, y down, (0, 0) at the top-left corner of the first pixel, centres at +0.5.
Camera space: metres, x right, y up, looking along -z.
Head space: metres, x to the person's left, y up, z out of the face.
"""

import math
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Pixels = NDArray[Any]

# Footage does not state its lens. Webcams and phones see 65 to 80 degrees corner to corner.
DIAGONAL_FIELD_OF_VIEW = math.radians(70)


class Box(NamedTuple):
    """Whole pixels; right and bottom are exclusive."""

    left: int
    top: int
    right: int
    bottom: int

    @classmethod
    def around(cls, points: Floats, margin: float = 0) -> Self:
        x, y = points[:, 0], points[:, 1]
        return cls(
            math.floor(x.min() - margin),
            math.floor(y.min() - margin),
            math.ceil(x.max() + margin),
            math.ceil(y.max() + margin),
        )

    @property
    def width(self) -> int:
        return self.right - self.left

    @property
    def height(self) -> int:
        return self.bottom - self.top

    @property
    def area(self) -> int:
        return max(self.width, 0) * max(self.height, 0)

    @property
    def slices(self) -> tuple[slice, slice]:
        return slice(self.top, self.bottom), slice(self.left, self.right)

    def __and__(self, other: "Box") -> "Box":
        """The overlap; its area is 0 where there is none."""
        (a, b, c, d), (e, f, g, h) = self, other
        return Box(max(a, e), max(b, f), min(c, g), min(d, h))

    def __or__(self, other: "Box") -> "Box":
        (a, b, c, d), (e, f, g, h) = self, other
        return Box(min(a, e), min(b, f), max(c, g), max(d, h))

    def grown(self, margin: int) -> "Box":
        return Box(self.left - margin, self.top - margin, self.right + margin, self.bottom + margin)

    def aligned(self, step: int) -> "Box":
        """Grown outwards to multiples of `step`."""
        left, top, right, bottom = self
        return Box(
            left - left % step, top - top % step, right + -right % step, bottom + -bottom % step
        )


class Camera(NamedTuple):
    """The pinhole camera assumed for a picture of this size."""

    width: int
    height: int

    @property
    def focal(self) -> float:
        """In pixels."""
        return math.hypot(self.width, self.height) / 2 / math.tan(DIAGONAL_FIELD_OF_VIEW / 2)

    def millimetre(self, pose: Floats) -> float:
        """How many pixels a millimetre spans at a head's distance."""
        return float(self.focal / -pose[2, 3] / 1000)

    def project(self, points: Floats) -> Floats:
        """(N, 3) in camera space to (N, 2) pixels."""
        scale = self.focal / -points[:, 2:]
        pixels: Floats = points[:, :2] * scale * (1, -1) + (self.width / 2, self.height / 2)
        return pixels

    def unproject(self, pixels: Floats, distance: Floats) -> Floats:
        """(N, 2) pixels, each at a distance in metres along the view axis, to camera space."""
        points = np.empty((len(pixels), 3))
        points[:, :2] = (pixels - (self.width / 2, self.height / 2)) * (1, -1) / self.focal
        points[:, 2] = -1
        return points * distance[:, None]


def transform(matrix: Floats, points: Floats) -> Floats:
    """Apply an affine matrix (2x3, 3x3 or 4x4) to rows of 2D or 3D points."""
    size = points.shape[-1]
    moved: Floats = points @ matrix[:size, :size].T + matrix[:size, size]
    return moved
