"""What powder.frag needs to know about a colour."""

from typing import Any

from arfx.geometry import Floats
from arfx.media.color import LUMINANCE


def powder(color: Floats, skin: Floats, own_brightness: float = 1.0) -> dict[str, Any]:
    """At an `own_brightness` of 0 the powder changes only the skin's hue, so it is never ashy."""
    level = float(skin @ LUMINANCE)
    gain = (level / (float(color @ LUMINANCE) + 1e-4)) ** (1 - own_brightness)
    return {"tint": color * gain / level, "ceiling": 2.2 * level}
