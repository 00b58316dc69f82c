"""Where the camera stands for an avatar shown alone."""

import math
from typing import Literal, NamedTuple

import numpy as np

from arfx.avatar.rig import Rig
from arfx.geometry import Camera, Floats, transform
from arfx.gltf.rotation import affine

Framing = Literal["face", "bust", "waist", "full"]

# How far down each framing reaches, in head space.
_LOWEST: dict[Framing, float] = {"face": -0.15, "bust": -0.27, "waist": -0.75, "full": -math.inf}
_HEADROOM = 0.1  # of the height that is shown
_DISTANCE = 2.5  # heights: a portrait lens, which does not bulge the face
_NARROWEST = 9 / 22  # a phone held upright
_SWAY = 0.1  # metres by which what lies below the picture may rise into it
_HIDDEN_HEM = 0.035  # metres of a bust that stay below the picture, for it to lean by


class View(NamedTuple):
    to_camera: Floats  # 4x4, from the model's space
    focal: float  # pixels


class Framer:
    def __init__(self, rig: Rig) -> None:
        self._to_head = rig.to_head
        points = transform(rig.to_head, rig.anatomy.points)
        head = rig.head >= 0
        self._heights = points[:, 1]
        self._all = points.min(axis=0), points.max(axis=0)
        self._head = points[head].min(axis=0), points[head].max(axis=0)
        self._has_body = not head.all()

    def in_reach(self, framing: Framing, zoom: float, lift: float) -> Floats:
        """Positive at the vertices that a picture of any shape may show. A bust needs no legs."""
        centre, height = self._window(_NARROWEST, framing, zoom, lift)
        return self._heights - (centre - height / 2 - _SWAY)

    def view(self, camera: Camera, framing: Framing, zoom: float = 1, lift: float = 0) -> View:
        """`lift` moves the avatar up, in heights of the picture."""
        centre, height = self._window(camera.width / camera.height, framing, zoom, lift)
        low, high = self._all if self._is_whole(framing) else self._head
        x, z = ((low[0] + high[0]) / 2, high[2]) if self._is_whole(framing) else (0, 0)
        distance = _DISTANCE * max(height, high[2] - low[2])
        to_camera = affine(1.0, (-x, -centre, -distance - z)) @ self._to_head
        return View(to_camera, camera.height * distance / height)

    def _is_whole(self, framing: Framing) -> bool:
        return framing == "full" or not self._has_body

    def _window(
        self, aspect: float, framing: Framing, zoom: float, lift: float
    ) -> tuple[float, float]:
        """The middle and the height of what is shown, in head space."""
        if self._is_whole(framing):
            low, high = self._all
            across, up, _ = np.maximum(high - low, 0.05) * (1 + 2 * _HEADROOM)
            height = max(up, across / aspect) / zoom
            return (low[1] + high[1]) / 2 - lift * height, height
        low, high = self._head
        hem = self._all[0][1] + _HIDDEN_HEM
        bottom = max(_LOWEST[framing], hem)
        upright = max(high[1] - bottom, 0.05) * (1 + _HEADROOM)
        height = max(upright, (high[0] - low[0]) * (1 + 2 * _HEADROOM) / aspect) / zoom
        # Zooming keeps the eyes in their place in the picture, unless a bust's hem would show.
        centre = max((bottom + upright / 2) / zoom, hem + height / 2)
        return centre - lift * height, height
