"""Keeping OpenCV's thread pool asleep during small jobs.

It wakes its workers for a 96-pixel picture too, and they then spin: on two cores that added 40% to
the tracker's CPU time and saved none. The setting is global, so it is put back afterwards.
"""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock

import cv2

_LOCK = Lock()
_users, _threads = 0, 1


@contextmanager
def serial_opencv() -> Iterator[None]:
    """Also a decorator. Blocks may overlap, on any threads."""
    global _users, _threads
    with _LOCK:
        # Only the pool of OpenCV's Linux builds is known to switch for free.
        if not _users and sys.platform == "linux" and (_threads := cv2.getNumThreads()) > 1:
            cv2.setNumThreads(0)  # 1 would end the workers; 0 leaves them waiting
        _users += 1
    try:
        yield
    finally:
        with _LOCK:
            _users -= 1
            if not _users and _threads > 1:
                cv2.setNumThreads(_threads)
