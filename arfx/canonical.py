"""MediaPipe's canonical face, in head space, and the landmarks that outline its features."""

import numpy as np

from arfx.geometry import Floats, Ints
from arfx.resources import ASSETS

with np.load(ASSETS / "canonical_face.npz") as _stored:
    VERTICES: Floats = _stored["vertices"]  # (468, 3) metres
    UV: Floats = _stored["uv"]  # (468, 2), v grows downwards
    TRIANGLES: Ints = _stored["triangles"]  # (898, 3), covering the eye and mouth openings

# Lip lines run from the person's right corner to the left one.
UPPER_LIP_OUTER = [61, 185, 40, 39, 37, 0, 267, 269, 270, 409, 291]
UPPER_LIP_INNER = [78, 191, 80, 81, 82, 13, 312, 311, 310, 415, 308]
LOWER_LIP_INNER = [78, 95, 88, 178, 87, 14, 317, 402, 318, 324, 308]
LOWER_LIP_OUTER = [61, 146, 91, 181, 84, 17, 314, 405, 321, 375, 291]

# Lids and brows run from the temple to the nose.
UPPER_LID = {
    "right": [33, 246, 161, 160, 159, 158, 157, 173, 133],
    "left": [263, 466, 388, 387, 386, 385, 384, 398, 362],
}
LOWER_LID = {
    "right": [33, 7, 163, 144, 145, 153, 154, 155, 133],
    "left": [263, 249, 390, 373, 374, 380, 381, 382, 362],
}
BROW_TOP = {"right": [70, 63, 105, 66, 107], "left": [300, 293, 334, 296, 336]}
BROW_BOTTOM = {"right": [46, 53, 52, 65, 55], "left": [276, 283, 282, 295, 285]}

# The centre, then four points on the rim.
IRIS = {"right": [468, 469, 470, 471, 472], "left": [473, 474, 475, 476, 477]}

# From the top of the forehead, down the person's left side and up the right.
OVAL = [
    10, 338, 297, 332, 284, 251, 389, 356, 454, 323, 361, 288, 397, 365, 379, 378, 400, 377,
    152, 148, 176, 149, 150, 136, 172, 58, 132, 93, 234, 127, 162, 21, 54, 103, 67, 109,
]  # fmt: skip
INSIDE: Floats = np.where(np.isin(np.arange(len(VERTICES)), OVAL), 0.0, 1.0)  # 0 on that outline
