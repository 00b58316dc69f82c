"""Writing frames to a file that appears under its name only when it is whole."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from types import TracebackType
from typing import Self

import av

from arfx.errors import ArfxError
from arfx.files import whole_file
from arfx.geometry import Pixels
from arfx.media.carry import Carrier
from arfx.media.codecs import Choice, Encoding, choose, container_for
from arfx.media.demux import local_url
from arfx.media.encoder import Encoder
from arfx.media.frame import Frame
from arfx.media.source import DEFAULT_RATE, Source
from arfx.media.video import Video


class VideoWriter:
    """Writes Frames or RGB arrays. Without a time, each follows the last at `rate`.

    With a `source`, its frame rate, colour tags, sound, subtitles and chapters are carried over.
    With a `start`, or with no source, everything moves so that the first frame is at 0; a frame
    from before `start` is shown from then.
    Leaving the `with` block by an exception writes nothing.
    """

    def __init__(
        self,
        path: Path | str,
        *,
        rate: Fraction | float | None = None,
        encoding: Encoding | None = None,
        overwrite: bool = False,
        source: Source | None = None,
        start: float | None = None,
        end: float | None = None,
        keep_location: bool = False,
    ) -> None:
        self.path = Path(path)
        self._muxer = container_for(self.path).muxer
        self._rate = Fraction(rate or (source.rate if source else DEFAULT_RATE)).limit_denominator(
            100_000
        )
        self._encoding = encoding or Encoding()
        self._source, self._start, self._end = source, start, end
        self._keep_location = keep_location
        self._encoder: Encoder | None = None
        self._carrier: Carrier | None = None
        self._zero = 0.0
        self._time: float | None = None
        self._cleanup = ExitStack()
        inputs = source.files if source else ()
        self._partial = self._cleanup.enter_context(
            whole_file(self.path, overwrite=overwrite, inputs=inputs)
        )

    def write(self, picture: Frame | Pixels, time: float | None = None) -> None:
        frame = Frame.of(picture, time)
        following = 0.0 if self._time is None else self._time + 1 / self._rate
        self._time = following if frame.time is None else frame.time
        if self._start:
            self._time = max(self._time, self._start)
        with reporting(self.path):
            encoder = self._encoder or self._open(frame, self._time)
            if (frame.width, frame.height) != (encoder.stream.width, encoder.stream.height):
                raise ArfxError(f"{self.path}: every frame must have the size of the first")
            if self._carrier:
                self._carrier.advance(self._time, self._end)
            self._container.mux(encoder.encode(frame, self._time - self._zero))

    def close(self) -> None:
        with self._cleanup, reporting(self.path):
            if self._encoder is None or self._time is None:
                raise ArfxError(f"{self.path}: there were no frames to write")
            ends = self._source.last_frame_ends if isinstance(self._source, Video) else None
            cut = None if self._end is None else max(self._end, self._time + 1 / self._rate)
            ends = cut if ends is None or (cut is not None and cut < ends) else ends
            self._container.mux(self._encoder.finish(ends and ends - self._zero))
            if self._carrier:
                self._carrier.finish(cut)
            self._container.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        trace: TracebackType | None,
    ) -> None:
        if error is None:
            self.close()
        else:
            self._cleanup.__exit__(kind, error, trace)

    def _open(self, first: Frame, time: float) -> Encoder:
        choice = choose_for(self.path, first, self._encoding)
        # Sound begins a little before time 0; by default the muxer would delay the picture for it.
        options = {"avoid_negative_ts": "disabled"} if self._muxer in ("matroska", "webm") else {}
        self._container = av.open(
            local_url(self._partial), "w", self._muxer, container_options=options
        )
        self._cleanup.callback(self._abandon)
        self._zero = time if self._start or self._source is None else 0.0
        encoder = Encoder(self._container, choice, first, self._rate, self._source)
        if isinstance(self._source, Video):
            self._carrier = Carrier(
                self._source,
                self._container,
                encoder.stream,
                start=self._zero,
                keep_location=self._keep_location,
            )
            self._cleanup.callback(self._carrier.close)
            self._carrier.carry_chapters(self._end)
        try:
            encoder.stream.codec_context.open()
        except av.FFmpegError as error:
            raise ArfxError(
                f"{self.path}: the {choice.encoder} encoder can't take {first.width} x "
                f"{first.height} {choice.pixel_format} on this machine ({error.strerror})"
            ) from error
        self._encoder = encoder
        return encoder

    def _abandon(self) -> None:
        with suppress(av.FFmpegError):
            self._container.close()


def choose_for(path: Path, frame: Frame, encoding: Encoding) -> Choice:
    if path.suffix.lower() == ".gif":
        frame = replace(frame, alpha=None)
    if (choice := choose(path, frame, encoding)) is None:
        raise no_transparency(path)
    return choice


def no_transparency(path: Path) -> ArfxError:
    return ArfxError(
        f"{path}: this format and these settings can't hold transparency; "
        "write .mov (ProRes 4444), .webm (VP9), .mkv (FFV1) or PNG"
    )


@contextmanager
def reporting(path: Path) -> Iterator[None]:
    try:
        yield
    except (av.FFmpegError, OSError) as error:
        raise ArfxError(f"{path}: cannot be written: {error.strerror}") from error
