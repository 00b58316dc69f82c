"""Opening a local video, and its packets on one timeline."""

from collections import Counter
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path

import av
from av.container import InputContainer
from av.stream import Stream

from arfx.errors import ArfxError
from arfx.media.source import MAX_SIDE

Packet = av.Packet  # of any kind of stream

# Formats that hold their own pictures. Playlists (HLS, DASH, concat) name other files and URLs.
_FORMATS = (
    "mov,matroska,avi,mpeg,mpegts,mpegvideo,mxf,flv,asf,ogg,dv,nut,ivf,obu,rm,wtv,"
    "yuv4mpegpipe,h264,hevc,m4v,mjpeg,mpjpeg,dnxhd,vc1,gif,apng"
)
# Keeps the probe from decoding a picture that will be refused. Decoders pad the rows.
DECODER_LIMITS = {"max_pixels": str((MAX_SIDE + 128) ** 2)}
# A stream that may be spliced has been, where its clock steps back or leaps this many seconds.
_LEAP = 10


def local_url(path: Path) -> str:
    """Without the prefix, FFmpeg would take what precedes a colon for a protocol."""
    return f"file:{path.absolute()}"


def open_input(path: Path) -> InputContainer:
    try:
        return av.open(
            local_url(path),
            "r",
            options=DECODER_LIMITS,
            container_options={"protocol_whitelist": "file", "format_whitelist": _FORMATS},
            metadata_errors="replace",
        )
    except av.FFmpegError as error:
        raise ArfxError(
            f"{path}: not a video or picture that arfx reads, or damaged or cut off "
            f"so that not even its start (0.00 s) can be found ({error.strerror})"
        ) from error


def origin(container: InputContainer) -> Fraction:
    """The file's time that counts as 0. MPEG's clocks start anywhere; others' small delays stay."""
    start = Fraction(container.start_time or 0, av.time_base)
    return Fraction(0) if -0.1 < start < 1 and not may_be_spliced(container) else start


def may_be_spliced(container: InputContainer) -> bool:
    return container.format.name in ("mpegts", "mpeg")


def packets(container: InputContainer) -> Iterator["Packet[Stream]"]:
    """Every stream's packets, their times counted from the origin and run on across splices."""
    spliced = may_be_spliced(container)
    # All streams share the shift of each splice, which keeps them in sync.
    shifts = [-origin(container)]
    splices: Counter[int] = Counter()
    previous: dict[int, tuple[Fraction, Fraction]] = {}
    for packet in container.demux():
        if not packet.size and packet.pts is None:
            continue
        index, unit = packet.stream_index, packet.time_base
        if spliced and packet.dts is not None and packet.stream.type in ("video", "audio"):
            clock = packet.dts * unit
            began, ended = previous.get(index, (clock, clock))
            if not began - Fraction(1, 10) <= clock < ended + _LEAP:
                splices[index] += 1
                if splices[index] == len(shifts):
                    shifts.append(shifts[-1] + ended - clock)
            previous[index] = clock, clock + (packet.duration or 0) * unit
        if shift := shifts[splices[index] if index in previous else -1]:
            move(packet, round(shift / unit))
        yield packet


def move(packet: "Packet[Stream]", ticks: int) -> None:
    if packet.pts is not None:
        packet.pts += ticks
    if packet.dts is not None:
        packet.dts += ticks
