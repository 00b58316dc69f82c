"""An opaque patch over a real head, in the colours that surround it.

It hides the head whatever the model's shape, and where it shows it looks like the room behind.
"""

import numpy as np

from arfx.geometry import Camera, Floats, transform
from arfx.media.color import to_linear
from arfx.media.frame import Frame
from arfx.render.shader import Shader
from arfx.scene import Face
from arfx.tracking.region import sample

# In head space: a skull with its ears and a few centimetres of hair.
_CENTRE = np.array([0.0, 0.05, -0.04])
_RADII = np.array([0.104, 0.142, 0.132])
_FACE_MARGIN = 0.05  # of the face's size, around the landmarks
_FEATHER = 1.07
_SIDES = 32
_THUMBNAIL = 48

_ANGLES = np.arange(_SIDES) * 2 * np.pi / _SIDES
_NORMALS = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])
# The corner between each side and the next, from the two sides' distances.
_CORNERS = np.linalg.inv(np.stack([_NORMALS, np.roll(_NORMALS, -1, axis=0)], axis=1))


def _skull() -> Floats:
    """Points spread evenly over the ellipsoid, on a Fibonacci spiral."""
    height = np.linspace(-1, 1, 400)
    around = np.sqrt(1 - height**2) * np.exp(2.399963j * np.arange(len(height)))
    points: Floats = np.column_stack([around.real, height, around.imag]) * _RADII + _CENTRE
    return points


_SKULL = _skull()
_RINGS = np.array([0, 0.5, 0.8, 1, _FEATHER])
_OPACITY = (_RINGS <= 1).repeat(_SIDES)
# How each ring mixes the colours around the edge: by the Poisson kernel, so the fill is smooth.
_DEPTHS = np.minimum(_RINGS, 0.88)[:, None, None]
_MIXES = 1 / (1 + _DEPTHS**2 - 2 * _DEPTHS * np.cos(_ANGLES[:, None] - _ANGLES))
_MIXES = (_MIXES / _MIXES.sum(axis=2, keepdims=True)).reshape(-1, _SIDES)
_INNER = np.arange((len(_RINGS) - 1) * _SIDES)
_NEXT = _INNER - _INNER % _SIDES + (_INNER + 1) % _SIDES
_TRIANGLES = np.column_stack(
    [_INNER, _INNER + _SIDES, _NEXT + _SIDES, _INNER, _NEXT + _SIDES, _NEXT]
).reshape(-1, 3)


def outline(face: Face, before: Face | None, camera: Camera) -> Floats:
    """A convex polygon around the head. Tracking can trail or lead a fast one, so it takes in
    where the face just was, and where it is heading."""
    points = face.landmarks[:, :2]
    reach = (points @ _NORMALS.T).max(axis=0)
    margin = _FACE_MARGIN * (reach + np.roll(reach, _SIDES // 2)).max()
    if before is not None:
        step = (points - before.landmarks[:, :2]).mean(axis=0)
        reach += np.minimum(np.abs(_NORMALS @ step), 8 * margin)
    skull = transform(face.pose, _SKULL)
    skull[:, 2] = np.minimum(skull[:, 2], -0.02)  # in front of the lens
    reach = np.maximum(reach + margin, (camera.project(skull) @ _NORMALS.T).max(axis=0))
    corners: Floats = np.einsum("sij,js->si", _CORNERS, [reach, np.roll(reach, -1)])
    return corners


def draw_cover(shader: Shader, frame: Frame, polygon: Floats) -> None:
    centre = polygon.mean(axis=0)
    points = centre + _RINGS[:, None, None] * (polygon - centre)
    colors = _colors_at(frame, centre + (_FEATHER + 0.04) * (polygon - centre))
    # Beyond the picture there is only its edge, which may be the face itself.
    seen = ((points[-1] > 0) & (points[-1] < (frame.width, frame.height))).all(axis=1)
    weights = _MIXES * seen
    fill = (weights @ colors + 1e-4 * 0.05) / (weights.sum(axis=1, keepdims=True) + 1e-4)
    shader.draw(points.reshape(-1, 2), _TRIANGLES, fill=np.column_stack([fill, _OPACITY]))


def _colors_at(frame: Frame, points: Floats) -> Floats:
    low = points.min(axis=0)
    step = np.ptp(points, axis=0) / (_THUMBNAIL - 1) + 1e-6
    small = sample(frame, np.column_stack([np.diag(step), low - step / 2]), (_THUMBNAIL,) * 2)
    columns, rows = np.rint((points - low) / step).astype(int).T
    return to_linear(small[rows, columns] / 255)
