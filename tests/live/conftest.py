import queue
import textwrap
import threading
import time
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from arfx.live.session import Session
from arfx.media.call_format import for_calls
from arfx.media.frame import Frame
from arfx.media.writer import VideoWriter
from arfx.tracking.tracker import Tracker


def _until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return result


@pytest.fixture(scope="session")
def until():
    return _until


@pytest.fixture(scope="session")
def picture(portrait):
    """The portrait's face at 320 x 240, moved right by so many pixels, with a red left edge."""

    def make(shift=0):
        moved = np.array([[1.0, 0, shift - 64], [0, 1, 0]])
        rgb = cv2.warpAffine(portrait, moved, (320, 240), borderMode=cv2.BORDER_REFLECT)
        rgb[:, :24] = (220, 30, 30)
        return for_calls(Frame.of(rgb))

    return make


@pytest.fixture(scope="session")
def clip(tmp_path_factory, picture):
    """40 frames at 30 fps."""
    path = tmp_path_factory.mktemp("live") / "clip.mp4"
    with VideoWriter(path, rate=30) as writer:
        for index in range(40):
            writer.write(picture(10 * np.sin(index / 40 * 2 * np.pi)))
    return path


@pytest.fixture
def install(user_folder):
    """Install a whole-frame effect whose `process` has this body."""

    def make(name, body="return frame, scene", *, setup="pass", manifest=""):
        folder = user_folder / "effects" / name
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "effect.toml").write_text(f'version = 1\npython = "effect.py"\n{manifest}\n')
        (folder / "effect.py").write_text(
            "from arfx.geometry import Box\n"
            "from arfx.plugin.effect import Effect\n"
            "class It(Effect):\n"
            f"    def setup(self, canvas):\n{textwrap.indent(setup, ' ' * 8)}\n"
            f"    def process(self, frame, scene):\n{textwrap.indent(body, ' ' * 8)}\n"
        )
        return folder

    return make


class HandFed:
    """A camera that gives what the test puts in it: a frame, or an error to raise."""

    size, reconnects, is_open = (320, 240), True, False

    def __init__(self):
        self.items = queue.SimpleQueue()

    def frames(self, stop):
        self.is_open = True
        try:
            while not stop.is_set():
                try:
                    item = self.items.get(timeout=0.02)
                except queue.Empty:
                    continue
                if isinstance(item, Exception):
                    raise item
                yield item
        finally:
            self.is_open = False


class GatedTracker(Tracker):
    """The real tracker, which a test can hold up or break."""

    def __init__(self):
        super().__init__()
        self.gate, self.fault = threading.Event(), None
        self.gate.set()

    def track(self, picture, time=None):
        self.gate.wait()
        if self.fault:
            raise self.fault
        return super().track(picture, time)


@pytest.fixture
def call(picture, tmp_path, monkeypatch):
    """A running session, fed a frame at a time, with a budget that no machine overruns."""
    monkeypatch.setattr("arfx.live.session._TICK", 0.005)
    monkeypatch.setattr("arfx.live.session._SILENCE", 1000)
    camera, tracker, shown = HandFed(), GatedTracker(), queue.SimpleQueue()
    session = Session(camera, tracker, budget=100, captures=tmp_path / "captures")
    session.outputs.sinks.append(lambda frame, scene: shown.put((frame, scene)))
    times = (100 + index / 30 for index in range(10**6))

    def do(request, *arguments):
        done = threading.Event()
        session.ask(lambda: request(*arguments))
        session.ask(done.set)
        assert done.wait(120)

    def feed(shift=0):
        camera.items.put(Frame.of(picture(shift), next(times)))

    def step(shift=0):
        feed(shift)
        result = shown.get(timeout=120)
        do(lambda: None)
        return result

    thread = threading.Thread(target=session.run)
    thread.start()
    yield SimpleNamespace(
        session=session,
        wardrobe=session.wardrobe,
        camera=camera,
        tracker=tracker,
        shown=shown,
        do=do,
        feed=feed,
        step=step,
    )
    tracker.gate.set()
    session.stop.set()
    thread.join()
    session.close()


@pytest.fixture
def driver(monkeypatch, tmp_path):
    """pyvirtualcam over a backend that keeps what it is sent. Readers open a plain file."""
    import pyvirtualcam.camera

    from arfx.media import v4l2

    state = SimpleNamespace(path=tmp_path / "video10", sent=[], closed=False)
    state.path.touch()

    class Backend:
        def __init__(self, *, width, height, device, **_):
            self.device, self._shape = lambda: device, (height * 3 // 2, width)

        def send(self, data):
            state.sent.append(cv2.cvtColor(data.reshape(self._shape), cv2.COLOR_YUV2RGB_I420))

        def close(self):
            state.closed = True

    monkeypatch.setattr(pyvirtualcam.camera, "BACKENDS", {"kept": Backend})
    node = v4l2.Node(state.path, "arfx", outputs=True, loopback=True)
    monkeypatch.setattr(v4l2, "nodes", lambda: [node])
    return state
