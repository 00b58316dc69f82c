"""Tracking that a frame can wait for, or go on without."""

import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import replace
from typing import NamedTuple

from arfx.media.frame import Frame
from arfx.scene import Scene
from arfx.tracking.carry import Carrier
from arfx.tracking.tracker import Tracker


class _Result(NamedTuple):
    frame: Frame
    scene: Scene
    seconds: float


class Following:
    """Runs the tracker on a thread of its own, one frame at a time, with no queue."""

    def __init__(self, tracker: Tracker) -> None:
        self.seconds = 0.0  # that the last finished frame took
        self.carried = False  # the last Scene given was not tracked from its own frame
        self._tracker = tracker
        self._worker = ThreadPoolExecutor(1, "arfx-tracker")
        self._running: Future[_Result] | None = None
        self._last: _Result | None = None  # not yet given to the carrier
        self._has_result = False
        self._carrier = Carrier()

    def scene_for(self, frame: Frame, needs: frozenset[str], patience: float | None) -> Scene:
        """The frame's own Scene if it comes within `patience` seconds, else the last one moved.

        With no `patience` it is always the frame's own. The tracker's errors are raised here.
        """
        if not self._has_result:  # with nothing to carry, the frame would go out bare
            patience = None
        if self._running and (patience is None or self._running.done()):
            self._collect()
        if self._running is None:
            self._running = self._worker.submit(self._track, frame, needs)
            if wait([self._running], patience).done:
                own = self._collect()
                self._last = own._replace(scene=replace(own.scene, events=()))
                self.carried = False
                return own.scene
        # Accepting has a cost, so it is left until a frame needs carrying.
        if self._last:
            self._carrier.accept(self._last.frame, self._last.scene)
            self._last = None
        self.carried = True
        return self._carrier.carry(frame)

    def change(self, change: Callable[[Tracker], object]) -> None:
        """Do something to the tracker between two of its frames."""
        self._worker.submit(change, self._tracker).result()

    def reset(self) -> None:
        """The next frame does not continue the last."""
        self.change(lambda tracker: tracker.reset())
        self._running = self._last = None
        self._has_result = False
        self._carrier.reset()

    def close(self) -> None:
        self._worker.shutdown()

    def _track(self, frame: Frame, needs: frozenset[str]) -> _Result:
        began = time.monotonic()
        self._tracker.needs = needs
        scene = self._tracker.track(frame)
        return _Result(frame, scene, time.monotonic() - began)

    def _collect(self) -> _Result:
        """Wait for the running frame. Events that were never given out stay with the result."""
        assert self._running
        running, self._running = self._running, None
        result = running.result()
        if self._last and self._last.scene.events:
            events = self._last.scene.events + result.scene.events
            result = result._replace(scene=replace(result.scene, events=events))
        self._last, self.seconds, self._has_result = result, result.seconds, True
        return result
