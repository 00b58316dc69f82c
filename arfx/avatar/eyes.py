"""How far a rig's eyes turn for a given gaze."""

import math

from arfx.avatar.performance import FULL_LOOK
from arfx.geometry import Floats
from arfx.gltf.rotation import from_angles
from arfx.gltf.vrm1 import LookAt, RangeMap
from arfx.scene import Gaze

# For eyeballs of models that state no range.
NATURAL = LookAt("bone", *[RangeMap(math.degrees(FULL_LOOK), math.degrees(FULL_LOOK))] * 4)


def eye_rotation(gaze: Gaze, look_at: LookAt, *, left: bool) -> Floats:
    outward = (gaze.yaw > 0) == left
    across = look_at.range_map_horizontal_outer if outward else look_at.range_map_horizontal_inner
    upright = look_at.range_map_vertical_up if gaze.pitch > 0 else look_at.range_map_vertical_down
    return from_angles(_turn(gaze.yaw, across), _turn(gaze.pitch, upright))


def look_gains(look_at: LookAt) -> dict[str, float]:
    """The weight of each look expression at a full look."""
    ranges = {
        "lookLeft": look_at.range_map_horizontal_outer,
        "lookRight": look_at.range_map_horizontal_outer,
        "lookUp": look_at.range_map_vertical_up,
        "lookDown": look_at.range_map_vertical_down,
    }
    return {
        name: min(1 if r.output_scale is None else r.output_scale, 1) for name, r in ranges.items()
    }


def _turn(angle: float, limits: RangeMap) -> float:
    """A VRM's usual input range, 90 degrees, suits a target to look at. Real eyes turn less, so
    a full look reaches the end of the range."""
    full = min(max(math.radians(limits.input_max_value), 1e-4), FULL_LOOK)
    scale = 10 if limits.output_scale is None else limits.output_scale
    return min(max(angle / full, -1), 1) * math.radians(scale)
