"""Detect, then follow: keeps things that a landmark network measures, and gives them ids."""

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from typing import Generic, Protocol, TypeVar

from arfx.geometry import Floats
from arfx.media.frame import Frame
from arfx.tracking.region import Region

# Regions are half as wide again as what they hold, so nearer than this they hold the same thing.
_SAME_PLACE = 0.2
_APART = 0.7
_PLACE_SECONDS = 2.0  # for this long, where something was lost says where it will return
_MEMORY_SECONDS = 30.0
_MOST_REMEMBERED = 32


class Sighting(Protocol):
    @property
    def region(self) -> Region:
        """Where to look on the next frame."""

    @property
    def confidence(self) -> float: ...


S = TypeVar("S", bound=Sighting)


@dataclass(eq=False)
class Track(Generic[S]):
    id: int
    sighting: S
    look: Floats | None  # its usual appearance
    unseen: float = 0.0  # seconds
    behind: int | None = None  # the id of the one that it was lost behind


class Follower(Generic[S]):
    """Each frame, call `follow`, then `admit` if a detector ran, then read `tracks`."""

    def __init__(
        self,
        measure: Callable[[Frame, Region], S | None],
        limit: int,
        look: Callable[[S], Floats] | None = None,
    ) -> None:
        """`look` describes appearance as a vector. Things over a distance of 1 apart are unlike."""
        self.tracks: list[Track[S]] = []
        self.lost: list[Track[S]] = []
        self._measure, self._limit, self._look, self._ids = measure, limit, look, count()

    @property
    def full(self) -> bool:
        return len(self.tracks) >= self._limit

    def reset(self) -> None:
        self.forget()
        self._ids = count()

    def forget(self) -> None:
        """Drop everything, and give none of its ids again."""
        self.tracks, self.lost = [], []

    @contextmanager
    def new_shot(self, before: list[Track[S]]) -> Iterator[None]:
        """Drop the tracks of the last shot. Nothing admitted inside this block continues them.

        They are remembered, since a blank or covered picture looks like a cut as well.
        """
        self.tracks, self.lost = [], [track for track in self.lost if track not in before]
        yield
        for track in before:
            track.unseen = _PLACE_SECONDS if self.tracks else 0.0
        self.lost += before

    def follow(
        self,
        frame: Frame,
        elapsed: float,
        again: Callable[[Frame, Track[S]], S | None] | None = None,
    ) -> None:
        """Measure everything where it was `elapsed` seconds ago, by `again` if that is given."""
        seen, before = [], self.tracks
        for track in before:
            sighting = again(frame, track) if again else self._measure(frame, track.sighting.region)
            if sighting:
                seen.append((track, sighting))
        # When two cross, both regions settle on the one in front. The better match keeps it.
        if len(seen) > 1:
            seen.sort(key=lambda pair: self._mismatch(*pair))
        self.tracks = []
        for track, sighting in seen:
            if not self.holds(sighting.region):
                track.sighting = sighting
                self.tracks.append(track)
        self.tracks.sort(key=lambda track: track.id)
        self._learn_looks(elapsed)

        for track in before:
            if track not in self.tracks:
                track.behind = next(iter(self._near(track.sighting.region, _APART)), None)
                self.lost.append(track)
        for track in self.lost:
            track.unseen += elapsed
        recent = self.lost[-_MOST_REMEMBERED:]
        self.lost = [track for track in recent if track.unseen < _MEMORY_SECONDS]

    def admit(self, frame: Frame, regions: Iterable[Region]) -> None:
        """Start following what these regions hold, in this order, while there is room."""
        for region in regions:
            if self.full:
                return
            if not self.holds(region) and (sighting := self._measure(frame, region)):
                self.add(sighting)

    def add(self, sighting: S) -> None:
        """Follow this, under the id of the lost thing that it matches or a new one."""
        if self.holds(sighting.region):
            return
        track = min(self.lost, key=lambda lost: self._mismatch(lost, sighting), default=None)
        if track and self._mismatch(track, sighting) < 1:
            self.lost.remove(track)
            track.sighting, track.unseen, track.behind = sighting, 0.0, None
        else:
            track = Track(next(self._ids), sighting, self._look(sighting) if self._look else None)
        self.tracks = sorted([*self.tracks, track], key=lambda track: track.id)

    def drop(self, track: Track[S]) -> None:
        self.tracks.remove(track)
        self.lost.append(track)

    def holds(self, region: Region) -> bool:
        return bool(self._near(region, _SAME_PLACE))

    def _near(self, region: Region, distance: float) -> list[int]:
        return [t.id for t in self.tracks if region.distance(t.sighting.region) < distance]

    def _mismatch(self, track: Track[S], sighting: S) -> float:
        """Under 1 for what is probably the same thing."""
        last, region = track.sighting.region, sighting.region
        moved = last.distance(region) + abs(math.log(last.size / region.size))
        place = moved / 1.5 if track.unseen < _PLACE_SECONDS else math.inf
        if self._look is None or track.look is None:
            return place
        difference = self._look(sighting) - track.look
        # As it comes out from behind another, much of its picture is still that other. By the
        # time the search finds it, it may have moved on.
        reach = _APART * (3 if track.unseen < _PLACE_SECONDS else 1.5)
        emerging = track.behind in self._near(region, reach)
        return math.sqrt(difference @ difference) * (0.3 if emerging else 1) + 0.4 * min(place, 1)

    def _learn_looks(self, elapsed: float) -> None:
        """Slowly, and only while apart, so that one passing in front is not learnt."""
        for track in self.tracks:
            apart = len(self._near(track.sighting.region, _APART)) == 1
            if self._look and track.look is not None and apart:
                change = self._look(track.sighting) - track.look
                track.look = track.look + change * min(elapsed, 1)
