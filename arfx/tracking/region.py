"""Turned squares of a frame, and their pictures, sampled straight from the frame's planes."""

import math
from typing import NamedTuple, Self

import cv2
import numpy as np

from arfx.geometry import Floats, Pixels
from arfx.media.frame import Frame


class Region(NamedTuple):
    """A square in frame pixels. Its rows run along `angle`: radians, clockwise on screen."""

    x: float
    y: float
    size: float
    angle: float = 0.0

    @classmethod
    def around(cls, points: Floats, angle: float = 0.0) -> Self:
        """The smallest square at this angle that is centred on the points' box."""
        cos, sin = math.cos(angle), math.sin(angle)
        turned = np.array([[cos, sin], [-sin, cos]]) @ points[:, :2].T
        (left, top), (right, bottom) = turned.min(1).tolist(), turned.max(1).tolist()
        x, y = (left + right) / 2, (top + bottom) / 2
        return cls(cos * x - sin * y, sin * x + cos * y, max(right - left, bottom - top), angle)

    @classmethod
    def covering(cls, frame: Frame, angle: float = 0.0) -> Self:
        return cls(frame.width / 2, frame.height / 2, max(frame.width, frame.height), angle)

    def grown(self, scale: float, down: float = 0.0) -> "Region":
        """Moved along its own downward axis by a share of its size, then scaled."""
        shift = down * self.size
        x, y = self.x - shift * math.sin(self.angle), self.y + shift * math.cos(self.angle)
        return Region(x, y, self.size * scale, self.angle)

    def distance(self, other: "Region") -> float:
        """Between the centres, as a share of the mean size."""
        return math.hypot(self.x - other.x, self.y - other.y) * 2 / (self.size + other.size)

    def to_frame(self, side: float) -> Floats:
        """2x3, from pixel coordinates in a crop of this many pixels a side to the frame's."""
        cos, sin = math.cos(self.angle) * self.size, math.sin(self.angle) * self.size
        return np.array(
            [
                [cos / side, -sin / side, self.x - (cos - sin) / 2],
                [sin / side, cos / side, self.y - (sin + cos) / 2],
            ]
        )

    def place(self, points: Floats, side: float) -> Floats:
        """2D or 3D points in a crop's pixels, in the frame's."""
        matrix = self.to_frame(side)
        if points.shape[-1] == 3:
            (a, b, x), (c, d, y) = matrix.tolist()
            matrix = np.array([[a, b, 0, x], [c, d, 0, y], [0, 0, self.size / side, 0]])
        return mapped(points, matrix)

    def locate(self, points: Floats, side: float) -> Floats:
        """Points in the frame's pixels as (N, 2) in a crop's. Any depth is dropped."""
        cos, sin = math.cos(self.angle) * side / self.size, math.sin(self.angle) * side / self.size
        x, y = side / 2 - cos * self.x - sin * self.y, side / 2 + sin * self.x - cos * self.y
        depth = [0] * (points.shape[1] - 2)
        matrix = np.array([[cos, sin, *depth, x], [-sin, cos, *depth, y]])
        return mapped(points, matrix)


def mapped(points: Floats, matrix: Floats) -> Floats:
    """Rows of points through an affine matrix. Several times faster than NumPy on so few."""
    result: Floats = cv2.transform(points[None], matrix)[0]
    return result


def direction(start: Floats, end: Floats) -> float:
    """The angle of a Region whose rows run from one point towards another."""
    return math.atan2(end[1] - start[1], end[0] - start[0])


def crop(frame: Frame, region: Region, side: int, *, black: bool = False) -> Pixels:
    """The region as (side, side, 3) 8-bit RGB, for a network."""
    to_frame, size = region.to_frame(side), (side, side)
    if len(frame.planes) == 1 or side % 2:
        return sample(frame, to_frame, size, black=black)
    # Networks need colour no sharper than video holds it, and sampling is most of the cost.
    nothing = _black(frame) if black else [None] * 3
    to_chroma = region.to_frame(side // 2) / np.array(frame.subsampling)[:, None]
    chroma = (
        cv2.resize(warp(plane, to_chroma, (side // 2, side // 2), beyond), size)
        for plane, beyond in zip(frame.planes[1:], nothing[1:], strict=True)
    )
    return frame.color.decode(
        cv2.merge([warp(frame.planes[0], to_frame, size, nothing[0]), *chroma])
    )


def sample(frame: Frame, to_frame: Floats, size: tuple[int, int], *, black: bool = False) -> Pixels:
    """An 8-bit RGB picture of `size` (width, height) that `to_frame` (2x3) lays on the frame.

    Beyond the frame its edge repeats, or it is black.
    """
    nothing = _black(frame) if black else [None] * 3
    if len(frame.planes) == 1:
        return frame.color.decode(warp(frame.planes[0], to_frame, size, nothing[0]))
    to_chroma = to_frame / np.array(frame.subsampling)[:, None]
    affines = to_frame, to_chroma, to_chroma
    codes = cv2.merge(list(map(warp, frame.planes, affines, [size] * 3, nothing)))
    return frame.color.decode(codes)


def sample_gray(frame: Frame, to_frame: Floats, size: tuple[int, int]) -> Pixels:
    """Like `sample`, but only 8-bit brightness, in the frame's own range and transfer."""
    return as_gray(warp(frame.planes[0], to_frame, size), frame)


def as_gray(codes: Pixels, frame: Frame) -> Pixels:
    """Samples of the frame's first plane as 8-bit brightness."""
    if codes.ndim == 3:
        codes = cv2.cvtColor(codes, cv2.COLOR_RGB2GRAY)
    if frame.color.depth > 8:
        codes = cv2.convertScaleAbs(codes, alpha=255 / frame.color.peak)
    return codes


def _black(frame: Frame) -> list[float | None]:
    return list(frame.color.to_codes[:3, 3])


def warp(
    plane: Pixels, to_plane: Pixels, size: tuple[int, int], beyond: float | None = None
) -> Pixels:
    """Sample one array. Outside it the edge repeats, unless a value is given for `beyond`."""
    # OpenCV counts from the centre of the first pixel, arfx from its corner.
    (a, b, x), (c, d, y) = to_plane.tolist()
    x, y = x + (a + b - 1) / 2, y + (c + d - 1) / 2
    return cv2.warpAffine(
        plane,
        np.array([[a, b, x], [c, d, y]]),
        size,
        flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        borderMode=cv2.BORDER_REPLICATE if beyond is None else cv2.BORDER_CONSTANT,
        borderValue=(beyond or 0,) * 3,
    )
