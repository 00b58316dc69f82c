"""Finding webcams and reading them, through FFmpeg's capture devices."""

import errno
import sys
import time
from collections import Counter
from collections.abc import Generator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import av
from av.container import InputContainer
from av.stream import Stream

from arfx.errors import ArfxError
from arfx.media import v4l2
from arfx.media.convert import from_av
from arfx.media.frame import Frame

DEFAULT_SIZE = (1280, 720)
RATE = 30
_SMOOTH_RATE = 24  # below this, a smaller picture at the full rate is the better choice
_LONGEST_SILENCE = 5.0  # seconds
_VIRTUAL_NAMES = ("OBS Virtual Camera", "Unity Video Capture")


class _System(NamedTuple):
    format: str
    address: str  # how a device's identifier is given to FFmpeg
    preferred: dict[str, str]  # most USB webcams reach 30 fps at 720p only with MJPEG
    always: dict[str, str]
    permission: str


_SYSTEMS = {
    "linux": _System(
        "v4l2",
        "{}",
        {"input_format": "mjpeg"},
        {},
        "Run `sudo usermod -aG video $USER`, then log out and in.",
    ),
    "darwin": _System(
        "avfoundation",
        "{}:none",
        {"pixel_format": "nv12"},
        {"framerate": str(RATE)},  # FFmpeg's default of 29.97 is refused
        "Allow your terminal in System Settings > Privacy & Security > Camera.",
    ),
    "win32": _System(
        "dshow",
        "video={}",
        {"vcodec": "mjpeg"},
        {"rtbufsize": "32M"},
        "Allow desktop apps in Settings > Privacy & security > Camera.",
    ),
}
SYSTEM = _SYSTEMS.get(sys.platform, _SYSTEMS["linux"])


class Device(NamedTuple):
    name: str
    address: str
    virtual: bool = False


def list_cameras() -> list[Device]:
    """Real cameras first. Those that share a name are numbered."""
    if SYSTEM.format == "v4l2":
        found = [Device(n.name, str(n.path), n.loopback) for n in v4l2.nodes() if n.captures]
    else:
        found = []
        with suppress(av.FFmpegError):  # DirectShow reports an empty list as an error
            found = [
                Device(device.description, device.name, device.description in _VIRTUAL_NAMES)
                for device in av.enumerate_input_devices(SYSTEM.format)
                if "video" in device.media_types
                and not device.description.startswith("Capture screen")
            ]
    seen: Counter[str] = Counter()
    named = []
    for device in found:
        seen[device.name] += 1
        suffix = f" ({seen[device.name]})" if seen[device.name] > 1 else ""
        named.append(device._replace(name=device.name + suffix))
    return sorted(named, key=lambda device: device.virtual)


def is_camera(source: str) -> bool:
    """Whether a user's word for a source means a camera rather than footage."""
    path = Path(source)
    if source.startswith("/dev/video") or path.is_char_device():
        return True
    suffix = path.suffix[1:]
    looks_like_file = len(path.parts) > 1 or (suffix.isalnum() and suffix[0].isalpha())
    if path.exists() or looks_like_file:
        return not path.exists() and any(source == camera.name for camera in list_cameras())
    return True


def find_camera(wanted: str | None = None) -> Device:
    """By name, number in the list, device file or part of a name; else the first real camera."""
    cameras = list_cameras()
    if wanted is None:
        matches = [camera for camera in cameras if not camera.virtual]
    elif wanted.isdecimal():
        matches = cameras[int(wanted) :]
    else:
        address = str(Path(wanted).resolve())
        matches = [c for c in cameras if wanted == c.name or address == c.address]
        matches += [c for c in cameras if wanted.casefold() in c.name.casefold()]
    if matches:
        return matches[0]
    problem = "no camera is connected" if wanted is None else f"camera {wanted!r} is not connected"
    if SYSTEM.format == "v4l2" and any(node.forbidden for node in v4l2.nodes()):
        raise ArfxError(f"you have no permission to use the camera. {SYSTEM.permission}")
    others = ", ".join(repr(camera.name) for camera in cameras)
    advice = f"The others are {others}" if others else "Plug one in, and check its privacy switch"
    raise ArfxError(f"{problem}. {advice}")


