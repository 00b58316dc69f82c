"""From a scan to the moments: best first, none overlapping and no two alike."""

from bisect import bisect_right
from statistics import fmean
from typing import NamedTuple

from arfx.media.source import Source
from arfx.offline.moments.closely import Verdict, look_closely
from arfx.offline.moments.likeness import Likeness
from arfx.offline.moments.scan import INTERVAL, Peak, Scan, scan
from arfx.tracking.tracker import Tracker

GOOD = 0.25  # the least score of a moment
_LEAD_IN, _TAIL = 1.25, 1.0  # seconds before the rise and after it; the cause comes first
_FURTHEST = 1.5  # seconds from its peak that a rise is followed
_SHORTEST = 1.0  # seconds
_LOOKS_FOR_EACH = 4  # close looks for each moment wanted, at most
_MOST_FACES = 16  # whose eyes are checked


class Choice(NamedTuple):
    start: float
    end: float
    verdict: Verdict


def choose(source: Source, count: int, *, progress: bool = False) -> list[Choice]:
    # The scan may fall on a blink or just beside the peak, so it asks for less.
    scanned = scan(source, 0.8 * GOOD, progress=progress)
    chosen: list[Choice] = []
    looked: list[tuple[float, float]] = []
    alike: list[Likeness] = []  # of the peaks and stills that a chosen moment stands for
    with Tracker(_MOST_FACES) as tracker:
        for peak in sorted(scanned.peaks, key=lambda peak: -_promise(scanned, peak)):
            if len(chosen) == count or len(looked) == _LOOKS_FOR_EACH * count:
                break
            near = any(start - INTERVAL <= peak.time < end + INTERVAL for start, end in looked)
            if near or any(map(peak.likeness.resembles, alike)):
                continue
            start, end = _span(scanned, peak, chosen)
            if end - start < _SHORTEST:
                continue
            looked.append((start, end))
            tracker.needs = {"hands"} if peak.has_hands else ()
            verdict = look_closely(source, start, end, tracker)
            if not verdict or verdict.score < GOOD:
                continue
            alike += [peak.likeness, verdict.likeness]
            # Peaks that differ can still lead to the same picture.
            twins = [kept for kept in chosen if verdict.likeness.resembles(kept.verdict.likeness)]
            if all(verdict.score > twin.verdict.score for twin in twins):
                gone = {twin.start for twin in twins}
                chosen = [kept for kept in chosen if kept.start not in gone]
                chosen.append(Choice(verdict.start, end, verdict))
    return sorted(chosen, key=lambda choice: -choice.verdict.score)


def _span(scanned: Scan, peak: Peak, taken: list[Choice]) -> tuple[float, float]:
    """The rise around a peak with a little either side, short of cuts and of better moments."""
    edges = sorted([*scanned.cuts, *(time for kept in taken for time in (kept.start, kept.end))])
    following = bisect_right(edges, peak.time)
    earliest, latest = edges[following - 1], edges[following]
    rise = [
        time
        for time, score in scanned.near(peak.time, _FURTHEST)
        if score >= peak.score / 2 and earliest <= time < latest
    ]
    return max(rise[0] - _LEAD_IN, earliest), min(rise[-1] + _TAIL, latest)


def _promise(scanned: Scan, peak: Peak) -> float:
    """A smile that lasts comes before a brighter flash of teeth."""
    return peak.score + fmean(score for _, score in scanned.near(peak.time, _FURTHEST / 2))
