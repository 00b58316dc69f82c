"""Everything in a scene besides the faces' shapes: hands, people, occlusion and light."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import cycle

from arfx.geometry import Floats
from arfx.media.frame import Frame
from arfx.scene import Face, Scene
from arfx.tracking.hands import HandTracker
from arfx.tracking.light import LightMeter
from arfx.tracking.occlusion import Occlusion
from arfx.tracking.person import PersonFinder
from arfx.tracking.region import Region

_NEED_HANDS = {"hands", "occlusion"}
_USUAL_STEP = 1 / 30
_LONGEST_STEP = 1.0  # after a longer gap, nothing remembered is of use
_DOUBT_SECONDS = 0.2  # between searches for a better fit of a hand on a face
# Views for finding a hand on a face, as a width in face heights and an angle. The detector often
# misses such a hand in one view and finds it in the next, so searches take turns.
_HAND_VIEWS = ((3.4, 0.0), (2.4, 0.6), (4.4, -0.6))


@dataclass
class _Watched:
    """What is kept about one face."""

    occlusion: Occlusion | None = None
    meter: LightMeter = field(default_factory=LightMeter)
    views: Iterator[tuple[float, float]] = field(default_factory=lambda: cycle(_HAND_VIEWS))
    suspected: bool = False  # it waits for a slow search for hands
    unseen: float = 0.0


class Surroundings:
    def __init__(self) -> None:
        self._person = PersonFinder()
        self._faces: dict[int, _Watched] = {}
        self._just_lost: list[Occlusion] = []
        self._last: Scene | None = None
        self._needs: frozenset[str] = frozenset()
        self._since_search = 0.0
        self._patrols = 0

    @cached_property
    def _hands(self) -> HandTracker:
        return HandTracker()

    def reset(self) -> None:
        self._last = None

    def begin(self, frame: Frame, needs: Collection[str]) -> None:
        """Start the work that does not depend on the faces, to run while they are tracked."""
        if "person" in needs:
            self._person.begin(frame)

    def read(self, frame: Frame, scene: Scene, needs: Collection[str]) -> Scene:
        """The scene with what `needs` names: "hands", "person", "occlusion" and "light"."""
        step = self._step(scene)
        elapsed = _USUAL_STEP if step is None else step
        # Each part starts afresh unless it ran on the frame that this one continues.
        running = frozenset() if step is None else self._needs
        self._needs = frozenset(needs)
        if self._needs & _NEED_HANDS:
            if not running & _NEED_HANDS:
                self._hands.reset()
            self._hands.follow(frame, elapsed)

        self._remember(scene, elapsed, running)
        self._search(frame, scene, step)
        if "hands" in needs:
            hands, events = self._hands.report(scene.faces, None if scene.time is None else elapsed)
            scene = replace(scene, hands=hands, events=scene.events + events)
        elif "occlusion" in needs and self._hands.recent:
            self._hands.keep_near([Region.around(face.landmarks) for face in scene.faces])

        if "person" in needs:
            if "person" not in running:
                self._person.reset()
            scene = replace(scene, person=self._person.find(frame, scene.faces, elapsed))
        faces = (self._fill(frame, face, elapsed) for face in scene.faces)
        return replace(scene, faces=tuple(faces))

    def _step(self, scene: Scene) -> float | None:
        """Seconds since the last frame, or None if this one does not continue it."""
        last, self._last = self._last, scene
        if last is None or last.time is None or scene.time is None or scene.cut:
            return None
        step = scene.time - last.time
        if last.camera != scene.camera or abs(step) > _LONGEST_STEP:
            return None
        return step if step > 0 else _USUAL_STEP

    def _remember(self, scene: Scene, elapsed: float, running: frozenset[str]) -> None:
        self._just_lost = [
            watched.occlusion for watched in self._faces.values() if scene.cut and watched.occlusion
        ]
        for watched in self._faces.values():
            watched.unseen += elapsed
            if "occlusion" not in running:
                watched.occlusion = None
        self._faces = {
            key: watched
            for key, watched in self._faces.items()
            if watched.unseen < 2 * _LONGEST_STEP and running
        }
        for face in scene.faces:
            if face.id not in self._faces:
                self._faces[face.id] = _Watched()
            self._faces[face.id].unseen = 0.0

    def _search(self, frame: Frame, scene: Scene, step: float | None) -> None:
        """Run the palm detector at once if there is good cause, and otherwise bit by bit."""
        self._since_search += step or 0.0
        views = []
        if "occlusion" in self._needs:
            views = self._suspect(frame, scene, step)
            if not views and self._since_search >= _DOUBT_SECONDS and self._hands.in_doubt:
                views = [self._next_view(face) for face in scene.faces[:1]]
        if "hands" in self._needs and step is None:
            for view in _patrol_views(frame, scene):
                self._hands.search(frame, view)
        elif self._needs & _NEED_HANDS and not views:
            self._hands.patrol(frame, lambda: self._next_patrol(frame, scene))
        for view in views:
            self._hands.search(frame, view, on_face=True)
            self._since_search = 0.0

    def _suspect(self, frame: Frame, scene: Scene, step: float | None) -> list[Region]:
        """Where the cheap test gives cause to look for a hand at once."""
        views = []
        for face in scene.faces:
            watched = self._faces[face.id]
            # A still gives no second chance, nor does a hand that rests there from the start.
            thorough = step is None and not scene.cut
            looks = len(_HAND_VIEWS) if thorough else 1
            watched.occlusion = watched.occlusion or self._inherit(Occlusion(frame, face))
            urgency = watched.occlusion.watch(frame, face, self._hands.recent, step or _USUAL_STEP)
            watched.suspected |= urgency == "soon"
            if urgency == "now":
                views += [self._next_view(face) for _ in range(looks)]
        return views

    def _inherit(self, new: Occlusion) -> Occlusion:
        """A thing that covers a face all at once can pass for a cut."""
        alike = (gone for gone in self._just_lost if gone.appearance.resembles(new.chart))
        if heir := next(alike, None):
            self._just_lost.remove(heir)
        return heir or new

    def _next_view(self, face: Face) -> Region:
        return _hand_view(face.landmarks, next(self._faces[face.id].views))

    def _next_patrol(self, frame: Frame, scene: Scene) -> Region | None:
        for face in scene.faces:
            if self._faces[face.id].suspected:
                self._faces[face.id].suspected = False
                return self._next_view(face)
        if "hands" not in self._needs:
            return None
        views = _patrol_views(frame, scene)
        self._patrols += 1
        return views[self._patrols % len(views)]

    def _fill(self, frame: Frame, face: Face, elapsed: float) -> Face:
        watched = self._faces[face.id]
        if occlusion := watched.occlusion if "occlusion" in self._needs else None:
            face = replace(face, occlusion=occlusion.mask(frame, face, self._hands.recent))
        if "light" in self._needs:
            chart, busy = (occlusion.chart, not occlusion.rested) if occlusion else (None, False)
            face = replace(face, light=watched.meter.read(frame, face, elapsed, chart, busy=busy))
        return face


def _hand_view(landmarks: Floats, view: tuple[float, float]) -> Region:
    return Region.around(landmarks).grown(view[0], down=0.25)._replace(angle=view[1])


def _patrol_views(frame: Frame, scene: Scene) -> list[Region]:
    """The whole frame, and the space around far people, whose hands are too small to see in it."""
    whole = Region.covering(frame)
    near = [_hand_view(face.landmarks, (5.0, 0.0)) for face in scene.faces]
    return [whole, *(view for view in near if view.size < 0.7 * whole.size)]
