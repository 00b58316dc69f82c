"""Linux's video devices, and whether an app is reading a v4l2loopback one."""

import ctypes
import errno
import os
import struct
import sys
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, Protocol

# From linux/videodev2.h, v4l2loopback.c and linux/inotify.h.
_QUERY_CAPABILITIES, _SUBSCRIBE_EVENT, _DEQUEUE_EVENT = 0x80685600, 0x4020565A, 0x80885659
_CAPABILITIES = struct.Struct("16s32s32sIII12x")
_CAPTURE, _OUTPUT = 0x1, 0x2
_STREAM_ON, _OUTPUT_BUFFERS = 0x40045612, 2
_CLIENT_USAGE, _SEND_INITIAL, _EVENT_SIZE = 0x10E00001, 1, 136
_OPENED, _CLOSED = 0x20, 0x08 | 0x10
_NOTICE = struct.Struct("iIII")


class Node(NamedTuple):
    path: Path
    name: str
    captures: bool = False
    outputs: bool = False
    loopback: bool = False
    forbidden: bool = False  # this user may not open it


def nodes() -> list[Node]:
    """Every /dev/videoN, in order. A webcam also has nodes that neither capture nor output."""
    paths = sorted(Path("/dev").glob("video[0-9]*"), key=lambda path: (len(path.name), path.name))
    found = []
    for path in paths:
        try:
            found.append(_describe(path))
        except OSError as error:
            found.append(Node(path, str(path), forbidden=error.errno == errno.EACCES))
    return found


def _describe(path: Path) -> Node:
    descriptor = _open(path)
    try:
        answer = _control(descriptor, _QUERY_CAPABILITIES, bytes(_CAPABILITIES.size))
    finally:
        os.close(descriptor)
    driver, card, _, _, _, can = _CAPABILITIES.unpack(answer)
    name = card.partition(b"\0")[0].decode(errors="replace").strip()
    loopback = driver.startswith(b"v4l2 loopback")
    return Node(path, name, bool(can & _CAPTURE), bool(can & _OUTPUT), loopback)


def _open(path: Path) -> int:
    assert sys.platform == "linux"
    return os.open(path, os.O_RDWR | os.O_NONBLOCK)


def _control(descriptor: int, request: int, argument: bytes) -> bytes:
    assert sys.platform == "linux"
    import fcntl

    return fcntl.ioctl(descriptor, request, argument)


class Readers(Protocol):
    def present(self) -> bool: ...

    def close(self) -> None: ...


def watch_readers(path: Path) -> Readers:
    """Call this once the producer has the device open."""
    try:
        return StreamEvents(path)
    except OSError:  # v4l2loopback has the event from 0.13 on
        return OpenCount(path, open_as_writer(path))


def open_as_writer(path: Path) -> int:
    """A descriptor whose closing, even by a crash, tells v4l2loopback 0.12 that the writer left.

    That version notices only writers that have started a stream. After one that just calls
    write(), as pyvirtualcam does, it refuses every other until the module is loaded again.
    """
    descriptor = _open(path)
    with suppress(OSError):  # the driver marks the descriptor before anything can fail
        _control(descriptor, _STREAM_ON, struct.pack("i", _OUTPUT_BUFFERS))
    return descriptor


class StreamEvents:
    """The driver's own word on whether a reader is streaming."""

    def __init__(self, path: Path) -> None:
        self._descriptor = _open(path)
        self._streaming = False
        try:
            subscription = struct.pack("III20x", _CLIENT_USAGE, 0, _SEND_INITIAL)
            _control(self._descriptor, _SUBSCRIBE_EVENT, subscription)
        except OSError:
            self.close()
            raise

    def present(self) -> bool:
        with suppress(OSError):  # the queue is empty
            while True:
                event = _control(self._descriptor, _DEQUEUE_EVENT, bytes(_EVENT_SIZE))
                self._streaming = struct.unpack_from("I", event, 8)[0] != 0
        return self._streaming

    def close(self) -> None:
        os.close(self._descriptor)


class OpenCount:
    """Counts anyone's opens and closes of a file from now on. It takes over `writer`."""

    def __init__(self, path: Path, writer: int) -> None:
        self._writer = writer
        assert sys.platform == "linux"
        libc = ctypes.CDLL(None, use_errno=True)
        self._descriptor = libc.inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC)
        # inotify merges equal events that follow each other. With the folder watched too, its
        # events come between the file's, and each of those is kept.
        self._watch, folder = (
            libc.inotify_add_watch(self._descriptor, os.fsencode(watched), _OPENED | _CLOSED)
            for watched in (path, path.parent)
        )
        if min(self._watch, folder) < 0:
            number = ctypes.get_errno()
            with suppress(OSError):
                self.close()
            raise OSError(number, os.strerror(number), str(path))
        self._count = 0

    def present(self) -> bool:
        notices, offset = b"", 0
        with suppress(BlockingIOError):
            while True:
                notices += os.read(self._descriptor, 1 << 16)
        while offset < len(notices):
            watch, kind, _, name_size = _NOTICE.unpack_from(notices, offset)
            offset += _NOTICE.size + name_size
            if watch == self._watch:
                self._count = max(self._count + bool(kind & _OPENED) - bool(kind & _CLOSED), 0)
        return self._count > 0

    def close(self) -> None:
        os.close(self._writer)
        os.close(self._descriptor)
