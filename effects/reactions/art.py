"""The reactions' pictures, drawn on a 100-unit square, as RGBA with straight alpha."""

import cv2
import numpy as np
from PIL import Image, ImageDraw

from arfx.geometry import Pixels
from arfx.plugin import Color

_SIDE = 256
_UNIT = 4 * _SIDE / 100  # drawn four times too large, for smooth edges
_Y, _X = (np.indices((_SIDE, _SIDE), np.float32) + 0.5) * 100 / _SIDE - 50


def badge(color: Color) -> Pixels:
    """A white thumbs-up on a glossy button with a soft shadow."""
    radius = np.hypot(_X, _Y)
    button, face = (_within(radius, edge) for edge in (44, 41.5))
    shadow = 0.3 * ((48 - np.hypot(_X, _Y - 1.8)) / 6).clip(0, 1) ** 2
    glow = np.exp(-((_X + 12) ** 2 + (_Y + 34) ** 2) / 900)[..., None]
    paint = np.array(color) * (0.95 - _Y / 190)[..., None]
    paint += (255 - paint) * 0.4 * glow
    hand = _thumbs_up()[..., None]
    paint *= 1 - 0.35 * np.roll(cv2.GaussianBlur(hand, (0, 0), 4), 5, axis=0)[..., None]
    paint += ((255, 255, 255) - np.maximum(_Y + 5, 0)[..., None] * (0.9, 0.7, 0.3) - paint) * hand
    paint += (255 - paint) * (1 - face)[..., None]
    alpha = button + shadow * (1 - button)
    return _rgba(paint * (button / np.maximum(alpha, 1e-3))[..., None], alpha)


def sparkle() -> Pixels:
    """White, for tinting."""
    return _rgba(np.full((_SIDE, _SIDE, 3), 255), _within(abs(_X) ** 0.6 + abs(_Y) ** 0.6, 10, 0.1))


def _thumbs_up() -> Pixels:
    image = Image.new("L", (4 * _SIDE,) * 2)
    pen = ImageDraw.Draw(image)

    def block(left: float, top: float, right: float, bottom: float, radius: float) -> None:
        pen.rounded_rectangle([v * _UNIT for v in (left, top, right, bottom)], radius * _UNIT, 255)

    block(24, 45, 34, 72, 2.5)  # the cuff
    block(37, 44, 62, 71, 5)
    for finger, end in enumerate((76, 77, 75, 71.5)):
        top = 41.5 + finger * 7.7
        block(50, top, end, top + 6.6, 3.3)
    # The thumb: a disc swept along a curve, narrowing to the tip.
    for t in np.linspace(0, 1, 60):
        x, y = np.array([(1 - t) ** 2, 2 * t * (1 - t), t**2]) @ [(44.5, 51), (54, 39), (54, 26.5)]
        radius = 7.5 - 2.9 * t**0.7
        block(x - radius, y - radius, x + radius, y + radius, radius)
    return np.asarray(image.reduce(4), np.float32) / 255


def _within(distance: Pixels, edge: float, softness: float = 0.6) -> Pixels:
    inside: Pixels = ((edge - distance) / softness + 0.5).clip(0, 1)
    return inside


def _rgba(rgb: Pixels, alpha: Pixels) -> Pixels:
    return np.dstack([rgb, alpha * 255]).clip(0, 255).round().astype(np.uint8)
