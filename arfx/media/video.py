"""A video file as a source."""

import hashlib
import os
from collections.abc import Generator, Iterator
from contextlib import closing, suppress
from dataclasses import replace
from fractions import Fraction
from itertools import chain
from pathlib import Path
from typing import cast

import av
from av.container import InputContainer
from av.stream import Discard, Disposition, Stream

from arfx.errors import ArfxError
from arfx.media.conform import Conformer, Timed
from arfx.media.convert import ColorTags, Orientation, from_av
from arfx.media.damage import DamagedError, Inspector
from arfx.media.demux import DECODER_LIMITS, Packet, may_be_spliced, open_input, origin, packets
from arfx.media.frame import Frame
from arfx.media.source import DEFAULT_RATE, MAX_SIDE, Source, check_size, is_before, is_past

_NOT_FOOTAGE = Disposition.attached_pic | Disposition.timed_thumbnails
# FFmpeg's own decoders for these leave out the alpha channel.
_ALPHA_DECODERS = {"vp8": "libvpx", "vp9": "libvpx-vp9"}
_MAX_RATE = 1000
_MOST_THREADS = 4  # enough to keep ahead of tracking; each holds frames of its own


class Video(Source):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        with open_input(path) as container:
            stream = self._choose_stream(container)
            check_size(path, stream.width, stream.height)
            self.stream_index = stream.index
            self.time_base = stream.time_base
            self.rate = _rate(stream)
            self.pixel_aspect = stream.sample_aspect_ratio or Fraction(1)
            self.duration = container.duration / av.time_base if container.duration else None
            self._is_gif = container.format.name == "gif"
            # Such a recording was never finished off, so it just stops.
            self._open_ended = self.duration is None and "matroska" in container.format.name
            self.seeks = self.duration is not None and (
                "mp4" in container.format.name or "matroska" in container.format.name
            )
        self.last_frame_ends: float | None = None  # known once a reading has reached the end
        self._threads = 1  # more would decode frames beyond the first
        with closing(self._read(None, None)) as pictures:
            picture, time = next(pictures, (None, 0.0))
        if picture is None:
            raise ArfxError(f"{path}: holds no frame that can be decoded")
        self._model = picture
        self._orientation = Orientation.of(picture)
        if self._orientation.transpose:
            self.pixel_aspect = 1 / self.pixel_aspect
        self.color_tags = ColorTags(picture.colorspace, picture.color_primaries, picture.color_trc)
        self.side_data = {kind.name: bytes(data) for kind, data in picture.side_data.items()}
        self.first = from_av(picture, time)
        self._threads = 1 if self.is_heavy else min(os.cpu_count() or 1, _MOST_THREADS)
        # The GIF decoder gives every file an alpha channel.
        if self._is_gif and self.first.alpha is not None and self.first.alpha.all():
            self.first = replace(self.first, alpha=None)
        stretch = max(self.pixel_aspect, 1 / self.pixel_aspect)
        if stretch > 4 or stretch * min(self.first.width, self.first.height) > MAX_SIDE:
            raise ArfxError(
                f"{path}: its pixel aspect ratio, {self.pixel_aspect}, is past the limit"
            )

    def frames(
        self, start: float | None = None, end: float | None = None
    ) -> Generator[Frame, None, None]:
        conformer = Conformer(self._model, self.note)
        with closing(self._pictures(start, end)) as pictures:
            for picture, time in conformer.conform(pictures):
                if is_before(time, start):
                    continue
                frame = from_av(picture, time, orientation=self._orientation)
                alpha = None if self.first.alpha is None else frame.alpha
                yield Frame(frame.planes, self.first.color, time, alpha)

    def showing_since(self, time: float) -> float:
        soon, began = time + 1.5 / float(self.rate), time
        with closing(self._pictures(time, soon)) as pictures, suppress(DamagedError):
            for _, began in pictures:
                if not is_before(began, time):
                    return time
            if not is_past(time, self.last_frame_ends):
                return began
        return time

    def fingerprint(self) -> str:
        digest = hashlib.sha256(bytes(self._orientation))
        with open_input(self.path) as container, suppress(av.FFmpegError):
            for stream in container.streams:
                if stream.index != self.stream_index:
                    stream.discard = Discard.all
            for packet in container.demux(container.streams[self.stream_index]):
                if packet.size:
                    digest.update(memoryview(packet))
        return digest.hexdigest()

    def _choose_stream(self, container: InputContainer) -> av.VideoStream:
        streams = [s for s in container.streams.video if not s.disposition & _NOT_FOOTAGE]
        if not streams:
            raise ArfxError(f"{self.path}: holds no video")
        if not (streams := [s for s in streams if s.codec_context is not None]):
            raise ArfxError(f"{self.path}: there is no decoder for its video")
        if len(streams) > 1:
            self.note(f"only the main one of its {len(streams)} video tracks is used")
        return max(streams, key=lambda s: (s.disposition & Disposition.default, s.width * s.height))

    def _pictures(self, start: float | None, end: float | None) -> Generator[Timed, None, None]:
        """From at or before `start`."""
        if start and is_before(self.first.time or 0, start):
            with closing(self._read(start, end)) as pictures:
                # An index may be wrong, and a keyframe may take a while to give a whole picture.
                first = None
                with suppress(DamagedError):
                    first = next(pictures, None)
                if first and is_before(first[1], start):
                    yield first
                    yield from pictures
                    return
        yield from self._read(None, end)

    def _read(self, start: float | None, end: float | None) -> Generator[Timed, None, None]:
        with open_input(self.path) as container:
            stream = cast(av.VideoStream, container.streams[self.stream_index])
            unit, step = float(stream.time_base or 1), 1 / float(self.rate)
            if start and self.seeks:
                # Indexes go by decoding time, which runs ahead of the time shown.
                target = (start - 0.5 + float(origin(container))) / unit
                if target > (stream.start_time or 0):
                    with suppress(av.FFmpegError):  # reading on from the start works too
                        container.seek(int(target), stream=stream)
            time: float | None = None
            ends = 0.0
            try:
                for picture in self._decode(container, stream, start):
                    check_size(self.path, picture.width, picture.height)
                    stamp = picture.best_effort_timestamp
                    if stamp is None:
                        time = 0.0 if time is None else time + step
                    else:
                        time = stamp * unit if time is None else max(stamp * unit, time)
                    if is_past(time, end):
                        return
                    if picture.is_corrupt:
                        ends = time
                        raise _Fault("a frame does not decode")
                    ends = time + (picture.duration * unit or step)
                    yield picture, time
            except _Fault as fault:
                if is_past(ends, end):
                    return
                raise DamagedError(self.path, ends, str(fault)) from fault
            self.last_frame_ends = ends
            if self._open_ended:
                self.note(f"this recording declares no duration; it stops at {ends:.2f} s")

    def _decode(
        self, container: InputContainer, stream: av.VideoStream, start: float | None
    ) -> Iterator[av.VideoFrame]:
        decoder = _decoder(stream, self._threads)
        inspector = Inspector(self.path, container, stream)
        fault = None
        began = False
        remaining = _from_keyframe(self._inspected(container, inspector), start)
        try:
            for packet in remaining:
                try:
                    pictures = decoder.decode(packet)
                except av.InvalidDataError:
                    # A broadcast capture starts in the middle of a group of pictures.
                    if began or not may_be_spliced(container):
                        raise
                    continue
                began = began or bool(pictures)
                yield from pictures
        except av.FFmpegError as error:
            fault = error.strerror
        except _Fault as error:
            fault = str(error)
        try:
            yield from decoder.decode(None)
        except av.FFmpegError as error:
            fault = fault or error.strerror
        if fault and self._open_ended:
            with suppress(av.FFmpegError):
                if not any(packet.size for packet in container.demux(stream)):
                    return
        if fault := fault or inspector.shortfall():
            raise _Fault(fault)

    def _inspected(
        self, container: InputContainer, inspector: Inspector
    ) -> Iterator["Packet[Stream]"]:
        for packet in packets(container):
            if fault := inspector.fault(packet):
                raise _Fault(fault)
            if packet.stream_index == self.stream_index and packet.size:
                yield packet


