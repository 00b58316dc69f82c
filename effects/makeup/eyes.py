"""Eyeshadow, brows, liner and lashes. All of it is built outwards from the lid lines, so it
follows a blink and cannot reach the eye. Arrays hold both eyes, the right one first."""

from functools import lru_cache
from pathlib import Path
from types import SimpleNamespace

import numpy as np

from arfx import canonical
from arfx.geometry import Box, Floats, Ints
from arfx.plugin import Canvas, Face
from arfx.render.shapes import SKIN_TRIANGLES, grid, lengths, smoothstep, spline, unit

from .powder import powder

_HERE = Path(__file__).parent
_SIDES = ("right", "left")
# The mesh's rings around each eye, from the lid line outwards, each from the temple to the nose.
_ABOVE = [
    [
        canonical.UPPER_LID["right"],
        [130, 247, 30, 29, 27, 28, 56, 190, 243],
        [226, 113, 225, 224, 223, 222, 221, 189, 244],
        [143, 156, 46, 53, 52, 65, 55, 193, 245],
    ],
    [
        canonical.UPPER_LID["left"],
        [359, 467, 260, 259, 257, 258, 286, 414, 463],
        [446, 342, 445, 444, 443, 442, 441, 413, 464],
        [372, 383, 276, 283, 282, 295, 285, 417, 465],
    ],
]
_BELOW = [
    [
        canonical.LOWER_LID["right"],
        [130, 25, 110, 24, 23, 22, 26, 112, 243],
        [226, 31, 228, 229, 230, 231, 232, 233, 244],
        [143, 111, 117, 118, 119, 120, 121, 128, 245],
    ],
    [
        canonical.LOWER_LID["left"],
        [359, 255, 339, 254, 253, 252, 256, 341, 463],
        [446, 261, 448, 449, 450, 451, 452, 453, 464],
        [372, 340, 346, 347, 348, 349, 350, 357, 465],
    ],
]
_BROWS = [[canonical.BROW_BOTTOM[side], canonical.BROW_TOP[side]] for side in _SIDES]
_WING_TIPS = [[226, 124, 124], [446, 353, 353]]
_NOSE = SKIN_TRIANGLES[
    (abs(canonical.VERTICES[SKIN_TRIANGLES] - (0, 0.018, 0.065)) < (0.016, 0.03, 0.02)).all((1, 2))
]

_NOSE_IN_THE_WAY = 0.55  # the sine of the turn at which it begins to cover the far eye

_LID = spline(9, 2)
_ALONG = np.linspace(0, 1, len(_LID))
_MARKS = np.linspace(0, 1, 9)
_RINGS = np.array([0, 0.2, 1.1, 2, 3])  # where the rows of the shadow's grid lie
_ROWS = np.maximum(1 - abs(_RINGS[:, None] - np.arange(4)), 0)
_BROW = spline(5, 3)
_BROW_ROWS = np.array([-0.15, 0.3, 0.7, 1.15])[:, None, None]
_BROW_AMOUNT = np.outer([0, 1, 1, 0], np.interp(range(len(_BROW)), [0, 2, 8, 12], [0, 1, 0.9, 0]))
_LINER_WIDTHS = np.interp(_ALONG, [0, 0.15, 0.5, 0.85, 1], [1, 1, 0.75, 0.35, 0])
_WING = np.array([1, 0.66, 0.33])[:, None]
_LASH_ROOTS = spline(9, 4)[1:25]
_LASH_STEPS = np.linspace(0, 1, 4)[:, None]


def _repeated(triangles: Ints, points_each: int, count: int) -> Ints:
    return (triangles + points_each * np.arange(count)[:, None, None]).reshape(-1, 3)


