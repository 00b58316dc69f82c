"""Foundation, contour and blush, on the face mesh."""

from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np

from arfx import canonical
from arfx.geometry import Floats
from arfx.media.color import LUMINANCE
from arfx.plugin import Canvas, Face
from arfx.render.shapes import SKIN_TRIANGLES, facing

from .powder import powder

_HERE = Path(__file__).parent
_BARE = canonical.INSIDE.copy()
for _line in (canonical.UPPER_LID, canonical.LOWER_LID):
    _BARE[_line["left"] + _line["right"]] = 0
_BARE[canonical.UPPER_LIP_OUTER + canonical.LOWER_LIP_OUTER] = 0
_BARE[np.linalg.norm((canonical.VERTICES - (0, -0.043, 0.05)) / (0.026, 0.0095, 1), axis=1) < 1] = 0


class Patch:
    """A soft ellipsoid of the canonical face and its mirror image, from millimetres."""

    def __init__(self, start: tuple[int, int, int], end: tuple[int, int, int], radius: int) -> None:
        along = np.subtract(end, start) / 2
        length = np.linalg.norm(along)
        mirrored = canonical.VERTICES * 1000
        mirrored[:, 0] = abs(mirrored[:, 0])
        offsets = (mirrored - (start + along)) / radius
        lengthwise = np.outer(offsets @ along, along) / length**2
        spots = offsets - lengthwise * (1 - radius / (length + radius))
        # A triangle can cross the patch with all its corners outside.
        probes = np.random.default_rng(0).dirichlet([0.6] * 3, 64) @ spots[SKIN_TRIANGLES]
        triangles = SKIN_TRIANGLES[np.linalg.norm(probes, axis=2).min(axis=1) < 0.92]
        self.landmarks, corners = np.unique(triangles, return_inverse=True)
        self.triangles = corners.reshape(-1, 3)
        self.spots, self.inside = spots[self.landmarks], canonical.INSIDE[self.landmarks]


_BLUSH = Patch((44, -10, 37), (62, 4, 20), 26)
_HOLLOW = Patch((57, -28, 20), (72, -8, -6), 21)
_CHEEKBONE = Patch((45, 7, 35), (60, 15, 21), 10)
_NOSE_SIDE = Patch((12, 20, 50), (14, 5, 55), 8)


class Skin:
    def __init__(self, canvas: Canvas, params: SimpleNamespace) -> None:
        self.params = params
        self.foundation = canvas.shader(_HERE / "foundation.frag")
        self.powder = canvas.shader(_HERE / "powder.frag", defines={"PATCH": 1})

    def draw(self, canvas: Canvas, face: Face, skin: Floats, white: Floats) -> None:
        params, points = self.params, face.landmarks[: len(_BARE), :2]
        if params.foundation:
            reach = 1.5 * canvas.camera.millimetre(face.pose)
            level = float(skin @ LUMINANCE)
            self.foundation.set(
                skin=(*skin / level, 1 / level),
                blend=(reach, 1.5**params.foundation_shade, params.foundation),
            )
            self.foundation.draw(points, facing(points, SKIN_TRIANGLES), amount=_BARE)
        if params.contour:
            bronzer = powder(skin * (0.5, 0.42, 0.4), skin)
            self._dab(points, _HOLLOW, 0.55 * params.contour, bronzer)
            self._dab(points, _NOSE_SIDE, 0.4 * params.contour, bronzer)
            self._dab(
                points, _CHEEKBONE, 0.45 * params.contour, powder(skin * (1.4, 1.5, 1.55), skin)
            )
        if params.blush:
            blush = powder(white * params.blush_color.linear, skin, own_brightness=0.7)
            self._dab(points, _BLUSH, 0.48 * params.blush, blush)

    def _dab(self, points: Floats, patch: Patch, amount: float, color: dict[str, Any]) -> None:
        points = points[patch.landmarks]
        triangles = facing(points, patch.triangles)
        self.powder.draw(points, triangles, spot=patch.spots, amount=amount * patch.inside, **color)
