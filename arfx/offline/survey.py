"""The first pass: every face on every frame, each also followed back from where it was found."""

import math
from array import array
from bisect import bisect_left
from collections import deque
from collections.abc import Generator, Iterator
from contextlib import closing
from itertools import islice
from typing import NamedTuple

from arfx.errors import ArfxError
from arfx.geometry import Floats
from arfx.media.source import Source
from arfx.media.standard import is_srgb
from arfx.media.tuning import release_memory
from arfx.offline.decoding import Decoded, decode
from arfx.offline.spool import Spool
from arfx.tracking.faces import FaceTracker
from arfx.tracking.sighting import FaceSighting

_FURTHEST_BACK = 10.0  # seconds
_SAME_PLACE = 0.35  # in region sizes
# Where this many seconds of frames fit in memory, a stretch with no face is decoded only once.
_WINDOW, _WINDOW_BYTES = 3.0, 300_000_000
_FEW_FRAMES_BYTES = 100_000_000  # kept where they don't


class Seen(NamedTuple):
    sighting: FaceSighting
    steady: Floats | None  # None where it was found by walking back
    age: int = 0  # frames that `steady` has behind it


class Surveyed(NamedTuple):
    time: float | None
    cut: bool
    faces: dict[int, Seen]


class Survey:
    """Frames are numbered as they are added. A settled one will not change any more."""

    def __init__(
        self, source: Source, tracker: FaceTracker, max_faces: int, records: Spool[Surveyed]
    ) -> None:
        self.records = records
        self.scales: dict[int, float] = {}  # each face's last, and best, estimate of its size
        self._source, self._tracker, self._max_faces = source, tracker, max_faces
        self._times = array("d")
        self._ages: dict[int, int] = {}
        self._shot_began = self._settled = self._faceless = 0
        size = source.frame_bytes
        size *= 1 if source.pixel_aspect == 1 and is_srgb(source.icc_profile) else 3
        window = math.ceil(_WINDOW * source.rate)
        self._window = window if source.seeks and window * size < _WINDOW_BYTES else None
        self._kept = self._window or max(min(window, _FEW_FRAMES_BYTES // size), 2)
        self._recent: deque[Decoded] = deque(maxlen=self._kept + 1)

    def add(self, decoded: Decoded) -> range:
        """Track the next frame. Returns those that it settles."""
        scene = self._tracker.track(decoded.shown)
        sightings = self._tracker.sightings
        self.scales |= {face.id: face.scale for face in scene.faces}
        if scene.cut:
            self._shot_began, self._ages = len(self.records), {}
        self._ages = ages = {face.id: self._ages.get(face.id, 0) + 1 for face in scene.faces}
        if found := {id_: sightings[id_] for id_, age in ages.items() if age == 1}:
            self._walk_back(found)
        faces = {n: Seen(sightings[n], self._tracker.steadied(n), age) for n, age in ages.items()}
        self.records.append(Surveyed(scene.time, scene.cut, faces))
        self._times.append(scene.time or 0)
        self._recent.append(decoded)
        self._faceless = 0 if faces else self._faceless + 1
        if self._window is None or self._faceless < self._window:
            return range(0)
        return self._settle(len(self.records) - self._window)

    def finish(self) -> range:
        """Settle the rest."""
        rest = self._settle(len(self.records))
        if len(rest) > len(self._recent):
            self._recent.clear()
            release_memory()
        return rest

    def frames(self, numbers: range) -> Generator[Decoded, None, None]:
        """From memory if they are recent, else decoded again."""
        if (skipped := numbers.start - (len(self._times) - len(self._recent))) >= 0:
            yield from islice(self._recent, skipped, skipped + len(numbers))
            return
        time = self._times[numbers.start]
        with closing(decode(self._source, time, None)) as again:
            wanted = islice(again, numbers.start - bisect_left(self._times, time), None)
            for number in numbers:
                decoded = next(wanted, None)
                if decoded is None or decoded.stored.time != self._times[number]:
                    raise ArfxError(f"{self._source.path}: it changed while it was being read")
                yield decoded

    def _settle(self, until: int) -> range:
        numbers, self._settled = range(self._settled, until), until
        return numbers

    def _walk_back(self, following: dict[int, FaceSighting]) -> None:
        for number, (_, frame) in self._earlier():
            record = self.records[number]
            for id_, later in list(following.items()):
                has_room = id_ not in record.faces and len(record.faces) < self._max_faces
                sighting = self._tracker.follow(frame, later.landmarks) if has_room else None
                if sighting is None or not _is_new(sighting, later, record):
                    del following[id_]
                else:
                    following[id_] = sighting
                    record.faces[id_] = Seen(sighting, None)
            if not following:
                return
            self.records[number] = record

    def _earlier(self) -> Iterator[tuple[int, Decoded]]:
        """The frames before the newest, backwards, a memory's worth at a time."""
        furthest = bisect_left(self._times, self._times[-1] - _FURTHEST_BACK) if self._times else 0
        first = max(self._shot_began, self._settled, furthest)
        for stop in range(len(self._times), first, -self._kept):
            numbers = range(max(stop - self._kept, first), stop)
            yield from reversed(list(zip(numbers, self.frames(numbers), strict=True)))


def _is_new(sighting: FaceSighting, later: FaceSighting, record: Surveyed) -> bool:
    """Not a face that this frame has already, and no leap to another."""
    others = (seen.sighting.region for seen in record.faces.values())
    apart = all(sighting.region.distance(other) > _SAME_PLACE for other in others)
    return apart and sighting.region.distance(later.region) < _SAME_PLACE
