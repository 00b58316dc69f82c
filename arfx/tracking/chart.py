"""The face laid flat in UV space, where each texel stays on the same bit of skin."""

import math
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from arfx.canonical import OVAL, TRIANGLES, UV, VERTICES
from arfx.geometry import Floats, Ints, Pixels
from arfx.media.frame import Frame

SIZE = 48  # texels across; one is about 4 mm of skin
# The rim of UV space holds the sides of the head, which a camera sees edge on.
_TEXELS = (UV - (0.09, 0.1)) / 0.82 * SIZE


@dataclass(frozen=True)
class Chart:
    rgb: Pixels  # (SIZE, SIZE, 3), 8-bit
    places: Floats  # (SIZE, SIZE, 2), each texel's place in the frame
    # Each texel's area in the frame over its area on the face, 1 where it faces the camera
    # and 0 or less where it faces away or is outside the frame.
    facing: Floats

    @classmethod
    def of(cls, frame: Frame, landmarks: Floats) -> "Chart":
        places = spread(landmarks[:, :2])
        across, down = _slopes(places)
        area = across[..., 0] * down[..., 1] - across[..., 1] * down[..., 0]
        facing: Pixels = area * _surface()[1] / np.float32(pixels_per_metre(landmarks) ** 2)
        facing[
            cv2.inRange(places, np.zeros(2), np.array([frame.width, frame.height], float)) == 0
        ] = 0
        return cls(colors_at(frame, places, samples=2), places, facing)


def colors_at(frame: Frame, places: Pixels, samples: int = 1) -> Pixels:
    """8-bit RGB at a float32 grid of places. Two `samples` each way keep stubble and noise out."""

    def sample(plane: Pixels, where: Pixels) -> Pixels:
        return cv2.remap(plane, where, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)

    fine = cv2.resize(places - 0.5, None, fx=samples, fy=samples)
    codes = cv2.resize(sample(frame.planes[0], fine), places.shape[1::-1])
    if chroma := frame.planes[1:]:
        across, down = frame.subsampling
        where = cv2.transform(places, np.array([[1 / across, 0, -0.5], [0, 1 / down, -0.5]]))
        codes = cv2.merge([codes, *(sample(plane, where) for plane in chroma)])
    return frame.color.decode(codes)


def spread(values: Floats) -> Floats:
    """Values at the mesh's vertices, interpolated for every texel."""
    corners, weights = _barycentrics()
    picked = values.astype(np.float32).take(corners, axis=0)
    texels: Floats = (weights @ picked).reshape(SIZE, SIZE, -1)
    return texels


def region(outline: list[int], grow: int = 0) -> Pixels:
    """True for the texels inside the hull of some landmarks, or within `grow` texels of it."""
    inside = np.zeros((SIZE, SIZE), np.uint8)
    hull = cv2.convexHull(np.rint((_TEXELS[outline] - 0.5) * 16).astype(np.int32))
    cv2.fillConvexPoly(inside, hull, 1, shift=4)
    change = cv2.dilate if grow > 0 else cv2.erode
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * abs(grow) + 1,) * 2)
    return change(inside, disc, borderValue=0) > 0


def normals() -> Floats:
    """(SIZE, SIZE, 3), in head space."""
    return _surface()[0]


def pixels_per_metre(landmarks: Floats) -> float:
    """The face's scale in the frame, from its width, whichever way it is turned."""
    sides = [234, 454]
    return max(math.dist(*landmarks[sides]), 1) / math.dist(*VERTICES[sides])


def _slopes(texels: Floats) -> tuple[Floats, Floats]:
    across, down = (cv2.Sobel(texels, -1, dx, 1 - dx, scale=1 / 8) for dx in (1, 0))
    return across.astype(np.float32, copy=False), down.astype(np.float32, copy=False)


@cache
def _surface() -> tuple[Floats, Floats]:
    """Each texel's normal, and texels to a square metre there; 0 off the mesh."""
    across, down = _slopes(spread(VERTICES))
    outward = np.cross(down, across)
    area = np.linalg.norm(outward, axis=2) + np.float32(1e-9)
    return outward / area[..., None], region(OVAL, -1) / area


@cache
def _barycentrics() -> tuple[Ints, Floats]:
    """Each texel's triangle and weights. Texels off the mesh take its nearest edge."""
    owner = np.full((SIZE * 8, SIZE * 8), -1, np.int32)
    for index, triangle in enumerate(np.rint(_TEXELS[TRIANGLES] * 8).astype(np.int32)):
        cv2.fillConvexPoly(owner, triangle, index)
    _, nearest = cv2.distanceTransformWithLabels(
        (owner < 0).astype(np.uint8), cv2.DIST_L2, 3, labelType=cv2.DIST_LABEL_PIXEL
    )
    on_mesh = np.argwhere(owner >= 0)[nearest[4::8, 4::8].ravel().astype(np.intp) - 1]
    corners = TRIANGLES[owner[on_mesh[:, 0], on_mesh[:, 1]]].astype(np.intp)
    points = np.c_[on_mesh[:, ::-1] / 8, np.ones(SIZE * SIZE)]
    to_uv = np.concatenate([_TEXELS[corners], np.ones((len(corners), 3, 1))], axis=2)
    weights = (points[:, None] @ np.linalg.inv(to_uv)).clip(0)
    return corners, (weights / weights.sum(axis=2, keepdims=True)).astype(np.float32)
