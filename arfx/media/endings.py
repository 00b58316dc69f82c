"""Signs in a file's own bytes that its end is missing, for formats whose demuxer doesn't say."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO

_SEGMENT = bytes.fromhex("18538067")  # the id of Matroska's outermost element
_ASF_PROPERTIES = bytes.fromhex("a1dcab8c47a9cf118ee400c00c205365")
_WINDOW = 1 << 17  # more than an Ogg page or an MPEG pack


def ends_early(path: Path, demuxer: str) -> bool:
    if (check := _CHECKS.get(demuxer)) is None:
        return False
    with path.open("rb") as file:
        return check(file)


def matroska_size(path: Path) -> int | None:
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


def _tail(file: BinaryIO) -> bytes:
    file.seek(max(file.seek(0, os.SEEK_END) - _WINDOW, 0))
    return file.read()


def _gif(file: BinaryIO) -> bool:
    return b"\0;" not in _tail(file)[-16:]


def _transport_stream(file: BinaryIO) -> bool:
    """Packets begin with G and take 188 bytes. Camcorders put 4 more before, tuners 16 after."""
    tail = _tail(file)
    layouts = (188, 188), (188, 192), (204, 204)
    whole = any(tail[-last::-step][:2] == b"GG" for last, step in layouts)
    return not whole and any(tail[-188:])  # some recorders pad with zeros


def _program_stream(file: BinaryIO) -> bool:
    """Whether the last pack's packets, each of which states its length, run past the end."""
    tail = _tail(file)
    if (at := tail.rfind(b"\0\0\1\xba")) < 0:
        return False
    header = tail[at : at + 14].ljust(14, b"\0")
    at += 14 + (header[13] & 7) if header[4] & 0x40 else 12  # MPEG-2's or MPEG-1's
    while b"\0\0\1\xbb" <= tail[at : at + 4] <= b"\0\0\1\xff":
        at += 6 + int.from_bytes(tail[at + 4 : at + 6])
    return at > len(tail)


def _ogg(file: BinaryIO) -> bool:
    """The last page must be whole, and flagged as its stream's last (RFC 3533)."""
    tail = _tail(file)
    page = tail[tail.rfind(b"OggS\0") :]
    if len(page) < 27:
        return True
    body = 27 + page[26]
    return not page[5] & 4 or len(page) < body + sum(page[27:body])


def _asf(file: BinaryIO) -> bool:
    """The header states the file's size, unless it is flagged as a broadcast."""
    properties = file.read(_WINDOW).partition(_ASF_PROPERTIES)[2]
    if len(properties) < 76 or properties[72] & 1:
        return False
    return int.from_bytes(properties[24:32], "little") > file.seek(0, os.SEEK_END)


_CHECKS: dict[str, Callable[[BinaryIO], bool]] = {
    "gif": _gif,
    "mpegts": _transport_stream,
    "mpeg": _program_stream,
    "ogg": _ogg,
    "asf": _asf,
}
