"""Scenes made with knowledge of what comes after them."""

from collections import defaultdict
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from pathlib import Path

from arfx.geometry import Camera
from arfx.media.source import Source
from arfx.media.standard import square_size
from arfx.offline.decoding import Decoded
from arfx.offline.smoothing import Steadied, steady_both_ways, without_jitter
from arfx.offline.spool import Spool
from arfx.offline.survey import Survey, Surveyed
from arfx.scene import Face, Scene
from arfx.signals.calibration import Calibrator
from arfx.signals.reader import SignalReader
from arfx.tracking.faces import FaceTracker
from arfx.tracking.pose import along_view_axis, fit_pose

# With no face in view, one frame in this many is searched; walking back covers the others.
_SEARCH_INTERVAL = 4


class Hindsight:
    def __init__(
        self, source: Source, scratch: Path, max_faces: int, backend: str, calibration: Path | None
    ) -> None:
        self._source, self._scratch = source, scratch
        self._max_faces, self._backend = max_faces, backend
        self._camera = Camera(*square_size(source.first, source.pixel_aspect))
        self._signals = SignalReader(calibration)
        self._calibrates = calibration is None and not source.is_still
        self._calibrators: dict[int, Calibrator] = defaultdict(Calibrator)

    def run(self, frames: Iterable[Decoded]) -> Generator[tuple[Decoded, Scene], None, None]:
        with (
            closing(Spool[Surveyed](self._scratch)) as surveyed,
            closing(Spool[Steadied](self._scratch)) as steadied,
            FaceTracker(
                self._max_faces, backend=self._backend, search_interval=_SEARCH_INTERVAL
            ) as tracker,
        ):
            survey = Survey(self._source, tracker, self._max_faces, surveyed)
            for decoded in frames:
                yield from self._release(survey, survey.add(decoded), steadied)
            yield from self._release(survey, survey.finish(), steadied)

    def _release(
        self, survey: Survey, numbers: range, steadied: Spool[Steadied]
    ) -> Iterator[tuple[Decoded, Scene]]:
        if not numbers:
            return
        steadied.clear()
        last_first = map(survey.records.__getitem__, reversed(numbers))
        steady_both_ways(last_first, self._max_faces, steadied)
        if self._calibrates:
            self._calibrate(self._scenes(steadied, survey.scales))
        in_order = map(steadied.__getitem__, reversed(range(len(steadied))))
        scenes = map(self._signals.read, self._scenes(without_jitter(in_order), survey.scales))
        with closing(survey.frames(numbers)) as frames:
            yield from zip(frames, scenes, strict=True)

    def _scenes(self, frames: Iterable[Steadied], scales: dict[int, float]) -> Iterator[Scene]:
        for time, cut, points in frames:
            faces = []
            for id_, point in points.items():
                steady = along_view_axis(point.landmarks, self._camera)
                pose, landmarks = fit_pose(steady, self._camera)
                faces.append(Face(id_, landmarks, pose, point.confidence, scales[id_]))
            yield Scene(*self._camera, time, tuple(faces), cut=cut)

    def _calibrate(self, scenes: Iterable[Scene]) -> None:
        """Each id from all of its frames up to the end of this stretch."""
        seconds, ids = min(1 / float(self._source.rate), 0.2), set()
        for scene in scenes:
            for face in scene.faces:
                if face.confidence:
                    self._calibrators[face.id].add(face, seconds)
                    ids.add(face.id)
        if ids:
            self._signals.calibration = {id_: self._calibrators[id_].result() for id_ in ids}
