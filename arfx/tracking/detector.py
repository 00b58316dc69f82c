"""The single-shot detectors for faces and palms (Bazarevsky et al. 2019, BlazeFace)."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from arfx.geometry import Floats, Pixels
from arfx.media.frame import Frame
from arfx.models import store
from arfx.models.network import Network
from arfx.tracking.region import Region, crop

_SAME_OBJECT_IOU = 0.3


class Detection(NamedTuple):
    score: float
    box: Region  # at the angle of the view it was found in
    keypoints: Floats  # (N, 2) frame pixels


Steps = Iterator[list[Detection] | None]


class Detector:
    def __init__(
        self,
        model: store.Model,
        grids: Sequence[tuple[int, int]],
        value_range: tuple[float, float],
        joints: Sequence[list[int]] = (),
    ) -> None:
        """`grids` gives, for each output grid, its cells a side and its anchors a cell.

        `joints` are tensors of the pinned file that all of its work passes through, from its
        input to its outputs. It is sliced there, so that a search can be spread over frames.
        """
        first, *rest = [_slice(model, *ends) for ends in pairwise(joints)] or [store.load(model)]
        # The range 0 to 255 leaves values as they are.
        self._slices = [Network(first, value_range), *(Network(part, (0, 255)) for part in rest)]
        self.side = self._slices[0].width
        centres = [
            (np.indices((cells, cells))[::-1].reshape(2, -1).T.repeat(repeats, 0) + 0.5) / cells
            for cells, repeats in grids
        ]
        self._anchors = np.concatenate(centres) * self.side

    def find(self, frame: Frame, view: Region, min_score: float = 0.5) -> list[Detection]:
        """What is in a view of the frame, the surest first."""
        *_, found = self.steps(frame, view, min_score)
        return found or []

    def steps(self, frame: Frame, view: Region, min_score: float = 0.5) -> Steps:
        """`find`, a slice at a time: None after each but the last."""
        features = crop(frame, view, self.side, black=True)
        for network in self._slices[:-1]:
            (features,) = network(features)
            yield None
        scores, rows = suppress(*self._decode(features, min_score))
        yield [self.place(*found, view) for found in zip(scores, rows, strict=True)]

    def candidates(self, picture: Pixels, min_score: float) -> tuple[Floats, Floats]:
        """Scores, and for each a row of (x, y) pairs in crop pixels: centre, size, keypoints."""
        for network in self._slices[:-1]:
            (picture,) = network(picture)
        return self._decode(picture, min_score)

    def _decode(self, features: Pixels, min_score: float) -> tuple[Floats, Floats]:
        offsets, logits = self._slices[-1](features)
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
    return Detector(store.FACE_NEAR, [(16, 2), (8, 6)], (-1, 1), ([0], [12], [175, 174]))


def far_face_detector() -> Detector:
    return Detector(store.FACE_FAR, [(48, 1)], (-1, 1))


def palm_detector() -> Detector:
    return Detector(store.PALM, [(24, 2), (12, 6)], (0, 1), ([0], [130], [148], [170], [239, 236]))


def _slice(model: store.Model, inputs: list[int], outputs: list[int]) -> bytes:
    def make() -> bytes:
        from arfx.models.surgery import cut  # slow to import, and needed only once

        return cut(store.load(model), inputs, outputs)

    return store.derived(f"{model.sha256[:8]}-{inputs[0]}-{outputs[0]}.bin", make)
