"""Named places on faces and hands, and the spring that lets a thing there lag and wobble."""

import math
from typing import Any

import numpy as np

from arfx import canonical, gestures
from arfx.geometry import Camera, Floats
from arfx.gltf.rotation import affine, from_angles
from arfx.render.solid import head
from arfx.scene import Face, Hand
from arfx.tracking.pose import to_camera_space

_FEATURES = {
    "mouth": [13, 14],
    "eye_left": [263, 362],
    "eye_right": [33, 133],
    "cheek_left": [280],
    "cheek_right": [50],
}
# Each anchor's place on the canonical head, in metres.
ANCHORS: dict[str, Floats] = {
    **{str(name): point for name, point in head.ANCHORS.items()},
    **{name: canonical.VERTICES[marks].mean(axis=0) for name, marks in _FEATURES.items()},
}
_PALM_LENGTH = 0.09  # metres from wrist to knuckles, for an average adult


def anchor_matrix(owner: Face | Hand, camera: Camera, anchor: Any, fit: bool = False) -> Floats:
    """4x4, to camera space from true metres about a named anchor or a face's landmark.

    On a face the axes are head space's. On a hand, y runs along it and z towards the camera.
    With `fit`, the metres are those of a head of the canonical size.
    """
    if isinstance(owner, Hand):
        place = gestures.anchor(owner, anchor)
        distance = camera.focal * _PALM_LENGTH / max(place.size, 1)
        point = camera.unproject(np.array([[place.x, place.y]]), np.array([distance]))[0]
        return affine(from_angles(0, 0, -place.angle), point)
    if anchor in head.ANCHORS:
        return head.anchor_matrix(owner, camera, anchor) @ affine(owner.scale if fit else 1.0)
    marks = owner.landmarks[_FEATURES.get(anchor, [anchor])]
    point = to_camera_space(marks, owner.pose, camera).mean(axis=0)
    return affine(owner.pose[:3, :3] / (1 if fit else owner.scale), point)


class Spring:
    """A weight on a springy stalk that stands up from an anchor."""

    _LENGTH = 0.07  # metres
    _PULL = (2 * math.pi * 2.6) ** 2  # it swings 2.6 times a second
    _DRAG = 7.0
    _STEP = 1 / 120

    def __init__(self) -> None:
        self._tip: Floats | None = None
        self._velocity = np.zeros(3)

    def bend(self, to_camera: Floats, elapsed: float, amount: float) -> Floats:
        """`to_camera`, turned about its origin as far as the weight has lagged."""
        rest = to_camera[:3, 3] + to_camera[:3, 1] * self._LENGTH / math.hypot(*to_camera[:3, 1])
        tip = rest if self._tip is None else self._tip
        for _ in range(steps := math.ceil(elapsed / self._STEP)):
            force = self._PULL * (rest - tip) - self._DRAG * self._velocity
            self._velocity = self._velocity + force * (elapsed / steps)
            tip = tip + self._velocity * (elapsed / steps)
        self._tip = tip
        across, _, forward = 0.6 * np.tanh(
            2 * amount * (tip - rest) @ to_camera[:3, :3] / self._LENGTH
        )
        return to_camera @ affine(from_angles(0, -forward, -across))