class _Fault(Exception):
    """Damage whose time is not known yet."""


def _rate(stream: av.VideoStream) -> Fraction:
    for rate in (stream.guessed_rate, stream.average_rate):
        if rate and rate < _MAX_RATE:
            return rate
    return DEFAULT_RATE


def _decoder(stream: av.VideoStream, threads: int) -> av.VideoCodecContext:
    decoder = stream.codec_context
    tags = {name.lower(): value for name, value in stream.metadata.items()}
    if tags.get("alpha_mode") == "1" and decoder.name in _ALPHA_DECODERS:
        decoder = cast(
            av.VideoCodecContext, av.CodecContext.create(_ALPHA_DECODERS[decoder.name], "r")
        )
    decoder.thread_type, decoder.thread_count = "AUTO", threads
    decoder.options = dict(DECODER_LIMITS)
    return decoder


def _from_keyframe(
    video: Iterator["Packet[Stream]"], start: float | None
) -> Iterator["Packet[Stream]"]:
    """Skip, undecoded, to the last keyframe before `start`."""
    held: list[Packet[Stream]] = []
    for packet in video if start else ():
        stamp = packet.dts if packet.pts is None else packet.pts
        arrived = stamp is None or not is_before(float(stamp * packet.time_base), start)
        if packet.is_keyframe and not arrived:
            held.clear()
        held.append(packet)
        if arrived:
            break
    yield from chain(held, video)
