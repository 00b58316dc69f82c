"""One sound or subtitle track on its way to a new file: copied if possible, else converted."""

import io
import math
from abc import ABC, abstractmethod
from fractions import Fraction
from typing import Any, Self, cast

import av
from av.container import OutputContainer
from av.stream import Stream
from av.subtitles.codeccontext import SubtitleCodecContext
from av.subtitles.stream import SubtitleStream

from arfx.media.codecs import QUICKTIME
from arfx.media.demux import Packet, move

Packets = list["Packet[Any]"]

# FFmpeg will put more than these into MPEG's containers, but players and editors won't play it.
_PLAYABLE = {
    "mp4": {"aac", "mp3", "mp2", "ac3", "eac3", "alac", "flac", "opus", "dts", "mov_text"},
    "mpegts": {"aac", "aac_latm", "mp3", "mp2", "ac3", "eac3", "opus", "dts", "dvb_subtitle"},
    "gif": set(),
}
_SOUND_ENCODERS = {"webm": "libopus", "matroska": "flac"}
_SUBTITLE_ENCODERS = {"mp4": "mov_text", "mov": "mov_text", "matroska": "srt", "webm": "webvtt"}
# Seconds of sound that a decoder needs before the first that is heard.
_RUN_IN = 0.1
_MILLISECOND = Fraction(1, 1000)


def can_hold(muxer: str, stream: Stream) -> bool:
    if stream.codec_context is None:
        return False
    name = stream.codec.canonical_name
    if name not in _PLAYABLE.get(muxer, {name}):
        return False
    try:  # only the muxer knows, and some only once they write the header
        with av.open(io.BytesIO(), "w", format=muxer) as trial:
            trial.add_stream_from_template(stream)
            trial.start_encoding()
    except (ValueError, av.FFmpegError):
        return False
    return True


class Route(ABC):
    """`start` is the source's time that becomes 0."""

    stream: Stream

    @abstractmethod
    def convert(self, packet: "Packet[Any]", end: float | None) -> Packets: ...

    def finish(self) -> Packets:
        return []


class Copied(Route):
    def __init__(self, source: Stream, output: OutputContainer, start: float) -> None:
        self.stream = output.add_stream_from_template(source)
        self._start = start
        # The earliest sound kept. Only an edit list can hide more than a codec's own delay.
        if output.format.name in QUICKTIME:
            self._earliest = -_RUN_IN if start else -math.inf
        else:
            self._earliest = 0 if start else -_RUN_IN
        self._last: int | None = None

    def convert(self, packet: "Packet[Any]", end: float | None) -> Packets:
        if packet.pts is None:
            packet.pts = packet.dts if packet.dts is not None else self._last or 0
        if self.stream.type == "subtitle":
            if not _clip(packet, self._start, end):
                return []
        else:
            if packet.is_discard and packet.pts >= 0:  # cut out by the source's edit list
                return []
            move(packet, -round(self._start / packet.time_base))
            middle = (packet.pts + (packet.duration or 0) / 2) * packet.time_base
            if middle < self._earliest:
                return []
        if self._last is not None and packet.pts <= self._last:
            if (self._last - packet.pts) * packet.time_base > _RUN_IN:
                return []  # the overlap at a splice
            packet.pts = self._last + 1
        self._last = packet.dts = packet.pts
        packet.stream = self.stream
        return [packet]


