"""Recording and snapshots, written on a thread so that no frame waits for them."""

import queue
import threading
from dataclasses import replace
from datetime import datetime
from itertools import count
from pathlib import Path

import numpy as np

from arfx.errors import ArfxError
from arfx.files import whole_file
from arfx.media.call_format import KEY_COLOR, fitted, for_calls
from arfx.media.camera import RATE
from arfx.media.codecs import Encoding
from arfx.media.convert import resized
from arfx.media.frame import Frame
from arfx.media.standard import flattened
from arfx.media.stills import Picture, encode_picture
from arfx.media.writer import VideoWriter

_BACKLOG = 30  # frames


class Recorder:
    def __init__(self, path: Path, *, overwrite: bool = False) -> None:
        self.path = path
        self.left_out = 0  # frames that came while the encoder was too far behind
        self.failure: Exception | None = None
        self._writer = VideoWriter(
            path, rate=RATE, encoding=Encoding(preset="ultrafast"), overwrite=overwrite
        )
        self._queue: queue.Queue[Frame | None] = queue.Queue(_BACKLOG)
        self._thread = threading.Thread(target=self._run, name="arfx-recorder")
        self._thread.start()

    def send(self, frame: Frame) -> None:
        try:
            self._queue.put_nowait(frame)
        except queue.Full:
            self.left_out += 1

    def close(self) -> None:
        """Finish the file, or raise ArfxError."""
        self._queue.put(None)
        self._thread.join()
        self._writer.close()  # after a failure too: it saves what was written until then
        if self.failure:
            raise ArfxError(f"{self.path}: the recording stopped early: {self.failure}")

    def _run(self) -> None:
        first: Frame | None = None
        while frame := self._queue.get():
            if self.failure:
                continue
            try:
                frame = flattened(frame, KEY_COLOR)
                first = first or frame
                self._writer.write(_like(first, frame))
            except Exception as error:
                self.failure = error


def _like(first: Frame, frame: Frame) -> Frame:
    """The governor, an effect or another camera can change the size or format midway."""
    same_shape = abs(frame.width * first.height / frame.height - first.width) < 4
    if same_shape and (frame.color, frame.subsampling) == (first.color, first.subsampling):
        return resized(frame, first.width, first.height)
    even = fitted(for_calls(frame), first.width + first.width % 2, first.height + first.height % 2)
    return replace(first.showing(even.to_rgb()[first.box.slices]), time=frame.time)


def save_snapshot(frame: Frame, path: Path) -> None:
    if frame.alpha is not None:  # a PNG would keep whatever lies under its transparency
        seen = replace(frame, alpha=(frame.alpha > 0) * np.uint8(255))
        frame = replace(flattened(seen), alpha=frame.alpha)
    with whole_file(path, overwrite=False) as partial:
        partial.write_bytes(encode_picture(Picture(frame), path.suffix))


def fresh_name(folder: Path, suffix: str) -> Path:
    """A name in `folder`, by the date and time, that no file has."""
    folder.mkdir(parents=True, exist_ok=True)
    stem = f"arfx-{datetime.now():%Y%m%d-%H%M%S}"
    names = (folder / f"{stem}{f'-{n}' * (n > 1)}{suffix}" for n in count(1))
    return next(name for name in names if not name.exists())
