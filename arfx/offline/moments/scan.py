"""The quick pass: cuts on every frame, and a score twice a second."""

import math
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import cv2
import numpy as np

from arfx.media.frame import Frame
from arfx.media.source import INSTANT, Source
from arfx.media.standard import StandardView
from arfx.offline.moments.likeness import Likeness
from arfx.offline.moments.score import judge
from arfx.offline.progress import counted
from arfx.offline.threads import ahead
from arfx.scene import Scene
from arfx.signals.reader import SignalReader
from arfx.tracking.changes import Changes
from arfx.tracking.faces import FaceTracker
from arfx.tracking.surroundings import Surroundings

INTERVAL = 0.5  # seconds between scores; a smile lasts longer
_AROUND_JUMP = 0.25  # seconds


class Peak(NamedTuple):
    time: float
    score: float
    has_hands: bool
    likeness: Likeness


@dataclass
class Scan:
    """It keeps no pictures: 12 bytes a frame, and a thumbnail for each peak."""

    times: "array[float]" = field(default_factory=lambda: array("d"))
    scores: "array[float]" = field(default_factory=lambda: array("d"))
    peaks: list[Peak] = field(default_factory=list)
    cuts: list[float] = field(default_factory=list)  # where each shot begins, then the last ends

    def near(self, time: float, reach: float) -> Iterator[tuple[float, float]]:
        """The times and scores within `reach` seconds."""
        part = slice(bisect_left(self.times, time - reach), bisect_right(self.times, time + reach))
        return zip(self.times[part], self.scores[part], strict=True)


class _Sample(NamedTuple):
    frame: Frame
    new_shot: bool  # since the sample before


def scan(source: Source, least: float, *, progress: bool = False) -> Scan:
    """A peak is a score of `least` or more that its neighbours in the shot don't pass."""
    found, last_score, rising = Scan(), 0.0, False
    samples = ahead(_watch(source, found.cuts, progress))
    with closing(_Glancer()) as glancer, closing(samples):
        for frame, new_shot in samples:
            if new_shot:
                last_score, rising = 0.0, False
            time, scene = frame.time or 0.0, glancer.glance(frame)
            parts = judge(frame, scene)
            was_rising, rising = rising, parts.score > last_score and parts.score >= least
            if rising:
                if was_rising:
                    found.peaks.pop()
                likeness = Likeness.of(frame, scene, parts)
                found.peaks.append(Peak(time, parts.score, bool(scene.hands), likeness))
            last_score = parts.score
            found.times.append(time)
            found.scores.append(last_score)
    return found


def _watch(source: Source, cuts: list[float], progress: bool) -> Generator[_Sample, None, None]:
    """Yield the frames to score, and fill in `cuts`."""
    view, changes, rate = StandardView(source), Changes(), float(source.rate)
    times, differences, due, new_shot = array("d"), array("f"), -math.inf, False
    estimate = round(source.duration * rate) if source.duration else None
    with closing(source.frames()) as frames:
        for frame in counted(frames, "Scanning", estimate, shown=progress):
            time, before = frame.time or 0.0, changes.thumbnail
            if changes.update(frame) or not times:
                cuts.append(time)
                new_shot = True
            differences.append(cv2.norm(changes.thumbnail, before, cv2.NORM_L1) / before.size)
            times.append(time)
            if time >= due - INSTANT:
                yield _Sample(view.show(frame), new_shot)
                due, new_shot = time + INTERVAL, False
    jumps = (times[number] for number in _jumps(differences, rate))
    cuts[:] = sorted({*cuts, *jumps, times[-1] + 1 / rate})


class _Glancer:
    """Between frames this far apart, faces are better found afresh than followed."""

    def __init__(self) -> None:
        self._faces, self._signals, self._hands = FaceTracker(), SignalReader(), Surroundings()
        self._skips_hands = False

    def glance(self, frame: Frame) -> Scene:
        """Hands cost as much as faces, so they are sought every other time until one is seen."""
        self._faces.reset()
        # With no time it is a still, whose gestures need no holding.
        scene = self._signals.read(replace(self._faces.track(frame), time=None))
        if self._skips_hands or not scene.faces:
            self._skips_hands = False
            return scene
        scene = self._hands.read(frame, scene, {"hands"})
        self._skips_hands = not scene.hands
        return scene

    def close(self) -> None:
        self._faces.close()


def _jumps(differences: "array[float]", rate: float) -> Iterator[int]:
    """Cuts between shots that look alike: a lone frame that changes far more than those near it."""
    values, reach = np.asarray(differences), math.ceil(_AROUND_JUMP * rate)
    for number in np.flatnonzero(values > 1.5).tolist():
        before, after = values[max(number - reach, 1) : number], values[number + 1 :][:reach]
        if values[number] > 1.5 + 3 * max(before.max(initial=0), after.max(initial=0)):
            yield number
