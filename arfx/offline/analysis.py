"""Each frame of a source with its scene: tracked with hindsight, as live, or from a track file."""

from collections import defaultdict
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from arfx.errors import ArfxError
from arfx.geometry import Camera
from arfx.media.frame import Frame
from arfx.media.source import Source
from arfx.media.standard import StandardView
from arfx.offline.progress import counted
from arfx.offline.smoothing import Steadied, steady_both_ways, without_jitter
from arfx.offline.spool import Spool
from arfx.offline.survey import Survey, Surveyed
from arfx.offline.threads import ahead
from arfx.offline.track_file import TrackFile
from arfx.offline.track_format import rounded
from arfx.scene import Face, Scene
from arfx.signals.calibration import Calibrator
from arfx.signals.names import EVENTS
from arfx.signals.profile import Profile
from arfx.signals.reader import SignalReader
from arfx.tracking.faces import FaceTracker
from arfx.tracking.pose import fit_pose
from arfx.tracking.surroundings import Surroundings
from arfx.tracking.tracker import Tracker

QUEUE = 4  # frames between two threads
# With no face in view, one frame in this many is searched; walking back covers the others.
_SEARCH_INTERVAL = 4

SceneOf = Callable[[Frame], Scene]


class Analysed(NamedTuple):
    stored: Frame
    shown: Frame  # in square pixels and sRGB, which the scene is measured in
    scene: Scene


@dataclass(frozen=True)
class Analysis:
    source: Source
    scratch: Path  # a folder with room for the spools
    start: float | None = None
    end: float | None = None
    max_faces: int = 4
    backend: str = "litert"
    calibration: Path | None = None
    causal: bool = False
    tracks: Path | None = None
    progress: bool = False

    def __post_init__(self) -> None:
        start, end, path = self.start, self.end, self.source.path
        if self.source.is_still and (start is not None or end is not None):
            raise ArfxError(f"{path}: --start and --end are for videos, and this is a still")
        if not 0 <= (start or 0) < (float("inf") if end is None else end):
            raise ArfxError(f"--start ({start or 0:g}) must be 0 or more, and before --end")
        if self.tracks and (self.causal or self.calibration):
            raise ArfxError("--causal and --calibration act on tracking, which --tracks replaces")

    def run(self, needs: frozenset[str], label: str) -> Generator[Analysed, None, None]:
        way = self._from_file if self.tracks else self._live if self.causal else self._hindsight
        with way(needs) as scene_of, closing(self._frames(label)) as frames:
            for stored, shown in frames:
                yield Analysed(stored, shown, rounded(scene_of(shown)))

    def _frames(self, label: str) -> Generator[tuple[Frame, Frame], None, None]:
        source, view = self.source, StandardView(self.source)

        def decode() -> Generator[tuple[Frame, Frame], None, None]:
            with closing(source.frames(self.start, self.end)) as frames:
                yield from ((frame, view.show(frame)) for frame in frames)

        ends = [time for time in (self.end, source.duration) if time is not None]
        estimate = max(round((min(ends) - (self.start or 0)) * source.rate), 0) if ends else None
        pair = None
        with closing(ahead(decode(), QUEUE)) as pairs:
            for pair in counted(
                pairs, label, estimate, shown=self.progress and not source.is_still
            ):
                yield pair
        if pair is None:
            length = f"; it lasts {source.duration:.2f} s" if source.duration else ""
            raise ArfxError(f"{source.path}: there is no frame between --start and --end{length}")

    @contextmanager
    def _live(self, needs: frozenset[str]) -> Iterator[SceneOf]:
        with Tracker(
            self.max_faces, backend=self.backend, needs=needs, calibration=self.calibration
        ) as tracker:
            yield tracker.track

    @contextmanager
    def _from_file(self, needs: frozenset[str]) -> Iterator[SceneOf]:
        assert self.tracks
        file = TrackFile(self.tracks, self.source)
        surroundings = None if needs <= file.holds else Surroundings()
        with closing(file.scenes(self.start, self.end)) as scenes:

            def scene_of(frame: Frame) -> Scene:
                scene = replace(file.check_match(next(scenes, None), frame.time), time=frame.time)
                if surroundings is None:
                    return scene
                of_faces = tuple(event for event in scene.events if event.name in EVENTS)
                return surroundings.read(frame, replace(scene, events=of_faces), needs)

            yield scene_of
            file.check_ended(next(scenes, None))

    @contextmanager
    def _hindsight(self, needs: frozenset[str]) -> Iterator[SceneOf]:
        signals = SignalReader(self.calibration)
        with closing(Spool[Steadied](self.scratch)) as steadied:
            scales = self._survey(steadied)
            if self.calibration is None and not self.source.is_still:
                signals.calibration = _profiles(self._scenes(steadied, scales), self.source)
            in_order = map(steadied.__getitem__, reversed(range(len(steadied))))
            scenes = self._scenes(without_jitter(in_order), scales)
            surroundings = Surroundings()

            def scene_of(frame: Frame) -> Scene:
                scene = next(scenes, None)
                if scene is None or scene.time != frame.time:
                    raise ArfxError(f"{self.source.path}: the file changed while it was being read")
                return surroundings.read(frame, signals.read(scene), needs)

            yield scene_of

    def _survey(self, steadied: Spool[Steadied]) -> dict[int, float]:
        with (
            closing(Spool[Surveyed](self.scratch)) as surveyed,
            FaceTracker(
                self.max_faces, backend=self.backend, search_interval=_SEARCH_INTERVAL
            ) as tracker,
            closing(self._frames("Tracking")) as frames,
        ):
            survey = Survey(self.source, tracker, self.max_faces, surveyed)
            survey.run(shown for _, shown in frames)
            steady_both_ways(surveyed, self.max_faces, steadied)
        return survey.scales

    def _scenes(self, frames: Iterable[Steadied], scales: dict[int, float]) -> Iterator[Scene]:
        view = StandardView(self.source)
        camera = Camera(view.width, view.height)
        for time, cut, points in frames:
            faces = []
            for id_, point in points.items():
                pose, landmarks = fit_pose(point.landmarks, camera)
                faces.append(Face(id_, landmarks, pose, point.confidence, scales[id_]))
            yield Scene(*camera, time, tuple(faces), cut=cut)


def _profiles(scenes: Iterable[Scene], source: Source) -> dict[int, Profile]:
    """Each id's calibration from all of its frames. No id outlives its shot."""
    calibrators: dict[int, Calibrator] = defaultdict(Calibrator)
    seconds = min(1 / float(source.rate), 0.2)
    for scene in scenes:
        for face in scene.faces:
            if face.confidence:
                calibrators[face.id].add(face, seconds)
    return {id_: calibrator.result() for id_, calibrator in calibrators.items()}
