"""Which face is the wearer's, told from ids, sizes and places: arfx recognises no one.

In doubt the wearer counts as lost, since that is what hides the picture.
"""

import math

from arfx.scene import Face, Scene

_COMPARABLE = 0.5  # of the wearer's size: a smaller face is further back, or on a poster
_TAKES_OVER = 1.4  # a face this much larger than the wearer's is the real wearer
_GRACE = 1.0  # seconds for which someone who was beside the wearer may still be there, untracked
_SETTLING = 20.0  # seconds for a new distance from the camera to become the usual one
_REMEMBERED = 32  # bystanders


class _Person:
    """Someone as last seen, under whichever id."""

    def __init__(self, face: Face, scene: Scene) -> None:
        self.bystander = False  # seen together with the wearer
        self.time, self.usual_size = scene.time or 0.0, _size(face, scene)
        self.see(face, scene)

    def see(self, face: Face, scene: Scene) -> None:
        x, y = face.landmarks[:, 0], face.landmarks[:, 1]
        self.centre = float(x.mean()), float(y.mean())
        self.at_edge = bool(x.min() < 0 or x.max() > scene.width)
        self.size, time = _size(face, scene), scene.time or 0.0
        self.usual_size += (self.size - self.usual_size) * min(time - self.time, 1) / _SETTLING
        self.time = time

    def could_be(self, other: "_Person") -> bool:
        """By size. People lean in to the camera, are lost there, and sit back."""
        return self.size >= min(other.size, other.usual_size) * _COMPARABLE

    def looms_over(self, other: "_Person") -> bool:
        """A wearer who steps back does not hand over to the poster behind them."""
        return self.size > max(other.size, other.usual_size) * _TAKES_OVER


def _size(face: Face, scene: Scene) -> float:
    """Pixels to a metre at the face, whichever way it is turned."""
    return scene.camera.focal / abs(float(face.pose[2, 3]))


class Wearer:
    def __init__(self) -> None:
        self.face: Face | None = None
        self.exposed = True  # a face that should be hidden may be in the picture, untracked
        self._time = 0.0
        self._people: dict[int, _Person] = {}
        self._wearer: _Person | None = None
        self._former: _Person | None = None  # whom the wearer came in front of

    def find(self, scene: Scene) -> Face | None:
        if scene.cut or scene.time is None or scene.time < self._time:
            self._people, self._wearer, self._former = {}, None, None
        self._time = scene.time or 0.0
        present = {self._identify(face, scene): face for face in scene.faces}
        if present:
            self._choose(list(present))
        wearer = self._wearer
        self.face = present.get(wearer) if wearer else None
        if wearer is None or self.face is None:
            self.exposed = True
        else:
            for person in present:
                person.bystander = person is not wearer
            self.exposed = any(
                (person is self._former or self._time - person.time < _GRACE)
                and person.could_be(wearer)
                for person in self._people.values()
                if person not in present
            )
        if len(self._people) > _REMEMBERED + len(present):
            others = (key for key, p in self._people.items() if p not in (wearer, self._former))
            del self._people[min(others, key=lambda key: self._people[key].time)]
        return self.face

    def _identify(self, face: Face, scene: Scene) -> _Person:
        """A new id is whoever was lost nearest to it, if they are of a size."""
        if face.id not in self._people:
            new, tracked = _Person(face, scene), {other.id for other in scene.faces}
            lost = {
                key: math.dist(person.centre, new.centre)
                for key, person in self._people.items()
                if key not in tracked and new.could_be(person)
            }
            self._people[face.id] = (
                self._people.pop(min(lost, key=lost.__getitem__)) if lost else new
            )
        self._people[face.id].see(face, scene)
        return self._people[face.id]

    def _choose(self, present: list[_Person]) -> None:
        wearer, former = self._wearer, self._former
        nearest = max(present, key=lambda person: person.size)
        if wearer is None or nearest.looms_over(wearer):
            self._wearer, self._former = nearest, wearer if wearer in present else None
        elif wearer in present:
            return
        elif back := [p for p in present if not p.bystander and p.could_be(wearer)]:
            # They were found again far off, and have come up to the camera.
            self._wearer = back[0]
            self._people = {key: p for key, p in self._people.items() if p is not wearer}
        elif former and former in present and former.could_be(wearer):
            # Someone leant in front of the wearer; they may have walked out of the picture.
            walked_out = wearer.at_edge and self._time - wearer.time > _GRACE
            if walked_out:
                self._wearer, self._former = former, None
