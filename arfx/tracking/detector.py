"""The single-shot detectors for faces and palms (Bazarevsky et al. 2019, BlazeFace)."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from arfx.geometry import Floats, Pixels
from arfx.models import store
from arfx.models.network import Network
from arfx.tracking.region import Region

_SAME_OBJECT_IOU = 0.3


class Detection(NamedTuple):
    score: float
    box: Region  # at the angle of the view it was found in
    keypoints: Floats  # (N, 2) frame pixels


class Detector:
    def __init__(
        self, model: store.Model, grids: Sequence[tuple[int, int]], value_range: tuple[float, float]
    ) -> None:
        """`grids` gives, for each output grid, its cells a side and its anchors a cell."""
        self._network = Network(store.load(model), value_range)
        self.side = self._network.width
        centres = [
            (np.indices((cells, cells))[::-1].reshape(2, -1).T.repeat(repeats, 0) + 0.5) / cells
            for cells, repeats in grids
        ]
        self._anchors = np.concatenate(centres) * self.side

    def detect(self, picture: Pixels, view: Region, min_score: float = 0.5) -> list[Detection]:
        """What is in `picture`, the crop of `view` at `self.side` pixels; the surest first."""
        scores, rows = suppress(*self.candidates(picture, min_score))
        return [self.place(*found, view) for found in zip(scores, rows, strict=True)]

    def candidates(self, picture: Pixels, min_score: float) -> tuple[Floats, Floats]:
        """Scores, and for each a row of (x, y) pairs in crop pixels: centre, size, keypoints."""
        offsets, logits = self._network(picture)
        chosen = np.flatnonzero(logits > math.log(min_score / (1 - min_score)))
        rows = offsets.reshape(len(offsets), -1, 2)[chosen]
        rows[:, 0] += self._anchors[chosen]
        rows[:, 2:] += self._anchors[chosen, None]
        sized = (rows[:, 1] > 1).all(1)
        return 1 / (1 + np.exp(-logits[chosen, 0][sized])), rows[sized]

    def place(self, score: float, row: Floats, view: Region) -> Detection:
        points = view.place(row, self.side)
        x, y = points[0].tolist()
        size = float(row[1].max()) * view.size / self.side
        return Detection(float(score), Region(x, y, size, view.angle), points[2:])


def suppress(scores: Floats, rows: Floats) -> tuple[list[float], list[Floats]]:
    """Merge each cluster of overlapping candidates into its score-weighted mean."""
    best_scores, means = [], []
    while len(scores):
        best = scores.argmax()
        low, high = rows[:, 0] - rows[:, 1] / 2, rows[:, 0] + rows[:, 1] / 2
        shared = (np.minimum(high, high[best]) - np.maximum(low, low[best])).clip(0).prod(1)
        areas = rows[:, 1].prod(1)
        same = shared > _SAME_OBJECT_IOU * (areas + areas[best] - shared)
        best_scores.append(float(scores[best]))
        means.append(np.tensordot(scores[same] / scores[same].sum(), rows[same], 1))
        scores, rows = scores[~same], rows[~same]
    return best_scores, means


def near_face_detector() -> Detector:
    return Detector(store.FACE_NEAR, [(16, 2), (8, 6)], (-1, 1))


def far_face_detector() -> Detector:
    return Detector(store.FACE_FAR, [(48, 1)], (-1, 1))
