"""The camera that Zoom, Meet and Teams see, through pyvirtualcam."""

import os
import platform
import sys
from importlib import import_module
from pathlib import Path
from types import ModuleType

import numpy as np

from arfx.errors import ArfxError
from arfx.media import v4l2
from arfx.media.call_format import fitted, for_calls
from arfx.media.camera import RATE, SYSTEM
from arfx.media.frame import Frame

LOAD_DRIVER = "sudo modprobe v4l2loopback exclusive_caps=1 card_label=arfx"
_SET_UP = {
    "darwin": "Install OBS 30 or later, press Start Virtual Camera in it once, then stop it.",
    "win32": "Install OBS 26 or later, and leave its own virtual camera stopped.",
}
HOW_IT_APPEARS = (
    'It needs OBS installed, and apps list it as "OBS Virtual Camera".'
    if sys.platform in _SET_UP
    else "It needs the v4l2loopback driver. The webcam is off while no app is reading."
)
_DRIVER_PACKAGES = {
    "debian": "sudo apt install v4l2loopback-dkms linux-headers-$(uname -r)",
    "fedora": "sudo dnf install v4l2loopback",  # in RPM Fusion
    "arch": "sudo pacman -S v4l2loopback-dkms linux-headers",
    "suse": "sudo zypper install v4l2loopback-kmp-default",
}


class VirtualCamera:
    def __init__(self, width: int, height: int) -> None:
        pyvirtualcam = library()
        self.size = width + width % 2, height + height % 2
        node = free_loopback() if sys.platform == "linux" else None
        try:
            self._camera = pyvirtualcam.Camera(
                *self.size,
                RATE,
                fmt=pyvirtualcam.PixelFormat.I420,
                device=str(node.path) if node else None,
            )
        except RuntimeError as error:
            reasons = "; ".join(str(error).splitlines())
            fix = _SET_UP.get(sys.platform, "Close whatever else is sending to it.")
            raise ArfxError(f"the virtual camera did not start ({reasons}). {fix}") from error
        self.name: str = node.name if node else self._camera.device
        self.address: str = self._camera.device
        self._buffer = np.empty(self.size[0] * self.size[1] * 3 // 2, np.uint8)
        try:
            self._readers = v4l2.watch_readers(node.path) if node else None
        except OSError:  # out of inotify watches: never idle
            self._readers = None

    def is_read(self) -> bool:
        """Whether an app is reading. True wherever the system does not tell."""
        return self._readers is None or self._readers.present()

    def send(self, frame: Frame) -> None:
        offset = 0
        for plane in fitted(for_calls(frame), *self.size).planes:
            self._buffer[offset : offset + plane.size].reshape(plane.shape)[:] = plane
            offset += plane.size
        self._camera.send(self._buffer)

    def close(self) -> None:
        if self._readers:
            self._readers.close()
            self._readers = None
        self._camera.close()


def library() -> ModuleType:
    """pyvirtualcam, which is an extra because of its licence, the GPL."""
    try:
        return import_module("pyvirtualcam")
    except ImportError as error:
        fix = 'In the arfx folder, run: pip install ".[virtualcam]"'
        raise ArfxError(f"the virtual camera needs pyvirtualcam. {fix}") from error


def free_loopback() -> v4l2.Node:
    for node in v4l2.nodes():
        if node.loopback and not (node.captures or node.outputs):  # another writer left it stuck
            os.close(v4l2.open_as_writer(node.path))
    nodes = v4l2.nodes()
    loopbacks = [node for node in nodes if node.loopback]
    # Without exclusive_caps a device offers both roles, and a producer may be on it already.
    if free := [node for node in loopbacks if node.outputs]:
        return min(free, key=lambda node: (node.name != "arfx", node.captures))
    if loopbacks:
        raise ArfxError(
            f"another program is sending to the virtual camera {loopbacks[0].path}; stop it first"
        )
    if any(node.forbidden for node in nodes):
        raise ArfxError(f"you have no permission to use the virtual camera. {SYSTEM.permission}")
    raise ArfxError(f"the virtual camera needs the v4l2loopback driver. {driver_fix()}")


def driver_fix() -> str:
    """The commands that bring up v4l2loopback on this Linux."""
    kernel = Path("/lib/modules", platform.release(), "modules.dep")
    if kernel.exists() and b"v4l2loopback" in kernel.read_bytes():
        return f"Run: {LOAD_DRIVER}"
    try:
        release = platform.freedesktop_os_release()
    except OSError:
        release = {}
    family = f"{release.get('ID')} {release.get('ID_LIKE')}".split()
    for name, install in _DRIVER_PACKAGES.items():
        if name in family:
            return f"Run: {install} && {LOAD_DRIVER}"
    return f"Install your distribution's v4l2loopback package, then run: {LOAD_DRIVER}"
