"""The first pass: every face on every frame, each also followed back from where it was found."""

from array import array
from bisect import bisect_left
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import islice
from typing import NamedTuple

from arfx.geometry import Floats
from arfx.media.frame import Frame
from arfx.media.source import Source
from arfx.media.standard import StandardView
from arfx.offline.spool import Spool
from arfx.tracking.faces import FaceTracker
from arfx.tracking.sighting import FaceSighting

_FURTHEST_BACK = 10.0  # seconds
# Recent frames are kept for walking back; earlier ones are decoded again, as many at a time.
_KEPT_FRAMES, _KEPT_BYTES = 32, 128_000_000
_SAME_PLACE = 0.35  # in region sizes


class Seen(NamedTuple):
    sighting: FaceSighting
    steady: Floats | None  # None where it was found by walking back
    age: int = 0  # frames that `steady` has behind it


class Surveyed(NamedTuple):
    time: float | None
    cut: bool
    faces: dict[int, Seen]


class Survey:
    def __init__(
        self, source: Source, tracker: FaceTracker, max_faces: int, spool: Spool[Surveyed]
    ) -> None:
        self.scales: dict[int, float] = {}  # each face's last, and best, estimate of its size
        self._source, self._tracker, self._max_faces = source, tracker, max_faces
        self._spool = spool
        self._times = array("d")
        self._shot_began = 0
        size = sum(plane.nbytes for plane in source.first.planes)
        self._kept = max(min(_KEPT_FRAMES, _KEPT_BYTES // size), 2)
        self._recent: deque[Frame] = deque(maxlen=self._kept)

    def run(self, frames: Iterable[Frame]) -> None:
        ages: dict[int, int] = {}
        for frame in frames:
            scene = self._tracker.track(frame)
            sightings = self._tracker.sightings
            ages = {face.id: ages.get(face.id, 0) + 1 for face in scene.faces}
            self.scales |= {face.id: face.scale for face in scene.faces}
            if scene.cut:
                self._shot_began = len(self._spool)
            if found := {id_: sightings[id_] for id_, age in ages.items() if age == 1}:
                self._walk_back(found)
            faces = {f.id: Seen(sightings[f.id], f.landmarks, ages[f.id]) for f in scene.faces}
            self._spool.append(Surveyed(frame.time, scene.cut, faces))
            self._times.append(frame.time or 0)
            self._recent.append(frame)
        self._recent.clear()

    def _walk_back(self, following: dict[int, FaceSighting]) -> None:
        for index, frame in self._earlier():
            record = self._spool[index]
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
            self._spool[index] = record

    def _earlier(self) -> Iterator[tuple[int, Frame]]:
        """The frames before the newest, backwards to the start of the shot."""
        times, index, frames = self._times, len(self._times), list(self._recent)
        if not times:
            return
        first = max(self._shot_began, bisect_left(times, times[-1] - _FURTHEST_BACK))
        while index > first:
            if not frames:
                begin = bisect_left(times, times[max(index - self._kept, first)])
                with closing(self._source.frames(times[begin])) as again:
                    frames = list(
                        map(StandardView(self._source).show, islice(again, index - begin))
                    )
                if [frame.time for frame in frames] != times[begin:index].tolist():
                    return  # the file does not seek exactly
            index -= 1
            yield index, frames.pop()


def _is_new(sighting: FaceSighting, later: FaceSighting, record: Surveyed) -> bool:
    """Not a face that this frame has already, and no leap to another."""
    others = (seen.sighting.region for seen in record.faces.values())
    apart = all(sighting.region.distance(other) > _SAME_PLACE for other in others)
    return apart and sighting.region.distance(later.region) < _SAME_PLACE
