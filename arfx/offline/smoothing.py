"""Steadying with hindsight. Every step treats past and future alike, so nothing lags."""

from collections import deque
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain, repeat
from typing import NamedTuple

import numpy as np

from arfx.geometry import Floats
from arfx.offline.spool import Spool
from arfx.offline.survey import Surveyed
from arfx.tracking.sighting import face_region
from arfx.tracking.stabilizer import Stabilizer

LONGEST_GAP = 0.5  # seconds
_FURTHEST_JUMP = 0.6  # across a gap, in region sizes
_SETTLED = 12  # frames that a stabiliser takes to reach its best
_SPREAD, _REACH = 1 / 15, 6  # of the final fit: a Gaussian's sigma in seconds, and frames each way
_JITTER = 0.0025  # of the region, 1% of the pupil distance; larger corrections are real movement


class Point(NamedTuple):
    landmarks: Floats
    confidence: float  # 0 in a filled gap


class Steadied(NamedTuple):
    time: float | None
    cut: bool
    faces: dict[int, Point]


def steady_both_ways(
    last_first: Iterable[Surveyed], max_faces: int, result: Spool[Steadied]
) -> None:
    """Average the live stabiliser with one run backwards, and fill gaps. `result` is last first."""
    stabilizers: dict[int, tuple[Stabilizer, int]] = {}
    last_seen: dict[int, int] = {}  # places in `result`
    for time, cut, seen in last_first:
        before, stabilizers, faces = stabilizers, {}, {}
        for id_, (sighting, forwards, forward_age) in seen.items():
            stabilizer, age = before.get(id_, (None, 0))
            if stabilizer is None:
                stabilizer = Stabilizer(sighting.landmarks, sighting.patch)
            else:
                stabilizer.update(sighting.landmarks, sighting.patch)
            stabilizers[id_] = stabilizer, age + 1
            landmarks = stabilizer.steady
            if forwards is not None:
                weights = min(forward_age, _SETTLED), min(age + 1, _SETTLED)
                landmarks = landmarks + (forwards - landmarks) * (weights[0] / sum(weights))
            faces[id_] = Point(landmarks, sighting.confidence)
        result.append(Steadied(time, cut, faces))
        for id_ in faces:
            if id_ not in before and id_ in last_seen:
                _fill_gap(result, id_, len(result) - 1, last_seen[id_], max_faces)
            last_seen[id_] = len(result) - 1
        if cut:
            stabilizers, last_seen = {}, {}


def _fill_gap(frames: Spool[Steadied], id_: int, lost: int, found: int, max_faces: int) -> None:
    before, after = frames[lost], frames[found]
    began, length = before.time or 0, (after.time or 0) - (before.time or 0)
    start, end = before.faces[id_].landmarks, after.faces[id_].landmarks
    if (
        not 0 < length <= LONGEST_GAP
        or face_region(start).distance(face_region(end)) > _FURTHEST_JUMP
    ):
        return
    for index in range(found + 1, lost):
        record = frames[index]
        if len(record.faces) < max_faces:
            share = ((record.time or 0) - began) / length
            record.faces[id_] = Point(start + (end - start) * share, 0.0)
            frames[index] = record


def without_jitter(frames: Iterable[Steadied]) -> Iterator[Steadied]:
    """Move each landmark towards a parabola through its neighbours in time, unless that is far."""
    window: deque[Steadied | None] = deque(repeat(None, 2 * _REACH), maxlen=2 * _REACH + 1)
    for frame in chain(frames, repeat(None, _REACH)):
        window.append(frame)
        if (middle := window[_REACH]) is not None:
            faces = {id_: _fitted(list(window), middle, id_) for id_ in sorted(middle.faces)}
            yield middle._replace(faces=faces)


def _fitted(window: list[Steadied | None], middle: Steadied, id_: int) -> Point:
    run = [middle]
    for step in (-1, 1):
        near = middle
        for far in window[_REACH + step :: step]:
            if far is None or id_ not in far.faces or (far if step > 0 else near).cut:
                break
            run.append(near := far)
    point = middle.faces[id_]
    offsets = tuple(round((frame.time or 0) - (middle.time or 0), 4) for frame in run)
    stack = np.array([frame.faces[id_].landmarks for frame in run]) - point.landmarks
    correction = np.einsum("t,tij->ij", _parabola_weights(offsets), stack)
    size = (correction[:, :2] ** 2).sum(1, keepdims=True)
    correction /= 1 + size / (_JITTER * face_region(point.landmarks).size) ** 2
    return point._replace(landmarks=point.landmarks + correction)


@lru_cache(maxsize=256)
def _parabola_weights(offsets: tuple[float, ...]) -> Floats:
    """What each sample adds to a weighted least-squares parabola's value at offset 0."""
    times = np.array(offsets) / _SPREAD
    roots = np.exp(-(times**2) / 4)
    weights: Floats = np.linalg.pinv(np.vander(times, 3) * roots[:, None])[2] * roots
    return weights.astype(np.float32)
