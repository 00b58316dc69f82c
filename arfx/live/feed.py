"""A camera or a file, read on a thread that keeps only the newest frame."""

import threading
import time
from collections.abc import Generator
from contextlib import closing
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import NamedTuple, Protocol

from arfx.errors import ArfxError
from arfx.media.call_format import for_calls
from arfx.media.camera import DEFAULT_SIZE, RATE, find_camera, read_camera
from arfx.media.frame import Frame
from arfx.media.reader import open_source
from arfx.media.standard import StandardView

RETRY_SECONDS = 1.0


class LiveSource(Protocol):
    size: tuple[int, int]
    reconnects: bool

    def frames(self, stop: threading.Event) -> Generator[Frame, None, None]:
        """Each frame when it is due, timed on `time.monotonic`."""


class Webcam:
    reconnects = True

    def __init__(self, name: str | None = None, size: tuple[int, int] = DEFAULT_SIZE) -> None:
        self.name = name
        self.size = size

    def frames(self, stop: threading.Event) -> Generator[Frame, None, None]:
        device = find_camera(self.name)
        # From here on wait for this camera, whatever its number after replugging. Falling back
        # to another could show a view that nobody chose.
        self.name = device.name
        return read_camera(device, self.size)


class Playback:
    """Footage at its real pace. A still is shown without end."""

    reconnects = False

    def __init__(self, path: Path, *, loop: bool = False) -> None:
        self.footage = open_source(path)
        self._view = StandardView(self.footage)
        self._loop = loop
        self.size = self._view.width, self._view.height

    def frames(self, stop: threading.Event) -> Generator[Frame, None, None]:
        began = None
        for frame, offset in self._timeline():
            began = time.monotonic() if began is None else began
            if stop.wait(began + offset - time.monotonic()):
                return
            yield replace(frame, time=began + offset)
            # A camera's frame is decoded just before it arrives, not while the last is drawn.
            stop.wait(began + offset + 0.5 / self.footage.rate - time.monotonic())

    def _timeline(self) -> Generator[tuple[Frame, float], None, None]:
        if self.footage.is_still:
            still = self._shown(self.footage.first)
            yield from ((still, index / RATE) for index in count())
        start = offset = 0.0
        while True:
            with closing(self.footage.frames()) as frames:
                for frame in frames:
                    offset = start + (frame.time or 0) - (self.footage.first.time or 0)
                    yield self._shown(frame), offset
            if not self._loop:
                return
            start = offset + 1 / self.footage.rate

    def _shown(self, stored: Frame) -> Frame:
        frame = self._view.show(stored)
        ordinary = frame.color.depth == 8 and frame.color.transfer == "srgb" and frame.alpha is None
        return frame if ordinary else for_calls(frame)


class Arrival(NamedTuple):
    frame: Frame
    at: float  # time.monotonic() when it was decoded
    skipped: int  # frames that it replaced before anyone took them


class Feed:
    def __init__(self, source: LiveSource) -> None:
        self.problem: str | None = None  # why a camera gives no frames just now
        self._source = source
        self._newest: Arrival | None = None
        self._ended = False
        self._failure: Exception | None = None
        self._changed = threading.Condition()
        self._stop = threading.Event()
        # A daemon, since a stalled driver can block a read for good.
        self._thread = threading.Thread(target=self._run, name="arfx-capture", daemon=True)
        self._thread.start()

    def take(self, timeout: float) -> Arrival | None:
        """The newest frame, or None if none comes in time. Raises EOFError after the last."""
        with self._changed:
            self._changed.wait_for(lambda: self._newest or self._ended, timeout)
            arrival, self._newest = self._newest, None
            if arrival is None and self._ended:
                raise self._failure or EOFError()
            return arrival

    def close(self) -> None:
        self._stop.set()
        self._thread.join(2)

    def _run(self) -> None:
        try:
            while not self._read() and not self._stop.wait(RETRY_SECONDS):
                pass
        except Exception as error:
            self._failure = error
        with self._changed:
            self._ended = True
            self._changed.notify()

    def _read(self) -> bool:
        """False if it is worth trying again."""
        try:
            with closing(self._source.frames(self._stop)) as frames:
                for frame in frames:
                    if self._stop.is_set():
                        break
                    with self._changed:
                        skipped = self._newest.skipped + 1 if self._newest else 0
                        self._newest = Arrival(frame, time.monotonic(), skipped)
                        self.problem = None
                        self._changed.notify()
        except ArfxError as error:
            if not self._source.reconnects:
                raise
            self.problem = str(error)
            return False
        return True
