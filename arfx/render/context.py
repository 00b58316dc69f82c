"""An OpenGL 3.3 core context that needs no window."""

import ctypes
import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

import moderngl

from arfx.errors import ArfxError

# EGL comes first on Linux: it needs no display. Naming the versioned libraries spares a
# search through ldconfig. An empty choice is the system's own: GLX, WGL or CGL.
_EGL = {"backend": "egl", "libgl": "libGL.so.1", "libegl": "libEGL.so.1"}
_CHOICES: list[dict[str, Any]] = (
    [_EGL, {}, *({**_EGL, "device_index": index} for index in (1, 2))]
    if sys.platform == "linux"
    else [{}]
)
_FIX = (
    "On Debian or Ubuntu: sudo apt install libegl1 libgl1 libgl1-mesa-dri"
    if sys.platform == "linux"
    else "Update the graphics driver."
)


def create_context() -> moderngl.Context:
    """Use it inside `with`. Its `gc()` frees the objects that nothing refers to."""
    reasons = []
    for choice in _CHOICES:
        try:
            context = moderngl.create_context(require=330, standalone=True, **choice)
        except Exception as error:  # glcontext raises the base class
            reasons.append(str(error))
        else:
            context.gc_mode = "context_gc"
            _spread_rasterisers()
            if sys.platform == "win32":
                # WGL would leave it tied to this thread, and no other could then enter it.
                ctypes.windll.opengl32.wglMakeCurrent(None, None)
            return context
    raise ArfxError(f"OpenGL 3.3 is not available ({reasons[0]}). {_FIX}")


def _spread_rasterisers() -> None:
    """Give each of llvmpipe's threads a core of its own.

    Their bursts are too short for the scheduler to move them apart, so they would take turns.
    """
    if sys.platform != "linux":
        return
    cores = sorted(os.sched_getaffinity(0))
    for thread in Path("/proc/self/task").glob("*"):
        with suppress(OSError):  # a thread may end meanwhile
            pool, _, index = (thread / "comm").read_bytes().strip().partition(b"-")
            if pool == b"llvmpipe":
                os.sched_setaffinity(int(thread.name), [cores[int(index) % len(cores)]])
