"""Detect, then follow: keeps things that a landmark network measures, and gives them ids."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import count
from typing import Generic, Protocol, TypeVar

from arfx.media.frame import Frame
from arfx.tracking.region import Region

# Regions are half as wide again as what they hold, so nearer than this they hold the same thing.
_SAME_PLACE = 0.2
_MEMORY_SECONDS = 2.0


class Sighting(Protocol):
    @property
    def region(self) -> Region:
        """Where to look on the next frame."""

    @property
    def confidence(self) -> float: ...


S = TypeVar("S", bound=Sighting)


@dataclass
class Track(Generic[S]):
    id: int
    sighting: S
    unseen: float = 0.0  # seconds


class Follower(Generic[S]):
    """Each frame, call `follow`, then `admit` if a detector ran, then read `tracks`."""

    def __init__(self, measure: Callable[[Frame, Region], S | None], limit: int) -> None:
        self.tracks: list[Track[S]] = []
        self.lost: list[Track[S]] = []
        self._measure, self._limit, self._ids = measure, limit, count()

    @property
    def full(self) -> bool:
        return len(self.tracks) >= self._limit

    def reset(self) -> None:
        self.tracks, self.lost, self._ids = [], [], count()

    def follow(self, frame: Frame, elapsed: float) -> None:
        """Measure everything again where it last was, `elapsed` seconds ago."""
        before, self.tracks = self.tracks, []
        for track in before:
            sighting = self._measure(frame, track.sighting.region)
            if sighting and not self.holds(sighting.region):
                track.sighting = sighting
                self.tracks.append(track)
            else:
                self.lost.append(track)
        for track in self.lost:
            track.unseen += elapsed
        self.lost = [track for track in self.lost if track.unseen < _MEMORY_SECONDS]

    def admit(self, frame: Frame, regions: Iterable[Region]) -> None:
        """Start following what these regions hold, in this order, while there is room."""
        for region in regions:
            if self.full:
                return
            sighting = None if self.holds(region) else self._measure(frame, region)
            if sighting and not self.holds(sighting.region):
                self.tracks.append(Track(self._identify(sighting), sighting))
        self.tracks.sort(key=lambda track: track.id)

    def holds(self, region: Region) -> bool:
        return any(region.distance(track.sighting.region) < _SAME_PLACE for track in self.tracks)

    def _identify(self, sighting: S) -> int:
        def distance(track: Track[S]) -> float:
            last = track.sighting.region
            return last.distance(sighting.region) + abs(math.log(last.size / sighting.region.size))

        nearest = min(self.lost, key=distance, default=None)
        if nearest is None or distance(nearest) > 1.5:
            return next(self._ids)
        self.lost = [track for track in self.lost if track is not nearest]
        return nearest.id