class Sound(Route):
    def __init__(self, source: av.AudioStream, output: OutputContainer, start: float) -> None:
        name = _SOUND_ENCODERS.get(output.format.name, "aac")
        rates = av.Codec(name, "w").audio_rates
        rate = source.rate if not rates or source.rate in rates else 48_000
        # Encoders take only the usual layout for each number of channels.
        channels = min(source.channels, 8)
        layout = ("mono", "stereo", "3.0", "quad", "5.0", "5.1", "6.1", "7.1")[channels - 1]
        self._target = cast(av.AudioStream, output.add_stream(name, rate, layout=layout))
        self._target.bit_rate = min(96_000 * channels, 4 * rate * channels)
        self.stream = self._target
        self._decoder, self._start, self._layout = source.codec_context, start, layout
        self._graph: av.filter.Graph | None = None
        self._form: tuple[object, ...] = ()

    def convert(self, packet: "Packet[Any]", end: float | None) -> Packets:
        move(packet, -round(self._start / packet.time_base))
        if packet.pts is not None and packet.pts * packet.time_base < -1:
            return []
        try:
            sounds = self._decoder.decode(packet)
        except av.InvalidDataError:  # a capture's first packet, or a browser recording's last
            return []
        return [encoded for sound in sounds for encoded in self._encode(sound)]

    def finish(self) -> Packets:
        sounds = [*self._decoder.decode(None), None]
        return [
            encoded for sound in sounds for encoded in self._encode(sound)
        ] + self._target.encode()

    def _encode(self, sound: av.AudioFrame | None) -> Packets:
        if self._graph is None:
            if sound is None:
                return []
            self._graph = self._resampler(sound)
        self._graph.push(sound)
        packets = []
        while True:
            try:
                packets += self._target.encode(cast(av.AudioFrame, self._graph.pull()))
            except (av.BlockingIOError, av.EOFError):
                return packets

    def _resampler(self, first: av.AudioFrame) -> av.filter.Graph:
        """It goes by the timestamps: it cuts what precedes 0, and fills gaps with silence."""
        graph, target = av.filter.Graph(), self._target
        graph.link_nodes(
            graph.add_abuffer(
                sample_rate=first.sample_rate,
                format=first.format,
                layout=first.layout,
                time_base=first.time_base,
            ),
            graph.add("aresample", f"{target.rate}:async=1:first_pts=0:min_hard_comp=0.02"),
            graph.add(
                "aformat", f"sample_fmts={target.format.name}:channel_layouts={self._layout}"
            ),
            graph.add("abuffersink"),
        ).configure()
        return graph


class Subtitles(Route):
    def __init__(self, source: SubtitleStream, output: OutputContainer, start: float) -> None:
        self._decoder = source.codec_context
        self._decoder.open(strict=False)
        self.stream = output.add_stream(
            _SUBTITLE_ENCODERS[output.format.name], time_base=_MILLISECOND
        )
        self._encoder = cast(SubtitleCodecContext, self.stream.codec_context)
        self._encoder.subtitle_header = self._decoder.subtitle_header
        self._start = start
        self._last = -1

    @classmethod
    def for_text(cls, source: SubtitleStream, output: OutputContainer, start: float) -> Self | None:
        possible = source.codec.text_sub and output.format.name in _SUBTITLE_ENCODERS
        return cls(source, output, start) if possible else None

    def convert(self, packet: "Packet[Any]", end: float | None) -> Packets:
        cue = self._decoder.decode2(packet)
        if not cue or not _clip(packet, self._start, end):
            return []
        converted = self._encoder.encode_subtitle(cue)
        scale = packet.time_base / _MILLISECOND
        self._last = max(round((packet.pts or 0) * scale), self._last + 1)
        converted.pts = converted.dts = self._last
        converted.duration = round((packet.duration or 0) * scale)
        converted.time_base, converted.stream = _MILLISECOND, self.stream
        return [converted]


def _clip(cue: "Packet[Any]", start: float, end: float | None) -> bool:
    """Move a subtitle to the output's clock and cut it to fit. False if none of it is left."""
    shift = round(start / cue.time_base)
    first = (cue.pts or 0) - shift
    last = first + (cue.duration or 0)
    if end is not None:
        last = min(last, round(end / cue.time_base) - shift)
    cue.pts = cue.dts = max(first, 0)
    cue.duration = max(last - cue.pts, 0)
    return first >= 0 or last > 0
