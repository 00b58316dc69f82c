"""Attention Mesh (Grishchenko et al. 2020): 478 landmarks from the crop of a face.

The published file needs three operators that LiteRT lacks. So it runs as two networks, a backbone
and the heads for lips and eyes, and this module cuts the heads' windows between them.
"""

import math

import numpy as np

from arfx.geometry import Floats, Pixels
from arfx.models import store
from arfx.models.network import Network
from arfx.tracking.region import mapped, warp

SIDE = 192
WINDOW_CELLS = 16
STRIDE = 4  # crop pixels to a cell of the feature map

_LIPS = [
    61, 146, 91, 181, 84, 17, 314, 405, 321, 375, 291, 185, 40, 39, 37, 0, 267, 269, 270, 409, 78,
    95, 88, 178, 87, 14, 317, 402, 318, 324, 308, 191, 80, 81, 82, 13, 312, 311, 310, 415, 76, 77,
    90, 180, 85, 16, 315, 404, 320, 307, 306, 184, 74, 73, 72, 11, 302, 303, 304, 408, 62, 96, 89,
    179, 86, 15, 316, 403, 319, 325, 292, 183, 42, 41, 38, 12, 268, 271, 272, 407,
]  # fmt: skip
_RIGHT_EYE = [
    33, 7, 163, 144, 145, 153, 154, 155, 133, 246, 161, 160, 159, 158, 157, 173, 130, 25, 110, 24,
    23, 22, 26, 112, 243, 247, 30, 29, 27, 28, 56, 190, 226, 31, 228, 229, 230, 231, 232, 233, 244,
    113, 225, 224, 223, 222, 221, 189, 35, 124, 46, 53, 52, 65, 143, 111, 117, 118, 119, 120, 121,
    128, 245, 156, 70, 63, 105, 66, 107, 55, 193,
]  # fmt: skip
_LEFT_EYE = [
    263, 249, 390, 373, 374, 380, 381, 382, 362, 466, 388, 387, 386, 385, 384, 398, 359, 255, 339,
    254, 253, 252, 256, 341, 463, 467, 260, 259, 257, 258, 286, 414, 446, 261, 448, 449, 450, 451,
    452, 453, 464, 342, 445, 444, 443, 442, 441, 413, 265, 353, 276, 283, 282, 295, 372, 340, 346,
    347, 348, 349, 350, 357, 465, 383, 300, 293, 334, 296, 336, 285, 417,
]  # fmt: skip
# For each head: the landmarks it refines, and the two among them that its window lies along.
_PARTS = [
    (np.array(points), points.index(start), points.index(end))
    for points, start, end in [(_LIPS, 61, 291), (_RIGHT_EYE, 33, 133), (_LEFT_EYE, 362, 263)]
]
_IRISES = np.arange(468, 473), np.arange(473, 478)


def _part(name: str, inputs: list[int], outputs: list[int]) -> Network:
    """The numbers are tensor indices in the pinned file."""

    def make() -> bytes:
        from arfx.models.surgery import cut  # slow to import, and needed only once

        return cut(store.load(store.FACE_MESH), inputs, outputs)

    return Network(store.derived(f"attention-{name}-1.bin", make))


class AttentionMesh:
    def __init__(self) -> None:
        self._backbone = _part("backbone", [0], [186, 35, 710])
        self._heads = _part("heads", [199, 200, 201], [684, 687, 690, 693, 696])
        self.windows: list[Floats] = []  # of the last face; 2x3, from cells to the feature map

    def outline(self, picture: Pixels) -> tuple[Floats, float]:
        """The coarse (468, 3) mesh in crop pixels, and the logit that this is a face."""
        self._backbone.feed(picture)
        self._backbone.run()
        mesh, _, presence = self._backbone.outputs
        return mesh().reshape(-1, 3).copy(), presence().item()

    def refine(self, mesh: Floats) -> Floats:
        """The last outline with its lips and eyes measured closely, and irises added."""
        features = self._backbone.outputs[1]()[0]
        self.windows = [_window(mesh[points, :2], start, end) for points, start, end in _PARTS]
        for window, head in zip(self.windows, self._heads.inputs, strict=True):
            head()[0] = warp(features, window, (WINDOW_CELLS, WINDOW_CELLS), beyond=0)
        self._heads.run()

        landmarks = np.empty((478, 3), np.float32)
        landmarks[:468] = mesh
        lips, right, left = (window * (1, 1, STRIDE) for window in self.windows)
        right_iris, left_iris = _IRISES
        places = _PARTS[0][0], _PARTS[1][0], right_iris, _PARTS[2][0], left_iris
        windows = lips, right, right, left, left
        for place, window, output in zip(places, windows, self._heads.outputs, strict=True):
            landmarks[place, :2] = mapped(output().reshape(-1, 2), window)
        for iris, (eye, _, _) in zip((right_iris, left_iris), _PARTS[1:], strict=True):
            landmarks[iris, 2] = mesh[eye[:16], 2].sum() / 16
        return landmarks


def _window(points: Floats, start: int, end: int) -> Floats:
    dx, dy = (points[end] - points[start]).tolist()
    angle = math.atan2(dy, dx)
    cos, sin = math.cos(angle), math.sin(angle)
    turned = np.array([[cos, sin], [-sin, cos]]) @ points.T / STRIDE
    (left, top), (right, bottom) = turned.min(1).tolist(), turned.max(1).tolist()
    width, height = 1.5 * (right - left), 1.5 * (bottom - top)
    x, y = (left + right - width) / 2, (top + bottom - height) / 2
    across, down = width / WINDOW_CELLS, height / WINDOW_CELLS
    return np.array(
        [
            [cos * across, -sin * down, cos * x - sin * y],
            [sin * across, cos * down, sin * x + cos * y],
        ]
    )
