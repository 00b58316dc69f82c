"""Carrying a video's sound, subtitles, chapters and tags over to its rendering."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from fractions import Fraction
from typing import cast

import av
from av.container import OutputContainer
from av.stream import AttachmentStream, Discard, Stream
from av.subtitles.stream import SubtitleStream

from arfx.media.demux import Packet, may_be_spliced, open_input, origin, packets
from arfx.media.timecode import advanced
from arfx.media.transcode import Copied, Route, Sound, Subtitles, can_hold
from arfx.media.video import Video

# Other tags can hold a place, a thumbnail (XMP does) or facts about the old encoding.
_KEPT_TAGS = {
    "album", "artist", "comment", "copyright", "creation_time", "date", "description", "genre",
    "handler_name", "language", "name", "reel_name", "title",
}  # fmt: skip
_LOCATION = re.compile("location|xyz|gps", re.IGNORECASE)
_FONTS = (".ttf", ".otf", ".ttc")
# Tracks lie interleaved in a file, this many seconds apart at the most.
_INTERLEAVING = 10


class Carrier:
    """Reads the source a second time, so that no packet waits in memory for the video."""

    def __init__(
        self,
        source: Video,
        output: OutputContainer,
        video: av.VideoStream,
        *,
        start: float,
        keep_location: bool,
    ) -> None:
        self._source, self._output, self._start = source, output, start
        self._input = open_input(source.path)
        self._keep_location = keep_location
        self._routes: dict[int, Route] = {}
        for stream in self._input.streams:
            if route := self._route(stream):
                route.stream.metadata.update(self._tags(stream.metadata))
                route.stream.disposition = stream.disposition
                self._routes[stream.index] = route
            elif not may_be_spliced(self._input):
                stream.discard = Discard.all
        output.metadata.update(self._tags(self._input.metadata))
        video.metadata.update(self._tags(self._input.streams[source.stream_index].metadata))
        self._carry_timecode(video)
        self._packets = self._read()
        self._waiting: list[Packet[Stream]] = []

    def carry_chapters(self, end: float | None) -> None:
        kept = []
        for chapter in self._input.chapters():
            unit = chapter["time_base"] or Fraction(1, 1000)
            shift = round((self._start + origin(self._input)) / unit)
            first, last = max(chapter["start"] - shift, 0), chapter["end"] - shift
            if end is not None:
                last = min(last, round((end - self._start) / unit))
            if last > first or (last == first and not self._start and end is None):
                chapter["start"], chapter["end"] = first, last
                chapter["metadata"] = self._tags(chapter["metadata"])
                kept.append(chapter)
        self._output.set_chapters(kept)

    def advance(self, time: float, end: float | None, reach: float = 0) -> None:
        """Write what begins before `time`, on the source's clock, reading `reach` past it."""
        waiting, self._waiting = self._waiting, []
        for packet in waiting:
            self._place(packet, time, end)
        while not self._waiting or _begins(self._waiting[-1]) < time + reach:
            if (following := next(self._packets, None)) is None:
                break
            self._place(following, time, end)

    def finish(self, end: float | None) -> None:
        self.advance(float("inf") if end is None else end, end, _INTERLEAVING)
        for route in self._routes.values():
            self._output.mux(route.finish())

    def close(self) -> None:
        self._input.close()

    def _place(self, packet: "Packet[Stream]", time: float, end: float | None) -> None:
        if _begins(packet) >= time:
            self._waiting.append(packet)
        else:
            self._output.mux(self._routes[packet.stream_index].convert(packet, end))

    def _read(self) -> Iterator["Packet[Stream]"]:
        # Damage is the video reader's to report: it sees every packet too.
        with suppress(av.FFmpegError):
            for packet in packets(self._input) if self._routes else ():
                if packet.stream_index in self._routes and packet.size:
                    yield packet

    def _route(self, stream: Stream) -> Route | None:
        output, name = self._output, f"its {stream.type} track {stream.index}"
        if isinstance(stream, AttachmentStream):
            if output.format.name == "matroska" and (stream.name or "").lower().endswith(_FONTS):
                output.add_attachment(stream.name or "", stream.mimetype or "font/ttf", stream.data)
            return None
        if stream.type not in ("audio", "subtitle"):
            return None
        if can_hold(output.format.name, stream):
            return Copied(stream, output, self._start)
        route: Route | None = None
        if stream.codec_context is not None and output.format.name != "gif":
            if stream.type == "audio":
                route = Sound(cast(av.AudioStream, stream), output, self._start)
            else:
                route = Subtitles.for_text(cast(SubtitleStream, stream), output, self._start)
        fate = f"was converted to {route.stream.codec.canonical_name}" if route else "was left out"
        self._source.note(f"{name} {fate}: {output.format.name} can't hold it as it is")
        return route

    def _tags(self, tags: Mapping[str, str]) -> dict[str, str]:
        kept = {name.lower(): text for name, text in tags.items() if name.lower() in _KEPT_TAGS}
        if self._keep_location:
            places = {name: text for name, text in tags.items() if _LOCATION.search(name)}
            # Apple's name for the tag that MP4 calls location.
            apple = places.get("com.apple.quicktime.location.ISO6709")
            kept |= places | ({"location": apple} if apple else {})
        return kept

    def _carry_timecode(self, video: av.VideoStream) -> None:
        source = self._source
        for tags in (self._input.metadata, *(stream.metadata for stream in self._input.streams)):
            if timecode := tags.get("timecode") or tags.get("TIMECODE"):
                skipped = max(round((self._start - (source.first.time or 0)) * source.rate), 0)
                if timecode := advanced(timecode, skipped, source.rate):
                    video.metadata["timecode"] = self._output.metadata["timecode"] = timecode
                return


def _begins(packet: "Packet[Stream]") -> float:
    return float((packet.pts or packet.dts or 0) * packet.time_base)
