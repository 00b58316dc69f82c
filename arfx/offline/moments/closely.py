"""The close look: every frame of one clip, for its score and its best still."""

from collections.abc import Sequence
from contextlib import closing
from itertools import compress
from typing import NamedTuple

import numpy as np

from arfx import canonical
from arfx.media.source import Source
from arfx.offline.decoding import decode
from arfx.offline.moments.likeness import Likeness
from arfx.offline.moments.score import Parts, judge
from arfx.scene import Face
from arfx.tracking.tracker import Tracker

_HELD = 0.5  # seconds either side over which a score is averaged; speech bares the teeth briefly
_BLINK_MARGIN = 0.07  # seconds either side of a still in which no eye may be closing
_USUAL_LIDS = 0.5  # seconds either side that show how open a person's eyes are
_OPEN, _OF_USUAL = 0.6, 0.8
_LIDS = [
    [lids[side][len(lids[side]) // 2] for side in ("left", "right")]
    for lids in (canonical.UPPER_LID, canonical.LOWER_LID)
]


class Verdict(NamedTuple):
    start: float  # of the first frame
    score: float
    still_time: float
    parts: Parts  # of the still
    likeness: Likeness  # of the still


class Eyes(NamedTuple):
    open: float  # the less open one's signal
    gap: float  # between the lids, in pixels


def look_closely(source: Source, start: float, end: float, tracker: Tracker) -> Verdict | None:
    """None if no frame near its best has everyone's eyes open."""
    tracker.reset()
    stamps, parts, eyes, likenesses = [], [], [], []
    with closing(decode(source, start, end)) as frames:
        for _, frame in frames:
            scene = tracker.track(frame)
            stamps.append(frame.time or 0.0)
            parts.append(judge(frame, scene))
            eyes.append({face.id: _eyes(face) for face in scene.faces})
            likenesses.append(Likeness.of(frame, scene, parts[-1]) if parts[-1].score else None)
    times, scores = np.array(stamps), np.array([part.score for part in parts])
    nearby = abs(times - times[:, None]) <= _HELD
    held = nearby @ scores / nearby.sum(axis=1).max()
    for number in np.argsort(-scores - held, kind="stable").tolist():
        likeness = likenesses[number]
        if likeness and scores[number] > held.max() / 3 and is_awake(stamps, eyes, number):
            return Verdict(stamps[0], float(held.max()), stamps[number], parts[number], likeness)
    return None


def is_awake(times: Sequence[float], eyes: Sequence[dict[int, Eyes]], number: int) -> bool:
    """Wide eyes half shut still read as open, so the gap is compared with the person's own too."""
    apart = np.abs(np.subtract(times, times[number]))
    near, around = (list(compress(eyes, apart <= reach)) for reach in (_BLINK_MARGIN, _USUAL_LIDS))
    for person in {person for frame in near for person in frame}:
        usual = np.median([frame[person].gap for frame in around if person in frame])
        for seen in (frame.get(person) for frame in near):
            if seen is None or seen.open < _OPEN or seen.gap < _OF_USUAL * usual:
                return False
    return True


def _eyes(face: Face) -> Eyes:
    upper, lower = face.landmarks[_LIDS]
    gap = float(np.linalg.norm(upper - lower, axis=1).mean())
    return Eyes(min(face.signals.eye_open_left, face.signals.eye_open_right), gap)
