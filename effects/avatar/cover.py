"""An opaque patch over a real head, in the colours that surround it.

It hides the head whatever the model's shape, and where it shows it looks like the room behind.
"""

from collections.abc import Iterable

import cv2
import numpy as np

from arfx.geometry import Box, Camera, Floats, transform
from arfx.plugin import Face, Frame
from arfx.render.cutout import Cutout
from arfx.tracking.region import sample

# In head space: a skull with its ears and a few centimetres of hair.
_CENTRE = np.array([0.0, 0.045, -0.052])
_RADII = np.array([0.112, 0.142, 0.145])
_FACE_MARGIN = 0.05  # of the face's size, around the landmarks
_SPARE = 3  # pixels: colour is stored, and read, over more than one
_FEATHER = 0.03  # of the patch's size
_SIDES = 32
_CELLS, _COLOR_CELLS = 64, 16  # along each side of the patch's box
_UNSEEN = 60  # the grey of a patch that has no surroundings

_ANGLES = np.arange(_SIDES) * 2 * np.pi / _SIDES
_NORMALS = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)]).astype(np.float32)
# The corner between each side and the next, from the two sides' distances.
_CORNERS = np.linalg.inv(np.stack([_NORMALS, np.roll(_NORMALS, -1, axis=0)], axis=1))


def _skull() -> Floats:
    """Points spread evenly over the ellipsoid, on a Fibonacci spiral."""
    height = np.linspace(-1, 1, 400)
    around = np.sqrt(1 - height**2) * np.exp(2.399963j * np.arange(len(height)))
    points: Floats = np.column_stack([around.real, height, around.imag]) * _RADII + _CENTRE
    return points


_SKULL = _skull()


def covers(frame: Frame, faces: Iterable[tuple[Face, Face | None]]) -> list[Cutout]:
    """A patch for each face, given with itself a frame earlier."""
    camera = Camera(frame.width, frame.height)
    heads = np.array([_reach(face, before, camera) for face, before in faces])
    return [patch for reach in heads if (patch := _patch(frame, reach, heads))]


def _patch(frame: Frame, reach: Floats, heads: Floats) -> Cutout | None:
    feather = _FEATHER * float((reach + np.roll(reach, _SIDES // 2)).max())
    outer = reach + 1.6 * feather
    rim: Floats = np.einsum("sij,js->si", _CORNERS, [outer, np.roll(outer, -1)])
    box = Box.around(rim).aligned(2) & frame.box
    if not box.area:
        return None
    x, y = _cell_centres(box, _CELLS)
    beyond = (_NORMALS[:, 0, None] * x - reach[:, None])[:, None] + (_NORMALS[:, 1, None] * y)[
        ..., None
    ]
    alpha = np.clip(1.5 - beyond.max(axis=0) / feather, 0, 1)
    # No colour is taken from another head, or from the picture's edge, which may be a face too.
    apart = ((rim @ _NORMALS.T)[:, None] - heads).max(axis=2).min(axis=1) > 0
    rim = rim[apart & ((rim > 0) & (rim < (frame.width, frame.height))).all(axis=1)]
    colors = cv2.resize(_fill(frame, rim, box), (_CELLS, _CELLS))
    rgba = np.dstack([colors * alpha[..., None], 255 * alpha])
    return Cutout(box, np.rint(rgba).astype(np.uint8))


def _reach(face: Face, before: Face | None, camera: Camera) -> Floats:
    """How far the head extends along each normal, in pixels. Tracking can trail or lead a fast
    head, so this takes in where the face just was, and where it is heading."""
    points = face.landmarks[:, :2]
    reach = (_NORMALS @ points.T).max(axis=1)
    margin = _FACE_MARGIN * (reach + np.roll(reach, _SIDES // 2)).max()
    if before is not None:
        step = (points - before.landmarks[:, :2]).mean(axis=0)
        reach += np.minimum(np.abs(_NORMALS @ step), 8 * margin)
    skull = transform(face.pose, _SKULL)
    skull[:, 2] = np.minimum(skull[:, 2], -0.02)  # in front of the lens
    reach = np.maximum(reach + margin, (_NORMALS @ camera.project(skull).T).max(axis=1))
    return np.asarray(reach + _SPARE, np.float32)


def _fill(frame: Frame, rim: Floats, box: Box) -> Floats:
    """The colours on the rim, each spreading inwards."""
    if not len(rim):
        return np.full((_COLOR_CELLS, _COLOR_CELLS, 3), _UNSEEN, np.float32)
    step = np.array([box.width, box.height]) / _CELLS
    small = sample(frame, np.column_stack([np.diag(step), box[:2]]), (_CELLS, _CELLS))
    columns, rows = ((rim - box[:2]) / step).astype(int).clip(0, _CELLS - 1).T
    x, y = _cell_centres(box, _COLOR_CELLS)
    squared = (x[:, None] - rim[:, 0]) ** 2 + (y[:, None, None] - rim[:, 1]) ** 2
    weights = 1 / (squared + (0.08 * box.width) ** 2) ** 2
    return np.asarray(weights @ small[rows, columns] / weights.sum(2, keepdims=True), np.float32)


def _cell_centres(box: Box, cells: int) -> tuple[Floats, Floats]:
    shares = (np.arange(cells, dtype=np.float32) + 0.5) / cells
    return box.left + shares * box.width, box.top + shares * box.height
