"""The softness and grain of the video, which a prop takes on so as not to look pasted in."""

from typing import NamedTuple

from arfx.scene import Rgb


class Footage(NamedTuple):
    softness: float = 0.0  # the deviation of the picture's blur, in pixels
    grain: float = 0.0  # the deviation of its noise, where the signal runs from 0 to 1
    behind: Rgb = (0.12, 0.12, 0.12)  # the usual linear colour behind coloured glass


CLEAN = Footage()
