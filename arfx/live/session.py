"""The live loop: take the newest frame, track, draw, hand over."""

import math
import threading
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from queue import SimpleQueue

from arfx.errors import ArfxError
from arfx.live.card import card
from arfx.live.feed import Arrival, Feed, LiveSource
from arfx.live.following import Following
from arfx.live.gestures import HeldGestures
from arfx.live.governor import Governor
from arfx.live.notices import Notices
from arfx.live.outputs import Outputs
from arfx.live.stats import Stats
from arfx.live.wardrobe import Wardrobe
from arfx.media.convert import resized
from arfx.media.frame import Frame
from arfx.pipeline import COVER
from arfx.scene import Scene
from arfx.signals.profile import Profile
from arfx.tracking.lead import Leader
from arfx.tracking.tracker import Tracker

_TICK = 0.1  # seconds between turns of the loop while no frame comes
_IDLE_TICK = 0.25
_RELOAD_EVERY = 0.25
_SILENCE = 3.0  # a camera that sends nothing for this long has stalled


class Session:
    """One thread calls `run`. Others read the attributes, and change things through `ask`."""

    def __init__(
        self,
        source: LiveSource,
        tracker: Tracker,
        *,
        budget: float = 0.020,
        camera_delay: float = 0.0,
        captures: Path | None = None,
        stop: threading.Event | None = None,
    ) -> None:
        self.source = source
        self.stop = stop or threading.Event()
        self.calibration: Path | None = None
        self.notices = Notices()
        self.wardrobe = Wardrobe(self.notices, lambda: self.outputs.hold(self.card))
        self.outputs = Outputs(self.notices, captures)
        self.following = Following(tracker)
        self.governor = Governor(budget)
        self.stats = Stats()
        self.pose_sinks: list[Callable[[Scene], object]] = []  # these get the pose led ahead
        self.timings: dict[str, float] = {}  # seconds that each stage of the last frame took
        self.delay = 0.0  # from arrival to hand-over, smoothed
        self._camera_delay = camera_delay
        self._requests: SimpleQueue[Callable[[], object]] = SimpleQueue()
        self._leader, self._gestures = Leader(), HeldGestures()
        self._feed: Feed | None = None
        self._origin: float | None = None
        self._heard_at = self._reloaded_at = self._tracker_failed_at = -math.inf
        self._idle_turns, self._running = 0, False

    @property
    def card(self) -> Frame:
        return card(*self.source.size)

    def ask(self, request: Callable[[], object]) -> None:
        """Run this between two frames. What goes wrong becomes a notice."""
        self._requests.put(request)

    def use(self, source: LiveSource) -> None:
        self._release_source()
        self.source = source
        self.outputs.hold(self.card)

    def calibrate(self, path: Path | None) -> None:
        """Use a saved profile; with None, faces calibrate themselves."""
        profile = Profile.load(path) if path else None
        self.following.change(lambda tracker: setattr(tracker, "calibration", profile))
        self.calibration = path

    def run(self, duration: float | None = None) -> None:
        """Until `stop` is set, the time is up, or a file ends."""
        ends = time.monotonic() + (math.inf if duration is None else duration)
        self._running = True
        try:
            self.outputs.hold(self.card)
            while not self.stop.is_set() and time.monotonic() < ends:
                self._serve_requests()
                if not (self.outputs.wanted() or self.pose_sinks):
                    self._rest()
                    continue
                self._reload()
                feed = self._feed or self._open_source()
                try:
                    arrival = feed.take(_TICK)
                except EOFError:
                    break
                if arrival:
                    self._show(arrival)
                elif self.source.reconnects:
                    self._go_without(feed.problem)
        finally:
            self.stop.set()
            self._release_source()
            self._running = False

    def close(self) -> None:
        """Release the devices and finish the recordings, even if an effect has hung the loop."""
        self.outputs.close(self.card)
        if not self._running:
            self.following.close()
            self.wardrobe.pipeline.close()

    def _show(self, arrival: Arrival) -> None:
        taken = self._heard_at = time.monotonic()
        frame = self._prepared(arrival.frame)
        scene = self._track(frame)
        tracked = time.monotonic()
        if scene is None:
            scene = Scene(frame.width, frame.height, frame.time)
            frame = frame.filled(COVER) if self.wardrobe.hides_part else frame
        pipeline = self.wardrobe.pipeline
        if self.pose_sinks or not pipeline.shows_camera:
            ahead = self._leader.lead(scene, self.delay + self._camera_delay)
            for sink in self.pose_sinks:
                sink(ahead)
            # On the camera's own picture, a led pose would swim.
            scene = scene if pipeline.shows_camera else ahead
        result = self.wardrobe.draw(frame, scene)
        drawn = time.monotonic()
        self.outputs.send(result, scene)
        sent = time.monotonic()

        self.stats.add(arrival.at, sent, arrival.skipped, self.following.carried)
        self.governor.observe(sent, self.following.seconds, sent - tracked)
        self.delay += 0.1 * (min(sent - arrival.at, 0.1) - self.delay)
        self.timings = {"tracking": tracked - taken, **pipeline.timings, "output": sent - drawn}
        self.notices.hold("camera", None)
        self._obey_gestures(scene)
        self.outputs.fresh.set()

    def _prepared(self, frame: Frame) -> Frame:
        """Timed from the first frame, at the size that the governor allows."""
        assert frame.time is not None
        self._origin = frame.time if self._origin is None else self._origin
        if (scale := self.governor.scale) < 1:
            width, height = (max(round(side * scale / 2) * 2, 2) for side in frame.box[2:])
            frame = resized(frame, width, height)
        return replace(frame, time=(frame.time or 0) - self._origin)

    def _track(self, frame: Frame) -> Scene | None:
        """None if the tracker fails."""
        # A result carried from an older frame could leave uncovered what has moved since.
        exact = self.wardrobe.hides_part
        needs = self.wardrobe.needs - self.governor.shed
        try:
            scene = self.following.scene_for(
                frame, needs, None if exact else self.governor.patience
            )
        except Exception as error:
            self._tracker_failed_at = time.monotonic()
            if "tracker" not in self.notices.standing:
                self.notices.hold("tracker", f"tracking failed: {type(error).__name__}: {error}")
            self.following.reset()
            return None
        if time.monotonic() - self._tracker_failed_at > _SILENCE:
            self.notices.hold("tracker", None)
        return scene

    def _obey_gestures(self, scene: Scene) -> None:
        actions = {"next_effect": self.next_effect, "snapshot": self.outputs.snapshot}
        for gesture in self._gestures.completed(scene):
            if action := self.wardrobe.gestures.get(gesture):
                self.ask(actions[action])

    def next_effect(self) -> None:
        self.notices.say(f"Switched to {self.wardrobe.next_effect()}.")

    def _serve_requests(self) -> None:
        while not self._requests.empty():
            try:
                self._requests.get()()
            except (ArfxError, OSError) as error:
                self.notices.warn(error)

    def _reload(self) -> None:
        if time.monotonic() - self._reloaded_at > _RELOAD_EVERY:
            self._reloaded_at = time.monotonic()
            if names := self.wardrobe.pipeline.reload_changed():
                self.notices.recent.clear()  # the mistake that they told of is mended
                self.notices.say(f"Reloaded {', '.join(names)}.")

    def _go_without(self, problem: str | None) -> None:
        if problem is None and time.monotonic() - self._heard_at > _SILENCE:
            problem = "the camera is sending no pictures"
        if problem:
            self.notices.hold("camera", f"{problem.rstrip('.')}. Waiting for it.")
            self.outputs.hold(self.card)

    def _rest(self) -> None:
        if not self._idle_turns:
            self._release_source()
            self.notices.say("No app is reading the virtual camera: the webcam is off till one is.")
        # A reader that opens the device waits for a frame, so they must keep coming.
        if self._idle_turns % 4 == 0:
            self.outputs.hold(self.card)
        self._idle_turns += 1
        self.stop.wait(_IDLE_TICK)

    def _open_source(self) -> Feed:
        self.following.reset()
        self._leader.reset()
        self._idle_turns, self._heard_at = 0, time.monotonic()
        self._feed = Feed(self.source)
        return self._feed

    def _release_source(self) -> None:
        if self._feed:
            self._feed.close()
            self._feed = None
        self.notices.hold("camera", None)
