"""The canonical face as it looks with a set of blendshapes, in head space."""

from collections.abc import Mapping, Sequence
from functools import cache

import numpy as np

from arfx import canonical
from arfx.geometry import Floats
from arfx.render.shapes import SKIN_TRIANGLES
from arfx.scene import Gaze

IRIS_RADIUS = 0.0058
_EYEBALL_RADIUS = 0.012
_POINTS = canonical.VERTICES.astype(float) * 1000  # millimetres, as is every movement below
_MIRROR = np.linalg.norm(_POINTS[:, None] * (-1, 1, 1) - _POINTS, axis=2).argmin(axis=1)
_ACROSS = np.linspace(-1, 1, len(canonical.UPPER_LIP_OUTER))[:, None]
_NOSE = [1, 2, 4, 98, 327]
_CHIN = [199, 175, 152, 148, 377, 176, 400]
_Pull = tuple[Sequence[int], Floats | tuple[float, float, float]]


def face_points(blendshapes: Mapping[str, float], gaze: Gaze) -> Floats:
    """(478, 3) metres. Blendshapes with no movement modelled here leave the face as it is."""
    moves = _moves()
    points = (_rest() + sum(blendshapes[name] * move for name, move in moves.items())) / 1000
    rim = np.array([(0, 0, 0), (1, 0, 0), (0, 1, 0), (-1, 0, 0), (0, -1, 0)]) * IRIS_RADIUS
    look = np.array([np.sin(gaze.yaw), np.sin(gaze.pitch), 0]) * _EYEBALL_RADIUS
    # An iris stays where it is when the lids close over it.
    centres = (
        _rest()[[canonical.UPPER_LID[side][4], canonical.LOWER_LID[side][4]]].T @ (0.6, 0.4) / 1000
        for side in canonical.IRIS
    )
    return np.vstack([points, *(centre + look + rim for centre in centres)])


@cache
def _rest() -> Floats:
    """The canonical face has parted lips and narrow eyes. This one is shut and awake."""
    upper, lower = canonical.UPPER_LIP_INNER, canonical.LOWER_LIP_INNER
    gap = (_POINTS[lower] - _POINTS[upper]) / 2
    lips = _spread(9, (upper, gap), (lower, -gap))
    wide = _spread(8, (canonical.UPPER_LID["left"], _arch(1.9)), *_still_lower_lid())
    rest: Floats = _POINTS + lips + wide + _mirrored(wide)
    return rest


@cache
def _moves() -> dict[str, Floats]:
    upper = [canonical.UPPER_LIP_OUTER, canonical.UPPER_LIP_INNER]
    lower = [canonical.LOWER_LIP_OUTER, canonical.LOWER_LIP_INNER]
    middle, corner = np.sqrt(1 - _ACROSS**2), _ACROSS.clip(0) ** 2
    inwards = _ACROSS * (-1, 0, 0)
    nose = _NOSE, (0, 0, 0)

    def lips(reach: float, move: Floats, parting: Floats | float = 0, *more: _Pull) -> Floats:
        pulls = [(line, move + parting) for line in upper]
        return _spread(reach, nose, *more, *pulls, *((line, move - parting) for line in lower))

    lid, lower_lid = canonical.UPPER_LID["left"], canonical.LOWER_LID["left"]
    brow = canonical.BROW_TOP["left"] + canonical.BROW_BOTTOM["left"]
    nearness = np.tile(np.linspace(0, 1, len(brow) // 2), 2)[:, None]  # to the nose
    inner_up = _spread(18, (brow, nearness * (0, 6, 0)), (lid, (0, 0, 0)))
    left = {
        "mouthSmile": lips(28, _ACROSS.clip(0) * (6, 0, 0) + corner * (0, 7, -3)),
        "mouthFrown": lips(20, corner * (0, -5, 0)),
        "eyeBlink": _spread(9, (lid, _rest()[lower_lid] - _rest()[lid]), *_still_lower_lid()),
        "eyeWide": _spread(8, (lid, _arch(2)), *_still_lower_lid()),
        "browOuterUp": _spread(18, (brow, (1 - nearness) * (0, 6, 0)), (lid, (0, 0, 0))),
        "browDown": _spread(18, (brow, (-1, -3, 0)), (lid, (0, 0, 0))),
    }
    chin = _CHIN, (0, -23, -8)
    return {
        "jawOpen": lips(50, 2 * inwards - (1 + middle / 2) * (0, 8, 2), middle * (0, 13, 2), chin),
        "mouthPucker": lips(22, 8 * inwards + (0, 0, 6)),
        "mouthFunnel": lips(22, 5 * inwards + (0, 0, 5), middle * (0, 4, 0)),
        "browInnerUp": inner_up + _mirrored(inner_up),
        **{f"{name}Left": move for name, move in left.items()},
        **{f"{name}Right": _mirrored(move) for name, move in left.items()},
    }


def _arch(height: float) -> Floats:
    return np.sin(np.linspace(0, np.pi, len(canonical.UPPER_LID["left"])))[:, None] * (0, height, 0)


def _still_lower_lid() -> list[_Pull]:
    return [(canonical.LOWER_LID["left"], (0, 0, 0))]


def _mirrored(move: Floats) -> Floats:
    mirrored: Floats = move[_MIRROR] * (-1, 1, 1)
    return mirrored


def _spread(reach: float, *pulls: _Pull) -> Floats:
    """Move some landmarks, and let the skin within `reach` of them stretch like a membrane."""
    move: Floats = np.zeros_like(_POINTS)
    held = np.zeros(len(_POINTS), bool)
    for marks, offsets in pulls:
        move[marks], held[marks] = offsets, True
    distances = np.linalg.norm(_POINTS[:, None] - _POINTS[move.any(axis=1)], axis=2)
    free = ~held & (distances.min(axis=1) < reach)
    start, end = SKIN_TRIANGLES.ravel(), np.roll(SKIN_TRIANGLES, 1, axis=1).ravel()
    stiffness = np.zeros((len(_POINTS), len(_POINTS)))
    stiffness[start, end] = stiffness[end, start] = 1 / np.linalg.norm(
        _POINTS[start] - _POINTS[end], axis=1
    )
    laplacian = (np.diag(stiffness.sum(axis=1)) - stiffness)[free]
    move[free] = np.linalg.solve(laplacian[:, free], -laplacian @ move)
    return move
