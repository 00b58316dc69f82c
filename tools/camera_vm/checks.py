"""Runs inside the machine: vivid is /dev/video0, the virtual camera 10 and a fake webcam 11."""

import fcntl
import os
import re
import signal
import struct
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing, contextmanager, suppress
from itertools import islice
from pathlib import Path
from tempfile import NamedTemporaryFile

import numpy as np
from PIL import Image

from arfx.geometry import Floats, Pixels
from arfx.live.card import card
from arfx.media import v4l2
from arfx.media.camera import find_camera, list_cameras, read_camera
from arfx.media.virtual_camera import VirtualCamera, free_loopback, library
from arfx.resources import ASSETS
from tools.camera_vm.__main__ import PASSED

VIVID, VIRTUAL, WEBCAM = "/dev/video0", "/dev/video10", "/dev/video11"
WIDTH, HEIGHT = 640, 360
PATCHES = [(200, 40, 40), (40, 200, 40), (40, 40, 200), (224, 172, 140)]
_SET_CONTROL, _VIVID_DISCONNECT = 0xC008561C, 0x00F0F041
FFMPEG = ["ffmpeg", "-nostdin", "-v", "error"]


def wait_for(what: str, condition: Callable[[], bool], seconds: float = 240) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, f"timed out waiting until {what}"
        time.sleep(0.2)
    print(f"  {what}", flush=True)


class Live:
    def __init__(self, process: subprocess.Popen[bytes], log: Path) -> None:
        self.process, self.log = process, log

    def holds(self, device: str) -> bool:
        assert self.process.poll() is None, self.log.read_text()
        for descriptor in Path(f"/proc/{self.process.pid}/fd").iterdir():
            with suppress(FileNotFoundError):
                if str(descriptor.readlink()) == device:
                    return True
        return False

    def said(self, words: str) -> bool:
        assert self.process.poll() is None, self.log.read_text()
        return words in self.log.read_text()

    def is_calm(self) -> bool:
        before = self.activity()[0]
        time.sleep(2)
        return bool(self.activity()[0] - before < 0.5)

    def activity(self) -> Floats:
        """Seconds of CPU and wake-ups so far, over all its threads."""
        folder = Path(f"/proc/{self.process.pid}")
        ticks = sum(map(int, (folder / "stat").read_text().split()[13:15]))
        threads = "".join(file.read_text() for file in folder.glob("task/*/status"))
        wakes = sum(map(int, re.findall(r"\nvoluntary_ctxt_switches:\s(\d+)", threads)))
        return np.array([ticks / os.sysconf("SC_CLK_TCK"), wakes])


@contextmanager
def live(*arguments: str) -> Iterator[Live]:
    command = [sys.executable, "-m", "arfx", "live", "--sink", "virtual", *arguments]
    command += ["--size", f"{WIDTH}x{HEIGHT}", "--budget-ms", "1000"]
    with NamedTemporaryFile() as log, subprocess.Popen(command, stderr=log) as process:
        try:
            running = Live(process, Path(log.name))
            wait_for("arfx waits for a reader", lambda: running.said("No app is reading"))
            yield running
        finally:
            process.send_signal(signal.SIGINT)
            process.wait()
            print("".join(f"  | {line}\n" for line in Path(log.name).read_text().splitlines()))
    assert process.returncode == 0
    assert "arfx" not in [camera.name for camera in list_cameras()], "the device was not released"


@contextmanager
def ffmpeg(*arguments: str) -> Iterator[subprocess.Popen[bytes]]:
    """It ends by being killed, as an app that crashes does."""
    with subprocess.Popen([*FFMPEG, *arguments], stdout=subprocess.PIPE) as process:
        try:
            yield process
        finally:
            process.kill()


@contextmanager
def reading() -> Iterator[Callable[[], Pixels]]:
    """FFmpeg as the call app, with its own idea of the colours."""
    output = ["-fps_mode", "passthrough", "-f", "rawvideo", "-pix_fmt", "rgb24", "-"]
    with ffmpeg("-f", "v4l2", "-i", VIRTUAL, *output) as reader:

        def read() -> Pixels:
            assert reader.stdout
            data = reader.stdout.read(WIDTH * HEIGHT * 3)
            return np.frombuffer(data, np.uint8).reshape(HEIGHT, WIDTH, 3).astype(int)

        yield read


def is_card(picture: Pixels) -> bool:
    return bool(np.abs(picture - card(WIDTH, HEIGHT).to_rgb()).mean() < 3)


