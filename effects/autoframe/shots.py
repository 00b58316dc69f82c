"""The camera operator: holds still while the framing is good, and eases to a new one when not.

A shot is (x, y, size): its centre and its side, as shares of the whole picture's width and height.
"""

import math

import numpy as np

from arfx.geometry import Floats
from arfx.plugin import Scene

WIDE = np.array([0.5, 0.5, 1.0])
_PATIENCE = 0.5  # seconds that a framing may be off before it is put right
_WAIT = 2.0  # seconds that someone may be out of sight before the shot gives them up
_SLACK = np.array([0.1, 0.1, 0.18])  # how far off is still good, as shares of the shot's size
_FOREHEAD, _CHIN = 10, 152


class Operator:
    def __init__(self) -> None:
        self._time: float | None = None
        self._heads: dict[int, tuple[Floats, float]] = {}  # each one's box, and when it was seen
        self._shot = self._goal = WIDE
        self._velocity = np.zeros(3)
        self._off_for = self._moving_for = 0.0

    def shot(self, scene: Scene, zoom: float, size: float, pace: float) -> Floats:
        now, before, self._time = scene.time or 0.0, self._time, scene.time
        fresh = before is None or scene.time is None or scene.cut or not 0 <= now - before < _WAIT
        self._heads = {k: v for k, v in self._heads.items() if not fresh and now - v[1] < _WAIT}
        for face in scene.faces:
            self._heads[face.id] = _head(face.landmarks, scene), now
        heads = np.array([box for box, _ in self._heads.values()])
        ideal = _framing(heads, zoom, size) if len(heads) else WIDE
        if fresh or before is None:
            self._shot, self._goal, self._velocity = ideal, ideal, np.zeros(3)
            self._off_for = self._moving_for = 0.0
            return ideal

        step = now - before
        off = (np.abs(ideal - self._goal) > _SLACK * self._goal[2]).any()
        # With nobody there, the slack would leave it zoomed in a little.
        off |= not len(heads)
        self._off_for = self._off_for + step if off else 0.0
        # A head about to leave the shot cannot wait.
        urgent = (
            len(heads) and (np.abs(heads.clip(0, 1) - self._shot[:2]) > self._shot[2] / 2).any()
        )
        if off and (urgent or self._off_for > _PATIENCE):
            self._moving_for = pace / 2
        if self._moving_for > 0:
            self._goal, self._moving_for = ideal, self._moving_for - step

        # A critically damped spring, solved exactly so that any frame rate gives the same move.
        rate = (8 if urgent else 4.5) / pace
        gap = self._shot - self._goal
        drift, decay = self._velocity + rate * gap, math.exp(-rate * step)
        self._shot = self._goal + (gap + drift * step) * decay
        self._velocity = (self._velocity - rate * drift * step) * decay
        if np.abs(gap).max() < 2e-4:
            self._shot = self._goal
        return _inside(self._shot)


def _head(landmarks: Floats, scene: Scene) -> Floats:
    """The corners of a box around the face. Its height ignores turns and tilts."""
    middle = (landmarks[_FOREHEAD, :2] + landmarks[_CHIN, :2]) / 2
    reach = math.dist(landmarks[_FOREHEAD], landmarks[_CHIN]) * np.array([0.42, 0.5])
    return np.asarray(np.array([middle - reach, middle + reach]) / (scene.width, scene.height))


def _framing(heads: Floats, zoom: float, size: float) -> Floats:
    """Everyone with their hair and shoulders, and the eyes above the middle."""
    low, high = heads[:, 0].min(axis=0), heads[:, 1].max(axis=0)
    width, height = (heads[:, 1] - heads[:, 0]).max(axis=0)
    spread = high - low - (width, height)
    side = max(height / size + spread[1], 2.2 * width + 1.1 * spread[0], 1 / zoom)
    x, y = (low + high) / 2
    return _inside(np.array([x, y + 0.05 * side, side]))


def _inside(shot: Floats) -> Floats:
    side = min(shot[2], 1)
    return np.append(shot[:2].clip(side / 2, 1 - side / 2), side)
