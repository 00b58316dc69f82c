"""What the sinks show in place of the camera."""

from functools import lru_cache

import numpy as np
from PIL import Image, ImageDraw

from arfx.media.call_format import for_calls
from arfx.media.frame import Frame

_BACKGROUND, _INK = (24, 26, 32), (150, 156, 170)


@lru_cache(maxsize=2)
def card(width: int, height: int) -> Frame:
    """A crossed-out camera. Others in the call see it, so it has no words and gives no reason."""
    fine = 4  # drawn large and reduced, for smooth edges
    side = max(min(width, height) // 4, 1)
    icon = Image.new("RGB", (side * fine, side * fine), _BACKGROUND)
    draw = ImageDraw.Draw(icon)

    def at(*percents: float) -> list[float]:
        return [percent * icon.width / 100 for percent in percents]

    draw.rounded_rectangle(at(8, 28, 68, 72), at(8)[0], _INK)
    draw.polygon(at(72, 44, 92, 32, 92, 68, 72, 56), _INK)
    draw.line(at(12, 14, 80, 86), _BACKGROUND, round(at(16)[0]))
    draw.line(at(12, 14, 80, 86), _INK, round(at(6)[0]))
    picture = Image.new("RGB", (width, height), _BACKGROUND)
    picture.paste(icon.reduce(fine), ((width - side) // 2, (height - side) // 2))
    return for_calls(Frame.of(np.asarray(picture)))