def capture() -> None:
    """vivid is listed, opens in a smooth mode, and its frames carry their times."""
    assert [camera.name for camera in list_cameras()] == ["vivid"]
    with closing(read_camera(find_camera())) as frames:
        taken = list(islice(frames, 30))
    steps = np.diff([frame.time or 0 for frame in taken])
    print(f"  {taken[0].width} x {taken[0].height}, a frame every {np.median(steps):.4f} s")
    assert (steps > 0).all()
    assert 1 / 31 < np.median(steps) < 1 / 24
    assert taken[0].to_rgb().std() > 40, "frames must outlive the camera"


def restart() -> None:
    """The virtual camera is free again after each run, and after another program's."""
    for _ in range(2):
        with closing(VirtualCamera(WIDTH, HEIGHT)) as virtual:
            virtual.send(card(WIDTH, HEIGHT))
            assert not virtual.is_read()
            with reading() as read:
                with ThreadPoolExecutor(1) as pool:
                    picture = pool.submit(read)
                    while not wait([picture], 0.1).done:
                        virtual.send(card(WIDTH, HEIGHT))
                assert is_card(picture.result())
                assert virtual.is_read()
        assert any(node.outputs and str(node.path) == VIRTUAL for node in v4l2.nodes())
    with library().Camera(64, 64, 30, device=VIRTUAL) as other:
        other.send(np.zeros((64, 64, 3), np.uint8))
    assert str(free_loopback().path) == VIRTUAL


def doctor() -> None:
    """It finds the camera and the driver."""
    report = subprocess.check_output([sys.executable, "-m", "arfx", "doctor"], text=True)
    print(report)
    assert "vivid" in report
    assert VIRTUAL in report


def call() -> None:
    """Idle until read; then lipstick, true colours and no mirroring; idle again afterwards."""
    scene = Image.new("RGB", (WIDTH, HEIGHT), "gray")
    scene.paste(Image.open(ASSETS / "portrait.jpg").crop((120, 20, 330, 230)).resize((360, 360)))
    for index, color in enumerate(PATCHES):
        scene.paste(color, (540, 90 * index, WIDTH, 90 * index + 90))
    scene.save("/tmp/scene.png")
    show = ["-re", "-loop", "1", "-framerate", "2", "-i", "/tmp/scene.png", "-pix_fmt", "yuv420p"]
    with ffmpeg(*show, "-f", "v4l2", WEBCAM):
        wait_for("the webcam is there", lambda: len(list_cameras()) == 2)
        with live("--source", "Webcam", "-e", "lipstick:color=#2040ff") as arfx:
            for _ in range(2):
                wait_for("the webcam is free", lambda: not arfx.holds(WEBCAM))
                wait_for("the last frame's tracking is over", arfx.is_calm)
                before = arfx.activity()
                time.sleep(10)
                cpu, wakes = (arfx.activity() - before) / 10
                # The share of CPU depends on the emulator and its host; the wake-ups don't.
                print(f"  idle at {wakes:.1f} wake-ups a second, {cpu:.1%} of an emulated core")
                assert wakes < 15
                with reading() as read:
                    assert is_card(read()), "a new reader saw an old picture"
                    wait_for("the reader sees the webcam", lambda: not is_card(read()))
                    assert arfx.holds(WEBCAM)
                    picture = read()
                error = np.abs(picture[45::90, 590] - PATCHES).max()
                blue = (picture[:, :360, 2] - np.asarray(scene)[:, :360, 2] > 30).sum()
                print(f"  colours within {error} of 255, {blue} pixels of lipstick")
                assert error <= 4
                assert 100 < blue < 3000


def faults() -> None:
    """A busy or unplugged camera gives a message and the card, and comes back by itself."""
    with live("--source", "vivid") as arfx, closing(read_camera(find_camera())) as other_app:
        next(other_app)
        with reading() as read:
            wait_for("arfx says it is busy", lambda: is_card(read()) and arfx.said("in use"))
            other_app.close()
            wait_for("the picture comes", lambda: not is_card(read()))
            # vivid stays unplugged until its last user closes it.
            with Path(VIVID).open("rb") as plug:
                fcntl.ioctl(plug, _SET_CONTROL, struct.pack("Ii", _VIVID_DISCONNECT, 1))
                wait_for("the card is held", lambda: is_card(read()) and arfx.said("was lost"))
            wait_for("the picture comes back", lambda: not is_card(read()))


if __name__ == "__main__":
    for check in (capture, restart, doctor, call, faults):
        if check.__name__ in sys.argv[1:] or not sys.argv[1:]:
            print(f"{check.__name__}: {check.__doc__}", flush=True)
            check()
    print(PASSED)
