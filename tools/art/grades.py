"""Colour grades as .cube files. Each takes and gives rows of sRGB from 0 to 1."""

import numpy as np

from arfx.geometry import Floats
from arfx.media.color import LUMINANCE, to_linear, to_signal
from tools.characters.mesh import mix, ramp

SIZE = 17


def cinema(rgb: Floats) -> Floats:
    """Teal shadows and surroundings. Skin is picked by hue, so dark skin stays warm too."""
    level = rgb @ LUMINANCE
    warmth = ramp(0.0, 0.25, (rgb[:, 0] - rgb[:, 2]) / (level + 0.15))
    cast = mix((-0.06, 0.01, 0.035), (0.022, 0, -0.025), np.maximum(warmth, ramp(0.5, 1.2, level)))
    return _contrast(_saturated(rgb, 0.95), 0.3) + cast * _midtones(level) ** 0.6


def warm(rgb: Floats) -> Floats:
    return _contrast(_balanced(rgb, 1.18, 0.97, 0.8), 0.12)


def cool(rgb: Floats) -> Floats:
    return _contrast(_saturated(_balanced(rgb, 0.88, 1.02, 1.24), 0.92), 0.12)


def film(rgb: Floats) -> Floats:
    """Lifted, greenish blacks and creamy whites."""
    toned = _contrast(_saturated(_balanced(rgb, 1.08, 1.02, 0.95), 0.8), 0.3)
    black, white = np.array([0.07, 0.095, 0.1]), np.array([0.97, 0.945, 0.88])
    return np.asarray(black + toned * (white - black), float)


def vivid(rgb: Floats) -> Floats:
    """Dull colours gain most, and reds least, so faces do not burn."""
    gain = 1.5 - 0.4 * np.ptp(rgb, axis=1) - 0.3 * ramp(0, 0.12, rgb[:, 0] - rgb[:, 1:].max(axis=1))
    return _contrast(_saturated(_balanced(rgb, 1.1, 1.1, 1.1), np.maximum(gain, 1)), 0.25)


def mono(rgb: Floats) -> Floats:
    """As through an orange filter, which is kind to skin."""
    return _contrast(to_signal(to_linear(rgb) @ np.tile([[0.45], [0.48], [0.07]], 3)), 0.4)


def _midtones(level: Floats) -> Floats:
    weights: Floats = (4 * level * (1 - level)).clip(0)[:, None]
    return weights


def _contrast(rgb: Floats, amount: float) -> Floats:
    """An S-curve about 0.4, low enough that it does not crush dark skin."""
    rgb = rgb.clip(0, 1)
    curved: Floats = rgb + 2 * amount * rgb * (1 - rgb) * (rgb - 0.4)
    return curved


def _saturated(rgb: Floats, gain: Floats | float) -> Floats:
    return mix((rgb @ LUMINANCE)[:, None], rgb, gain)


def _balanced(rgb: Floats, *gains: float) -> Floats:
    """Gains in linear light, which ease off towards white so that nothing clips."""
    light = to_linear(rgb)
    return to_signal(light * gains / (1 + light * np.maximum(np.subtract(gains, 1), 0)))


def files() -> dict[str, bytes]:
    nodes = np.indices((SIZE,) * 3).reshape(3, -1)[::-1].T / (SIZE - 1)
    made = {}
    for grade in cinema, warm, cool, film, vivid, mono:
        rows = (" ".join(f"{value:.3f}" for value in row) for row in grade(nodes).clip(0, 1))
        lines = f'TITLE "arfx {grade.__name__}"', f"LUT_3D_SIZE {SIZE}", *rows, ""
        made[f"{grade.__name__}.cube"] = "\n".join(lines).encode()
    return made