class Eyes:
    def __init__(self, canvas: Canvas, params: SimpleNamespace) -> None:
        self.params = params
        self.powder = canvas.shader(_HERE / "powder.frag")
        self.stroke = canvas.shader(_HERE / "stroke.frag")
        self.blocker = canvas.shader("out vec4 result; void main() { result = vec4(0.0); }")
        self.lash_variety = np.random.default_rng(3).normal(size=(2, len(_LASH_ROOTS), 1))

    def draw(self, canvas: Canvas, face: Face, skin: Floats, white: Floats) -> None:
        params, marks = self.params, face.landmarks
        millimetre = canvas.camera.millimetre(face.pose)
        above, below = marks[_ABOVE], marks[_BELOW]
        # The mesh leaves a shut eye slightly ajar, which would float the liner above the lashes.
        opened = smoothstep(
            0.1, 0.4, np.array([[face.signals.eye_open_right], [face.signals.eye_open_left]])
        )
        above[:, 0] += (below[:, 0] - above[:, 0]) * (0.8 * (1 - opened[..., None]))
        # Head space's axes as seen in pixels, and how squarely each eye faces the camera.
        axes = face.pose[:3, :3].T * (1, -1, -1)
        eye_widths = lengths(above[:, 0, 0, :2] - above[:, 0, -1, :2])
        visible = smoothstep(5, 12, eye_widths / millimetre)
        if abs(axes[0, 2]) > _NOSE_IN_THE_WAY:
            self._hide_behind_nose(
                canvas,
                marks,
                Box.around(marks[_ABOVE + _BELOW].reshape(-1, 3), 12 * millimetre),
                millimetre,
            )
        if params.brows:
            self._brows(marks, visible * params.brows, skin, white)
        if params.eyeshadow:
            self._shadow(above, below, visible * params.eyeshadow, skin, white)
        edge = max(1.2, 0.4 * millimetre + 1.5 * face.light.softness)
        # No camera shows true black beside lit skin.
        self.stroke.set(ink=(*white * params.eyeliner_color.linear + 0.035 * skin, 1 / edge))
        if params.eyeliner:
            tips = marks[_WING_TIPS].mean(axis=1)
            self._liner(_LID @ above[:, 0], tips, axes, visible, millimetre, edge)
        if params.lashes:
            self._lashes(_LASH_ROOTS @ above[:, 0], opened, axes, visible, millimetre, edge)
        canvas.reset_state()

    def _hide_behind_nose(
        self, canvas: Canvas, marks: Floats, eyes: Box, millimetre: float
    ) -> None:
        canvas.use_depth(eyes)
        canvas.framebuffer.scissor = (0, 0, *canvas.camera)
        self.blocker.draw_untouched(marks + np.array([0, 0, 5 * millimetre]), _NOSE)
        canvas.framebuffer.depth_mask = False
        canvas.framebuffer.use()

    def _brows(self, marks: Floats, amount: Floats, skin: Floats, white: Floats) -> None:
        lines = _BROW @ marks[_BROWS]
        points = lines[:, :1] + (lines[:, 1:] - lines[:, :1]) * _BROW_ROWS
        self.powder.draw(
            points.reshape(-1, 3),
            _repeated(grid(*_BROW_AMOUNT.shape), _BROW_AMOUNT.size, 2),
            amount=(0.8 * amount * _BROW_AMOUNT.ravel()).ravel(),
            **powder(np.minimum(white * self.params.brow_color.linear, 0.5 * skin), skin),
        )

    def _shadow(
        self, above: Floats, below: Floats, amount: Floats, skin: Floats, white: Floats
    ) -> None:
        weights = _shadow_weights(self.params.smoke)
        rings = np.stack([above, below], axis=1)
        points = _ROWS @ rings.reshape(4, 4, -1)
        self.powder.draw(
            points.reshape(-1, 3),
            _repeated(grid(*weights.shape[1:]), weights[0].size, 4),
            amount=(0.92 * amount * weights.ravel()).ravel(),
            **powder(white * self.params.eyeshadow_color.linear, skin, own_brightness=0.85),
        )

    def _liner(
        self,
        lid: Floats,
        tips: Floats,
        axes: Floats,
        visible: Floats,
        millimetre: float,
        edge: float,
    ) -> None:
        widths = _LINER_WIDTHS * (0.25 + 0.75 * self.params.eyeliner) * millimetre
        # The line's lower edge lies on the lid line.
        up = _normals(lid)
        up *= np.sign(up[:, len(_ALONG) // 2, :2] @ axes[1, :2])[:, None, None]
        middle = lid + up * (widths + 0.2 * edge)[:, None]
        start = middle[:, 1:2]
        wing = start + (tips[:, None] - start) * _WING * (0.25 + 0.75 * self.params.wing)
        wing += axes[1] * (_WING**2 - _WING) * 2.5 * millimetre * self.params.wing
        widths = np.r_[widths[1] * (1 - _WING[:, 0]), widths[1:]]
        opacity = visible * min(0.95, 3 * self.params.eyeliner)
        self._strokes(np.concatenate([wing, middle[:, 1:]], axis=1), widths, opacity, edge)

    def _lashes(
        self,
        roots: Floats,
        opened: Floats,
        axes: Floats,
        visible: Floats,
        millimetre: float,
        edge: float,
    ) -> None:
        along = np.linspace(0, 1, roots.shape[1])[:, None]
        size = (3.5 + 4.5 * self.params.lashes) * millimetre
        size = size * (1 - 0.6 * along**2) * (1 + 0.12 * self.lash_variety[0])
        # They sweep up from an open eye, and lie down over a shut one.
        lift = (2 * opened - 1)[..., None, None]
        outward = np.array([-1, 1])[:, None, None] * axes[0]
        fan = (outward * (0.75 - 0.95 * along + 0.1 * self.lash_variety[1]))[:, :, None]
        straight = _LASH_STEPS * (fan + 0.45 * axes[2])
        curl = (0.3 * _LASH_STEPS + 0.35 * _LASH_STEPS**2) * lift * axes[1]
        paths = roots[:, :, None] + size[:, None] * (straight + curl) + axes[1] * 0.5 * millimetre
        widths = (0.09 + 0.1 * self.params.lashes) * millimetre * (1.1 - _LASH_STEPS[:, 0])
        opacity = (visible * min(0.9, 4 * self.params.lashes)).repeat(roots.shape[1], axis=0)
        self._strokes(paths.reshape(-1, len(_LASH_STEPS), 3), widths, opacity, edge)

    def _strokes(self, paths: Floats, half_widths: Floats, opacity: Floats, edge: float) -> None:
        """Paths are (strokes, points, 3); widths go by point and opacity by stroke."""
        reach = np.outer((-1, 1), half_widths + edge / 2)
        points = paths[:, None] + _normals(paths)[:, None] * reach[..., None]
        line = np.empty(points.shape)
        line[..., 0], line[..., 1], line[..., 2] = reach, half_widths, opacity[..., None]
        triangles = _repeated(grid(*reach.shape), reach.size, len(paths))
        self.stroke.draw(points.reshape(-1, 3), triangles, line=line.reshape(-1, 3))


@lru_cache(maxsize=4)
def _shadow_weights(smoke: float) -> Floats:
    """The colour's share at each point of the grids above and below an eye."""
    # How far out the colour reaches, in rings: furthest over the outer half of the lid.
    upper = np.interp(_MARKS, [0, 0.15, 0.5, 0.85, 1], [2.1, 2.6, 2.5, 1.7, 0.2]) + 0.4 * smoke
    lower = np.interp(_MARKS, [0, 0.2, 0.6, 1], [upper[0], 1 + smoke, 0.3 + 1.3 * smoke, 0.2])
    weights = smoothstep(1.0, 0.25, _RINGS[:, None] / np.stack([upper, lower])[:, None])
    weights[:, 0] *= 0.25
    weights *= np.interp(_MARKS, [0, 0.25, 0.75, 1], [0.85, 1, 0.75, 0])
    weights[1, :, 1:] *= np.interp(_MARKS[1:], [0, 0.25], [1, 0.3 + 0.6 * smoke])
    return weights


def _normals(paths: Floats) -> Floats:
    """Unit vectors across each path, in the picture's plane."""
    index = np.arange(paths.shape[1])
    tangents = paths[:, np.minimum(index + 1, index[-1])] - paths[:, np.maximum(index - 1, 0)]
    return unit(tangents[..., [1, 0, 2]] * (1, -1, 0))
