"""Telling a whole video from one that FFmpeg read without complaint but with parts missing."""

from pathlib import Path

import av
from av.container import InputContainer
from av.stream import Stream

from arfx.errors import ArfxError
from arfx.media.demux import Packet, may_be_spliced, origin

_SEGMENT = bytes.fromhex("18538067")  # the id of Matroska's outermost element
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
        if not self._matroska or packet.pos is None:
            return None
        # This demuxer skips what it can't parse, silently: both bytes and time go missing.
        skipped = packet.pos - (self._position or packet.pos)
        size = packet.size + sum(extra.data_size for extra in packet.iter_sidedata())
        self._position = max(packet.pos, self._position or 0) + size
        return "part of the file is unreadable" if leapt and skipped > _HEADER_BYTES else None

    def shortfall(self) -> str | None:
        """Once the packets have run out: what says that there should be more."""
        container, size = self._container, self._path.stat().st_size
        if container.duration is None or may_be_spliced(container):
            return None
        declared = container.duration / av.time_base
        if container.format.name == "avi":  # FFmpeg shortens the duration to fit the file
            declared = max(declared, self._video.frames * float(self._video.time_base or 0))
        missing = declared - float(origin(container)) * self._matroska - self._reached
        if "mp4" in container.format.name:
            lasts = (s.index_entries[-1] for s in container.streams if len(s.index_entries))
            short = any(entry.pos + entry.size > size for entry in lasts)
        elif self._matroska and (promised := _matroska_size(self._path)):
            lost_its_way = size - (self._position or 0) > _HEADER_BYTES and missing > _SLACK
            short = (promised > size and missing > self._frame_time / 2) or lost_its_way
        elif container.format.name == "gif":
            with self._path.open("rb") as file:
                file.seek(max(size - 16, 0))
                return None if b"\0;" in file.read() else "the GIF has no ending"
        else:
            short = missing > _SLACK
        return f"it should last {declared:.2f} s" if short else None


def _matroska_size(path: Path) -> int | None:
    """The length in bytes that the header promises; a live recording promises none."""
    with path.open("rb") as file:
        head = file.read(256)
    at = head.find(_SEGMENT) + len(_SEGMENT)
    if not len(_SEGMENT) <= at < len(head):
        return None
    length = 9 - head[at].bit_length()  # RFC 8794: leading zeros give the length of a number
    unknown = (1 << 7 * length) - 1
    size = int.from_bytes(head[at : at + length]) & unknown
    return None if size == unknown else at + length + size
