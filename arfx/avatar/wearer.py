"""Which face is the wearer's, told from ids, sizes and places: arfx recognises no one.

In doubt the wearer counts as lost, since that is what hides the picture.
"""

import math
from typing import NamedTuple

import numpy as np

from arfx.scene import Face, Scene

_COMPARABLE = 0.5  # of the wearer's size: a smaller face is further back, or on a poster
_TAKES_OVER = 1.4  # a face this much larger than the wearer's is the real wearer
_GRACE = 1.0  # seconds for which someone who was beside the wearer may still be there, untracked
_REMEMBERED = 32  # bystanders


class _Sighting(NamedTuple):
    centre: tuple[float, float]
    size: float  # pixels to a metre at the face, whichever way it is turned
    at_edge: bool
    time: float

    @classmethod
    def of(cls, face: Face, scene: Scene) -> "_Sighting":
        x, y = face.landmarks[:, 0], face.landmarks[:, 1]
        at_edge = bool(x.min() < 0 or x.max() > scene.width)
        size = scene.camera.focal / float(np.abs(face.pose[2, 3]))
        return cls((float(x.mean()), float(y.mean())), size, at_edge, scene.time or 0.0)


class Wearer:
    def __init__(self) -> None:
        self.face: Face | None = None
        self.exposed = True  # a face that should be hidden may be in the picture, untracked
        self._time = 0.0
        self._id: int | None = None
        self._former: int | None = None
        self._sightings: dict[int, _Sighting] = {}

    def find(self, scene: Scene) -> Face | None:
        if scene.cut or scene.time is None or scene.time < self._time:
            self._id = self._former = None
            self._sightings = {}
        self._time = scene.time or 0.0
        present = {face.id: _Sighting.of(face, scene) for face in scene.faces}
        for key in present.keys() - self._sightings.keys():
            self._admit(key, present)
        self._sightings |= present
        self._choose(present)

        self.face = next((face for face in scene.faces if face.id == self._id), None)
        self.exposed = self.face is None or any(
            self._time - seen.time < _GRACE and self._comparable(seen)
            for key, seen in self._sightings.items()
            if key not in present
        )
        if len(self._sightings) > _REMEMBERED + len(present):
            gone = self._sightings.keys() - present.keys() - {self._id}
            del self._sightings[min(gone, key=lambda key: self._sightings[key].time)]
        return self.face

    def _admit(self, key: int, present: dict[int, _Sighting]) -> None:
        """A new id is whoever was lost nearest to it, if they are of a size."""
        new = present[key]
        lost = {
            old: math.dist(seen.centre, new.centre)
            for old, seen in self._sightings.items()
            if old not in present and seen.size * _COMPARABLE <= new.size
        }
        if lost:
            old = min(lost, key=lost.__getitem__)
            del self._sightings[old]
            if old == self._id:
                self._id = key

    def _choose(self, present: dict[int, _Sighting]) -> None:
        if not present:
            return
        largest = max(present, key=lambda key: present[key].size)
        wearer = None if self._id is None else self._sightings.get(self._id) or present[self._id]
        if wearer is None or present[largest].size > wearer.size * _TAKES_OVER:
            self._former, self._id = self._id, largest
        elif self._former is not None and self._former in present:
            # Someone leant in front of the wearer and has walked out of the picture.
            walked_out = wearer.at_edge and self._time - wearer.time > _GRACE
            if walked_out and self._comparable(present[self._former]):
                self._former, self._id = None, self._former

    def _comparable(self, seen: _Sighting) -> bool:
        return self._id is not None and seen.size >= self._sightings[self._id].size * _COMPARABLE
