"""What `arfx doctor` examines. Nothing here uses the network."""

import sys
from collections.abc import Callable, Iterator
from contextlib import closing
from typing import NamedTuple

from arfx.errors import ArfxError
from arfx.media.camera import find_camera, list_cameras, read_camera
from arfx.media.virtual_camera import LOAD_DRIVER, VirtualCamera, free_loopback, library
from arfx.models import store
from arfx.render.context import create_context


class Finding(NamedTuple):
    subject: str
    ok: bool
    text: str


def examine() -> Iterator[Finding]:
    checks: dict[str, Callable[[], str]] = {
        "OpenGL": _opengl,
        "Models": _models,
        "Cameras": _cameras,
        "pyvirtualcam": lambda: f"version {library().__version__}",
        "Virtual camera": _virtual_camera,
    }
    for subject, check in checks.items():
        try:
            yield Finding(subject, True, check())
        except (ArfxError, OSError) as error:
            yield Finding(subject, False, str(error))


def _opengl() -> str:
    context = create_context()
    try:
        return f"{context.version_code / 100:.1f} on {context.info['GL_RENDERER']}"
    finally:
        context.release()


def _models() -> str:
    found = [store.find(model) for model in store.DEFAULT_MODELS]
    if missing := found.count(None):
        raise ArfxError(f"{missing} of {len(found)} are missing or damaged. Run: arfx models")
    return f"all {len(found)} are in {', '.join({str(path.parent) for path in found if path})}"


def _cameras() -> str:
    default = find_camera()
    with closing(read_camera(default)) as frames:
        frame = next(frames)
    lines = []
    for number, camera in enumerate(list_cameras()):
        remark = f" (the default; gives {frame.width} x {frame.height})" * (camera == default)
        lines.append(f"{number}: {camera.name}{remark}{' (virtual)' * camera.virtual}")
    return "\n".join(lines)


def _virtual_camera() -> str:
    if sys.platform == "linux":
        # Looking, where opening would set the device's format under a reader's feet.
        node = free_loopback()
        if node.captures:
            raise ArfxError(
                f"{node.path} is not in exclusive mode, so Chrome and Meet won't list it. "
                f"Run: sudo modprobe -r v4l2loopback && {LOAD_DRIVER}"
            )
        return f'"{node.name}" at {node.path}'
    with closing(VirtualCamera(1280, 720)) as camera:
        return f'apps list it as "{camera.name}"'
