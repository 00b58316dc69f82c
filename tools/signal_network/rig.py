"""Movements of the small face: those that tell people apart and those that make expressions.

Each is (146, 3) centimetres, and is drawn for the left side unless it is symmetric.
"""

import numpy as np

from arfx.geometry import Floats, Ints
from tools.signal_network import mesh

X, Y, Z = mesh.CANONICAL.T
MOUTH_Y, MOUTH_HALF_WIDTH = -4.3, 2.46
EYE_X, EYE_Y, EYE_HALF_WIDTH = 3.15, 2.62, 1.3


def _only(rows: Ints) -> Floats:
    return np.isin(np.arange(len(X)), rows).astype(float)


def _move(where: Floats, x: Floats | float = 0, y: Floats | float = 0, z: float = 0) -> Floats:
    return np.stack([where * x, where * y, where * z], axis=1)


_lips, _upper, _lower = _only(mesh.LIPS), _only(mesh.UPPER_LIP), _only(mesh.LOWER_LIP)
_outer = _only(mesh.OUTER_LIPS)
_across = np.clip(X / MOUTH_HALF_WIDTH, -1, 1)
_middle = _lips * (1 - _across**2)
_corner = _lips * np.clip(_across, 0, 1) ** 2
_left_half = (1 + _across) / 2
_chin = (1 - _lips) * np.clip((-1 - Y) / 7, 0, 1)
_jaw = _chin + 0.45 * _lips + 0.55 * (_lower - 0.8 * _upper) * np.sqrt(_middle)
_cheek = (1 - _lips) * np.exp(-((Y + 4) ** 2) / 14) * (X > 3)
_brow = _only(mesh.BROW["left"])
_inward = np.clip((5.7 - X) / 4.4, 0, 1)
_eye = _only(mesh.EYE["left"])
_iris = _only(mesh.IRIS["left"])
_lids = _eye - _iris
_arch = np.clip(1 - ((X - EYE_X) / EYE_HALF_WIDTH) ** 2, 0, 1)
_upper_lid = _only(mesh.UPPER_LID["left"]) * _arch
_lower_lid = _only(mesh.LOWER_LID["left"]) * _arch
_outline = (1 - _lips) * ((Z < 2.5) | (Y < -6))

# One standard deviation each, wider than among real people.
FEATURES = {
    "face width": _move(_outline, x=0.04 * X),
    "jaw width": _move(_chin, x=0.08 * X),
    "chin length": _move(_chin, y=0.45, z=0.2),
    "lower face length": _move(_chin + _lips, y=0.3),
    "forehead height": _move(np.clip((Y - 5) / 3, 0, 1), y=0.35),
    "nose length": _move(np.exp(-(X**2 + (Y + 0.6) ** 2) / 4), y=0.22),
    "nose depth": _move(np.exp(-(X**2 + Y**2) / 6), z=0.3),
    "face depth": _move(_outline * (4 - Z) / 6, z=0.5),
    "mouth width": _move(_lips, x=0.075 * X),
    "mouth depth": _move(_lips, z=0.3),
    "mouth curve": _move(_lips, y=0.09 * _across**2),
    "upper lip": _move(_outer * _upper * np.sqrt(_middle), y=0.16),
    "lower lip": _move(_outer * _lower * np.sqrt(_middle), y=0.18),
}
PAIRED_FEATURES = {
    "eye spacing": _move(_eye + 0.6 * _brow, x=0.13),
    "eye width": _move(_lids, x=0.06 * (X - EYE_X)),
    "eye tilt": _move(_lids, y=0.06 * (X - EYE_X)),
    "eye arch": _move(_lids * _arch + 0.5 * _iris, y=0.04),
    "eye depth": _move(_eye, z=0.15),
    "iris size": _move(_iris, x=0.07 * (X - EYE_X), y=0.07 * (Y - EYE_Y)),
    "brow height": _move(_brow, y=0.28),
    "brow tilt": _move(_brow, y=0.3 * (_inward - 0.5)),
    "brow arch": _move(_brow, y=0.4 * _inward * (1 - _inward)),
    "brow spacing": _move(_brow * _inward, x=0.12),
}

_spread_lips = _move(_middle, y=_upper - _lower)
PART_LIPS = _move((0.35 * _upper - _lower) * np.sqrt(_middle), y=0.7)

# Each expression at full strength, with the share of faces that show it.
EXPRESSIONS = {
    "jawOpen": (0.25, _move(_jaw, y=-3.0, z=-0.9) + _move(_lips, x=-0.08 * X)),
    "lipGap": (0.2, PART_LIPS),
    "mouthPucker": (0.15, _move(_lips, x=-0.3 * X, z=0.7) + 0.2 * _outer[:, None] * _spread_lips),
    "mouthFunnel": (0.1, _move(_lips, x=-0.2 * X, z=0.6) + 0.45 * _spread_lips),
    "mouthRollUpper": (0.05, _move(_outer * _upper * _middle, y=-0.4, z=-0.3)),
    "mouthRollLower": (0.05, _move(_outer * _lower * _middle, y=0.55, z=-0.3)),
    "mouthShrugLower": (0.06, _move(_middle + 0.6 * _chin, y=0.45)),
    "mouthLeft": (0.04, _move(_lips, x=0.9, y=0.15 * _across)),
    "mouthRight": (0.04, _move(_lips, x=-0.9, y=-0.15 * _across)),
    "jawLeft": (0.03, _move(_jaw, x=0.9)),
    "jawRight": (0.03, _move(_jaw, x=-0.9)),
}
PAIRED_EXPRESSIONS = {
    "mouthSmile": (
        0.25,
        _move(_lips, x=0.75 * np.clip(_across, 0, 1), y=0.15 * _left_half)
        + _move(_corner, y=0.65, z=-0.6)
        + _move(_outer * _left_half, y=0.12 * (_lower - _upper))
        + _move(_cheek, x=0.25, y=0.15),
    ),
    "mouthFrown": (0.06, _move(_corner, y=-0.55)),
    "mouthStretch": (0.06, _move(_lips, x=0.5 * np.clip(_across, 0, 1)) + _move(_corner, y=-0.25)),
    "mouthUpperUp": (0.12, _move(_upper * _left_half * np.sqrt(_middle), y=0.55)),
    "mouthLowerDown": (0.1, _move(_lower * _left_half * np.sqrt(_middle), y=-0.6)),
    "browOuterUp": (0.2, _move(_brow, y=0.75)),
    "browInnerUp": (0.1, _move(_brow * _inward, y=0.6)),
    "browDown": (0.15, _move(_brow, x=-0.25 * _inward, y=-0.25 - 0.3 * _inward)),
    "eyeSquint": (0.2, _move(_lower_lid, y=0.18) + _move(_upper_lid, y=-0.06)),
    "eyeWide": (0.1, _move(_upper_lid, y=0.22) + _move(_lower_lid, y=-0.04)),
}

# The irises' movement by one centimetre, with its standard deviation. The lids follow up and down.
_look_up = _move(_iris + 0.8 * _upper_lid + 0.45 * _lower_lid, y=1.0)
LOOKS = {
    "lookLeft": (0.22, _move(_iris + _iris[mesh.MIRROR], x=1.0)),
    "lookUp": (0.13, _look_up + mesh.mirrored(_look_up)),
    "lookIn": (0.04, _move(_iris[mesh.MIRROR] - _iris, x=1.0)),
}
