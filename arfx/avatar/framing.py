"""Where the camera stands for an avatar shown alone."""

import math
from typing import Literal, NamedTuple

from arfx.avatar.rig import Rig
from arfx.geometry import Camera, Floats, transform
from arfx.gltf.rotation import affine

Framing = Literal["face", "bust", "waist", "full"]

# How far down each framing reaches, in head space.
_LOWEST: dict[Framing, float] = {"face": -0.15, "bust": -0.32, "waist": -0.75, "full": -math.inf}
_HEADROOM = 0.1  # of the height that is shown
_DISTANCE = 2.5  # heights: a portrait lens, which does not bulge the face
_HIDDEN_HEM = 0.035  # metres of a bust that stay below the picture, for it to lean by


class View(NamedTuple):
    to_camera: Floats  # 4x4, from the model's space
    focal: float  # pixels
    lowest: float  # the model's height at the bottom of the picture, in head space


class Framer:
    def __init__(self, rig: Rig) -> None:
        self._to_head = rig.to_head
        points = transform(rig.to_head, rig.anatomy.points)
        self.heights = points[:, 1]
        self._all = points.min(axis=0), points.max(axis=0)
        self._head = points[rig.head].min(axis=0), points[rig.head].max(axis=0)
        self._has_body = not rig.head.all()

    def view(self, camera: Camera, framing: Framing, zoom: float = 1, lift: float = 0) -> View:
        """`lift` moves the avatar up, in heights of the picture."""
        whole = framing == "full" or not self._has_body
        low, high = self._all if whole else self._head
        bottom = low[1] if whole else max(_LOWEST[framing], self._all[0][1] + _HIDDEN_HEM)
        extent = max(high[1] - bottom, 0.05)
        height = extent / (1 - _HEADROOM * (2 if whole else 1))
        height = max(height, (high[0] - low[0]) * 1.2 * camera.height / camera.width)
        centre = bottom + (extent if whole else height) / 2
        height /= zoom
        if not whole:  # zooming in keeps the eyes in place; zooming out keeps the hem out of sight
            centre = max(centre / zoom, bottom + height / 2)
        centre -= lift * height
        distance = _DISTANCE * max(height, high[2] - low[2])
        middle = (low + high) / 2 if whole else (0, 0, 0)
        to_camera = affine(1.0, (-middle[0], -centre, -distance - middle[2])) @ self._to_head
        return View(to_camera, camera.height * distance / height, centre - height / 2)
