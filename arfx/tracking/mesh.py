"""Attention Mesh (Grishchenko et al. 2020): 478 landmarks from the crop of a face.

The published file needs three operators that LiteRT lacks. So it runs in pieces, a backbone and the
heads for lips and eyes, and this module cuts the heads' windows between them.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from arfx.geometry import Floats, Ints, Pixels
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


class Head(NamedTuple):
    points: Ints  # the landmarks that its window goes round
    start: int  # the window lies along the line between these two
    end: int
    outputs: tuple[Ints, ...]  # the landmarks that each of its outputs holds


_RIGHT, _LEFT = np.array(_RIGHT_EYE), np.array(_LEFT_EYE)
LIPS = Head(np.array(_LIPS), 61, 291, (np.array(_LIPS),))
EYES = (
    Head(_RIGHT, 33, 133, (_RIGHT, np.arange(468, 473))),
    Head(_LEFT, 362, 263, (_LEFT, np.arange(473, 478))),
)
_EYE_POINTS = np.concatenate([points for eye in EYES for points in eye.outputs])


def _part(name: str, inputs: list[int], outputs: list[int]) -> Network:
    """The numbers are tensor indices in the pinned file."""

    def make() -> bytes:
        from arfx.models.surgery import cut  # slow to import, and needed only once

        return cut(store.load(store.FACE_MESH), inputs, outputs)

    return Network(store.derived(f"attention-{name}-1.bin", make))


class AttentionMesh:
    def __init__(self) -> None:
        self._backbone = _part("backbone", [0], [186, 35, 710])
        self._lips = _part("lips", [199], [684])
        self._eyes = _part("eyes", [200, 201], [687, 690, 693, 696])

    def outline(self, picture: Pixels) -> tuple[Floats, float]:
        """The coarse (468, 3) mesh in crop pixels, and the logit that this is a face."""
        self._backbone.feed(picture)
        self._backbone.run()
        mesh, _, presence = self._backbone.outputs
        return mesh().reshape(-1, 3).copy(), presence().item()

    def refine(self, mesh: Floats, eyes_from: Floats | None = None) -> Floats:
        """The last outline with its lips and eyes measured closely, and irises added.

        The eyes take most of the time. If known, give (478, 2) landmarks to copy them from.
        """
        landmarks = np.empty((478, 3), np.float32)
        landmarks[:468] = mesh
        self._attend(self._lips, [LIPS], mesh, landmarks)
        if eyes_from is None:
            self._attend(self._eyes, EYES, mesh, landmarks)
        else:
            landmarks[_EYE_POINTS, :2] = eyes_from[_EYE_POINTS]
        for eye in EYES:
            landmarks[eye.outputs[1], 2] = mesh[eye.points[:16], 2].sum() / 16
        return landmarks

    def _attend(self, network: Network, heads: Sequence[Head], mesh: Floats, out: Floats) -> None:
        features = self._backbone.outputs[1]()[0]
        windows = [window(head, mesh) for head in heads]
        for to_features, cells in zip(windows, network.inputs, strict=True):
            cells()[0] = warp(features, to_features, (WINDOW_CELLS, WINDOW_CELLS), beyond=0)
        network.run()
        outputs = iter(network.outputs)
        for head, to_features in zip(heads, windows, strict=True):
            to_crop = to_features * (1, 1, STRIDE)
            for points in head.outputs:
                out[points, :2] = mapped(next(outputs)().reshape(-1, 2), to_crop)


def window(head: Head, mesh: Floats) -> Floats:
    """2x3, from the cells that a head sees to those of the backbone's feature map."""
    points = mesh[head.points, :2]
    dx, dy, _ = (mesh[head.end] - mesh[head.start]).tolist()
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