def read_camera(
    device: Device, size: tuple[int, int] = DEFAULT_SIZE
) -> Generator[Frame, None, None]:
    """Frames as near to `size` as the camera gives smoothly, timed on `time.monotonic`.

    The driver queues whatever is not read, so a slow reader needs a thread that keeps the newest.
    """
    clock = CaptureClock()
    with _open(device, size) as container:
        decoder = container.streams.video[0].codec_context
        heard_at = time.monotonic()
        while True:
            try:
                packet, stamp = _next_packet(container)
                captured = clock.time_of(stamp, time.monotonic())
                pictures = decoder.decode(packet) if packet.size else []
            except (av.BlockingIOError, av.InvalidDataError) as error:
                # AVFoundation has no frame yet, or USB garbled one. Unplugged, a camera on
                # macOS has no frame for ever.
                if time.monotonic() - heard_at > _LONGEST_SILENCE:
                    raise ArfxError(f"camera {device.name!r} was lost (it is silent)") from error
                time.sleep(0.002)
            except av.FFmpegError as error:
                raise ArfxError(f"camera {device.name!r} was lost ({error.strerror})") from error
            else:
                yield from (from_av(picture, captured) for picture in pictures)
                heard_at = time.monotonic()


def _next_packet(container: InputContainer) -> tuple["av.Packet[Stream]", float | None]:
    """A copy, since the original lies in the driver's memory, which closing the camera frees."""
    original = next(container.demux(container.streams.video[0]))
    if original.pts is None and not original.size:
        raise av.EOFError(errno.EIO, "it stopped sending")
    packet = av.Packet(original.size)
    packet.update(bytes(original))
    return packet, None if original.pts is None else float(original.pts * original.time_base)


class CaptureClock:
    """Puts the camera's timestamps, whatever their origin, on `time.monotonic`."""

    def __init__(self) -> None:
        self._offset: float | None = None

    def time_of(self, stamp: float | None, now: float) -> float:
        if stamp is None:
            return now
        # No frame is captured after it arrives, and one a second old means the stamps jumped.
        if self._offset is None or not 0 <= now - (stamp + self._offset) < 1:
            self._offset = now - stamp
        return stamp + self._offset


def _open(device: Device, size: tuple[int, int]) -> InputContainer:
    """The first mode that runs smoothly, or failing that the fastest."""
    sized = [
        {"video_size": f"{width}x{height}", "framerate": str(RATE), **encoding}
        for width, height in dict.fromkeys([size, (640, 480)])
        for encoding in (SYSTEM.preferred, {})
    ]
    slow: list[tuple[float, dict[str, str]]] = []
    try:
        for mode in sized:
            with suppress(av.FFmpegError):
                container = _open_mode(device, mode)
                rate = float(container.streams.video[0].average_rate or RATE)
                if rate >= _SMOOTH_RATE:
                    return container
                container.close()
                slow.append((rate, mode))
        return _open_mode(device, max(slow, key=lambda tried: tried[0])[1] if slow else {})
    except av.FFmpegError as error:
        if error.errno == errno.EBUSY:
            cause = "is in use by another app. Close it there, or choose the virtual camera there"
        else:
            cause = (
                f"cannot be opened ({error.strerror}). Close other apps that use it. "
                f"{SYSTEM.permission}"
            )
        raise ArfxError(f"camera {device.name!r} {cause}") from error


def _open_mode(device: Device, mode: dict[str, str]) -> InputContainer:
    # Probing would hold back the first frames; the device has already said what it sends.
    options = {"probesize": "32", "analyzeduration": "0", **SYSTEM.always, **mode}
    address = SYSTEM.address.format(device.address)
    # As plain `options` the size would reach the decoder too, though the driver may give another.
    return av.open(address, format=SYSTEM.format, container_options=options)
