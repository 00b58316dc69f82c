"""Telling a whole video from one that FFmpeg read without complaint but with parts missing."""

from pathlib import Path

import av
from av.container import InputContainer
from av.stream import Stream

from arfx.errors import ArfxError
from arfx.media.demux import Packet, may_be_spliced, origin
from arfx.media.endings import ends_early, matroska_size

# More than the headers that lie between two Matroska blocks.
_HEADER_BYTES = 96
# Declared durations are loose, in seconds, where the layout of the file can't be checked.
_SLACK = 0.5


class DamagedError(ArfxError):
    def __init__(self, path: Path, time: float, cause: str) -> None:
        whole = int(max(time, 0) * 100) / 100
        advice = f"; pass --end {whole:.2f} to use the part before" if whole else ""
        super().__init__(f"{path}: damaged or cut off at {whole:.2f} s ({cause}){advice}")
        self.time = time


class Inspector:
    """Watches the packets of one reading go by."""

    def __init__(self, path: Path, container: InputContainer, video: Stream) -> None:
        self._path, self._container, self._video = path, container, video
        self._matroska = "matroska" in container.format.name
        # A splice in a transport stream marks a sound packet as corrupt; the decoder knows better.
        self._trust_marks = not may_be_spliced(container)
        self._frame_time = 1 / float(video.guessed_rate or 25)
        self._position: int | None = None
        self._time = 0.0
        self._reached = 0.0

    def fault(self, packet: "Packet[Stream]") -> str | None:
        """What is wrong with this packet, or with what came just before it."""
        if packet.is_corrupt and self._trust_marks and packet.stream.type in ("video", "audio"):
            return "a packet is incomplete"
        if packet.pts is None:
            return None
        unit = float(packet.time_base)
        time = packet.pts * unit
        leapt = time - self._time > 1.6 * self._frame_time
        self._time = max(self._time, time)
        self._reached = max(self._reached, time + (packet.duration or 0) * unit)
        if packet.pos is None:
            return None
        skipped = packet.pos - (self._position or packet.pos)
        size = packet.size + sum(extra.data_size for extra in packet.iter_sidedata())
        self._position = max(packet.pos, self._position or 0) + size
        # This demuxer skips what it can't parse, silently: both bytes and time go missing.
        lost = self._matroska and leapt and skipped > _HEADER_BYTES
        return "part of the file is unreadable" if lost else None

    def shortfall(self) -> str | None:
        """Once the packets have run out: what says that there should be more."""
        container, size = self._container, self._path.stat().st_size
        kind = container.format.name
        if ends_early(self._path, kind) or (kind == "yuv4mpegpipe" and self._left_over(size)):
            return "its end is missing"
        if container.duration is None or may_be_spliced(container) or kind == "gif":
            return None
        declared = container.duration / av.time_base
        if kind == "avi":  # FFmpeg shortens the duration to fit the file
            declared = max(declared, self._video.frames * float(self._video.time_base or 0))
        missing = declared - float(origin(container)) * self._matroska - self._reached
        if "mp4" in kind:
            lasts = (s.index_entries[-1] for s in container.streams if len(s.index_entries))
            short = any(entry.pos + entry.size > size for entry in lasts)
        elif self._matroska and (promised := matroska_size(self._path)):
            lost_its_way = self._left_over(size) and missing > _SLACK
            short = (promised > size and missing > self._frame_time / 2) or lost_its_way
        else:
            short = missing > _SLACK
        return f"it should last {declared:.2f} s" if short else None

    def _left_over(self, size: int) -> bool:
        return size - (self._position or 0) > _HEADER_BYTES
