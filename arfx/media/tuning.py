"""Two settings of the whole process, without which a frame takes up to twice as long."""

import ctypes
import os
import platform

import cv2
import numpy as np


def tune_process() -> None:
    """Call it once, early: changing OpenCV's threads while another thread uses it can crash."""
    # glibc keeps freed blocks for reuse up to the size of the largest it has seen. Until then each
    # picture-sized array is mapped afresh, and its page faults cost more than the work done on it.
    np.empty(30 << 20, np.uint8)
    # OpenCV wakes its workers for a 96-pixel picture too. They then spin, on the cores that
    # software OpenGL and the encoder need.
    if "OPENCV_FOR_THREADS_NUM" not in os.environ:
        cv2.setNumThreads(1)


def release_memory() -> None:
    """Hand freed blocks back. glibc keeps them for the threads that made them, even dead ones."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
