"""How bright a cosmetic looks on a face, in the light that the face is in."""

import numpy as np

from arfx.geometry import Floats
from arfx.media.color import LUMINANCE
from arfx.media.frame import Frame
from arfx.scene import Face

# Cheeks, the bridge of the nose and the forehead: bare on nearly everyone.
_BARE_SKIN = [50, 101, 118, 205, 36, 280, 330, 347, 425, 266, 197, 195, 151, 108, 337, 9]
_MIDDLING_SKIN = np.array([0.54, 0.33, 0.25])  # what it reflects, in linear light


def skin_color(frame: Frame, face: Face) -> Floats:
    """The skin's usual linear colour, leaving out its shine and its deepest shadow."""
    light = frame.light_at(face.landmarks[_BARE_SKIN])
    middle: Floats = light[np.argsort(light @ LUMINANCE)[3:-3]].mean(axis=0) + 1e-3
    return middle


def white_on(face: Face, skin: Floats) -> Floats:
    """White pigment on this face. A thin film takes most from the light, and some from the skin,
    which also carries the camera's exposure and colour cast."""
    light = face.light
    white: Floats = np.add(light.ambient, np.multiply(light.key, max(light.direction[2], 0.5)))
    film: Floats = (0.8 * white) ** 0.6 * (skin / _MIDDLING_SKIN) ** 0.4
    return film
