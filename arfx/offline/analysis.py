"""Each frame of a source with its scene: tracked with hindsight, as live, or from a track file."""

from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from arfx.errors import ArfxError
from arfx.media.frame import Frame
from arfx.media.source import Source
from arfx.offline.decoding import Decoded, decode
from arfx.offline.hindsight import Hindsight
from arfx.offline.progress import FrameProgress
from arfx.offline.track_file import TrackFile
from arfx.offline.track_format import rounded
from arfx.scene import Scene
from arfx.signals.names import EVENTS
from arfx.tracking.surroundings import Surroundings
from arfx.tracking.tracker import Tracker

_FIRST_PASS = 0.25  # its rough share of the time, for the progress bar

_Tracked = Generator[tuple[Decoded, Scene], None, None]


class Analysed(NamedTuple):
    stored: Frame
    shown: Frame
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
        source = self.source
        way = self._from_file if self.tracks else self._live if self.causal else self._hindsight
        shown = self.progress and not source.is_still
        with (
            closing(FrameProgress(label, self._estimate(), shown=shown)) as progress,
            closing(decode(source, self._first, self.end)) as frames,
            closing(way(self._counted(frames, progress), needs)) as tracked,
        ):
            for decoded, scene in tracked:
                yield Analysed(*decoded, rounded(scene))
                progress.add(1 - _FIRST_PASS)
            progress.finish()

    @cached_property
    def _first(self) -> float | None:
        """A screen recording may hold one frame for seconds, from before the start."""
        return self.start and self.source.showing_since(self.start)

    def _estimate(self) -> int | None:
        ends = [time for time in (self.end, self.source.duration) if time is not None]
        return max(round((min(ends) - (self.start or 0)) * self.source.rate), 1) if ends else None

    def _counted(self, frames: Iterable[Decoded], progress: FrameProgress) -> Iterator[Decoded]:
        source, decoded = self.source, None
        for decoded in frames:
            progress.add(_FIRST_PASS)
            yield decoded
        if decoded is None:
            length = f"; it lasts {source.duration:.2f} s" if source.duration else ""
            raise ArfxError(f"{source.path}: there is no frame between --start and --end{length}")

    def _live(self, frames: Iterable[Decoded], needs: frozenset[str]) -> _Tracked:
        with Tracker(
            self.max_faces, backend=self.backend, needs=needs, calibration=self.calibration
        ) as tracker:
            yield from ((decoded, tracker.track(decoded.shown)) for decoded in frames)

    def _from_file(self, frames: Iterable[Decoded], needs: frozenset[str]) -> _Tracked:
        assert self.tracks
        file = TrackFile(self.tracks, self.source)
        file.check_covers(self.start, self.end)
        surroundings = None if needs <= file.holds else Surroundings()
        with closing(file.scenes(self._first, self.end)) as scenes:
            for decoded in frames:
                time = decoded.stored.time
                scene = replace(file.check_match(next(scenes, None), time), time=time)
                if surroundings:
                    of_faces = tuple(event for event in scene.events if event.name in EVENTS)
                    scene = surroundings.read(decoded.shown, replace(scene, events=of_faces), needs)
                yield decoded, scene
            file.check_ended(next(scenes, None))

    def _hindsight(self, frames: Iterable[Decoded], needs: frozenset[str]) -> _Tracked:
        settings = self.scratch, self.max_faces, self.backend, self.calibration
        surroundings = Surroundings()
        with closing(Hindsight(self.source, *settings).run(frames)) as tracked:
            for decoded, scene in tracked:
                yield decoded, surroundings.read(decoded.shown, scene, needs)
