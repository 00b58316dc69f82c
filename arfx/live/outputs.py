"""Everywhere that finished frames go."""

import math
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from platformdirs import user_pictures_path, user_videos_path

from arfx.errors import ArfxError
from arfx.live.notices import Notices
from arfx.live.recorder import Recorder, fresh_name, save_snapshot
from arfx.media.frame import Frame
from arfx.media.virtual_camera import VirtualCamera
from arfx.scene import Scene

Sink = Callable[[Frame, Scene], object]
# Apps close and reopen a camera while they settle on a format.
_LINGER_SECONDS = 1.5


class Shown(NamedTuple):
    frame: Frame
    scene: Scene | None  # None while a card stands in for the camera


class Outputs:
    def __init__(self, notices: Notices, captures: Path | None = None) -> None:
        self.sinks: list[Sink] = []
        self.virtual: VirtualCamera | None = None
        self.recorders: list[Recorder] = []
        self.recording_since = 0.0
        self.lost_recording: ArfxError | None = None
        self.shown: Shown | None = None  # for windows, which draw on their own thread
        self.fresh = threading.Event()  # set with each new `shown`
        self.watched = False  # a window is showing it
        self.read_at = -math.inf  # when an app last had the virtual camera open
        self._notices, self._captures = notices, captures
        self._snapshots_due = 0
        self._disk = ThreadPoolExecutor(1, "arfx-disk")

    def wanted(self) -> bool:
        """False only while a virtual camera that no app reads is all there is."""
        if self.virtual is None:
            return True
        if self.virtual.is_read():
            self.read_at = time.monotonic()
        return self.is_read or self.watched or bool(self.sinks or self.recorders)

    @property
    def is_read(self) -> bool:
        return time.monotonic() - self.read_at < _LINGER_SECONDS

    def send(self, frame: Frame, scene: Scene) -> None:
        if self.virtual:
            self.virtual.send(frame)
        for sink in self.sinks:
            sink(frame, scene)
        for recorder in self.recorders:
            recorder.send(frame)
            if recorder.failure:
                self._finish(recorder)
        self.shown = Shown(frame, scene)
        while self._snapshots_due:
            self._snapshots_due -= 1
            self._disk.submit(self._save, frame)

    def hold(self, card: Frame) -> None:
        if self.virtual:
            self.virtual.send(card)
        self.shown = Shown(card, None)
        self.fresh.set()

    def start_virtual(self, size: tuple[int, int]) -> None:
        if self.virtual is None:
            self.virtual = VirtualCamera(*size)
            self._notices.say(f'Choose the camera "{self.virtual.name}" in your call app.')

    def stop_virtual(self, card: Frame) -> None:
        """Readers keep the last picture sent, which should not be of the user."""
        if virtual := self.virtual:
            self.virtual = None
            virtual.send(card)
            virtual.close()

    def start_recording(self, path: Path | None = None, *, overwrite: bool = False) -> None:
        path = path or fresh_name(self._captures or user_videos_path() / "arfx", ".mp4")
        self.recording_since = time.monotonic()
        self.recorders = [*self.recorders, Recorder(path, overwrite=overwrite)]

    def stop_recording(self) -> None:
        for recorder in self.recorders:
            self._finish(recorder)

    def snapshot(self) -> None:
        """Of the next frame: the last may be from before an effect that hides was put on."""
        if problem := self._notices.standing.get("camera"):
            raise ArfxError(f"there is no picture to take: {problem}")
        self._snapshots_due += 1

    def close(self, card: Frame) -> None:
        self.stop_recording()
        self.stop_virtual(card)
        self._disk.shutdown()

    def _save(self, frame: Frame) -> None:
        try:
            path = fresh_name(self._captures or user_pictures_path() / "arfx", ".png")
            save_snapshot(frame, path)
            self._notices.say(f"Saved {path}")
        except (ArfxError, OSError) as error:
            self._notices.warn(error)

    def _finish(self, recorder: Recorder) -> None:
        self.recorders = [other for other in self.recorders if other is not recorder]
        self._disk.submit(self._close, recorder)

    def _close(self, recorder: Recorder) -> None:
        try:
            recorder.close()
        except (ArfxError, OSError) as error:
            self.lost_recording = ArfxError(str(error))
            self._notices.warn(error)
        else:
            gaps = f" ({recorder.left_out} frames are missing: the encoder fell behind)"
            self._notices.say(f"Saved {recorder.path}{gaps * bool(recorder.left_out)}")
