"""The lips as a smooth ring, and the paint on them."""

import numpy as np

from arfx import canonical
from arfx.geometry import Box, Floats
from arfx.media.color import LUMINANCE
from arfx.render.canvas import Canvas
from arfx.render.shapes import grid, lengths, smoothstep, spline, unit
from arfx.resources import SHADERS
from arfx.scene import Face, Rgb

_CURVE = spline(11, 3)
_COUNT = len(_CURVE)
# A ring runs along the upper lip and back along the lower one.
_TO_RING = np.r_[np.arange(_COUNT), np.arange(2 * _COUNT - 2, _COUNT, -1)]
_SIDEWAYS = np.tile(np.linspace(-1, 1, _COUNT), 2)[_TO_RING]
_FLESH = 1 - _SIDEWAYS[:, None] ** 4
_IS_LOWER = (_TO_RING >= _COUNT).astype(float)
_NEXT, _PREVIOUS = (np.roll(np.arange(len(_TO_RING)), step) for step in (-1, 1))
_LINES = [
    [canonical.UPPER_LIP_OUTER, canonical.LOWER_LIP_OUTER],
    [canonical.UPPER_LIP_INNER, canonical.LOWER_LIP_INNER],
]
# How much is kept of the lips' contrast and of their own shine, and how much shine is added.
_FINISHES = {
    "matte": {"CONTRAST": 1.0, "OWN_SHINE": 0.04, "WET": 0.0, "METAL": 0.0},
    "satin": {"CONTRAST": 1.15, "OWN_SHINE": 0.3, "WET": 0.07, "METAL": 0.0},
    "gloss": {"CONTRAST": 1.25, "OWN_SHINE": 0.8, "WET": 0.6, "METAL": 0.0},
    "metallic": {"CONTRAST": 1.3, "OWN_SHINE": 0.25, "WET": 0.06, "METAL": 1.0},
}


class Lips:
    def __init__(self, canvas: Canvas, finish: str) -> None:
        self.shader = canvas.shader(SHADERS / "lips.frag", defines=_FINISHES[finish])

    def draw(self, canvas: Canvas, face: Face, color: Rgb, strength: float, white: Floats) -> None:
        if not strength:
            return
        millimetre = canvas.camera.millimetre(face.pose)
        feather = max(0.8 * millimetre + 0.6 * face.light.softness, 1.0)
        outer, inner = _CURVE @ face.landmarks[_LINES, :2]
        shut = _shut(inner, face.pose, millimetre)
        # Where the lips touch they share one line, and the paint runs across it.
        inner += (inner[::-1] - inner) * (0.5 * smoothstep(0, 0.5, shut))
        outer, inner = outer.reshape(-1, 2)[_TO_RING], inner.reshape(-1, 2)[_TO_RING]
        shut = np.tile(shut[:, 0], 2)[_TO_RING]
        outward = unit(outer[_NEXT] - outer[_PREVIOUS])[:, ::-1] * (1, -1)
        # The network's lines lie a little inside the lip's colour, on both sides.
        inner += unit(inner - outer) * ((1 - shut)[:, None] * _FLESH * 0.5 * millimetre)
        outer += outward * 0.55 * millimetre
        points = np.vstack([outer + outward * feather, outer, inner])

        thickness = lengths(outer - inner)[:, 0] / feather
        edges, place = np.zeros((2, 3, len(outer), 3))
        edges[0, :, 0], edges[2, :, 0] = -1, thickness
        edges[:2, :, 1], edges[..., 2] = thickness, shut
        place[..., 0], place[2, :, 1], place[..., 2] = _SIDEWAYS, 1, _IS_LOWER

        fleshy = abs(_SIDEWAYS) < 0.75
        samples = outer[fleshy] + (inner - outer)[fleshy] * np.array([0.3, 0.5, 0.7])[:, None, None]
        lip = canvas.frame.light_at(samples.reshape(-1, 2)).mean(axis=0) + 1e-3
        # Halfway between the light and the eye, kept near the front so that gloss always shows.
        halfway = (np.add(face.light.direction, (0, 0, 1.6)) @ face.pose[:3, :3]).tolist()
        self.shader.set(
            paint=white * color,
            white=white,
            lip=(1 / (lip @ LUMINANCE), (lip[0] - lip[1]) / (lip[0] + lip[1])),
            glint=(np.clip(0.7 * halfway[0] / max(halfway[2], 0.5), -0.4, 0.4), 0.9 * millimetre),
            strength=strength,
        )
        canvas.load_camera(Box.around(points, 2 * millimetre + 2))
        self.shader.draw(
            points,
            grid(3, len(outer), closed=True),
            edges=edges.reshape(-1, 3),
            place=place.reshape(-1, 3),
        )


def _shut(inner: Floats, pose: Floats, millimetre: float) -> Floats:
    """For each point along the mouth: 1 where the lips touch, 0 where they are apart."""
    down = unit(pose[:2, 1] * (-1, 1))
    gap = (inner[1] - inner[0]) @ down / millimetre
    # The corners of an open mouth also meet, but teeth and tongue reach into them.
    gap = np.maximum(gap, 0.5 * gap.max())
    return smoothstep(2.6, 1.2, gap)[:, None]
