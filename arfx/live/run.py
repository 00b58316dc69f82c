"""From what a user asks for to a running session."""

import signal
import threading
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, wait
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from arfx.avatar.vmc import VmcSender
from arfx.errors import ArfxError, suggest
from arfx.files import check_output
from arfx.live.feed import LiveSource, Playback, Webcam
from arfx.live.memory import Memory
from arfx.live.outputs import Sink
from arfx.live.session import Session
from arfx.live.stats import Stats
from arfx.media.camera import DEFAULT_SIZE, find_camera, is_camera
from arfx.plugin.look import EffectLike
from arfx.tracking.tracker import Tracker

SINK_NAMES = ("window", "stage", "virtual", "null")
_GRACE_SECONDS = 10  # for a loop that an effect has hung


def run_live(
    effects: Iterable[EffectLike] | EffectLike = (),
    *,
    source: str | Path | None = None,
    sinks: Iterable[str | Path | Sink] | str | Path | Sink = "window",
    duration: float | None = None,
    size: tuple[int, int] = DEFAULT_SIZE,
    loop: bool = False,
    budget_ms: float = 20,
    camera_delay_ms: float = 33,
    vmc: str | None = None,
    perfect_sync: bool = False,
    tracker: Tracker | None = None,
    calibration: Path | None = None,
    captures: Path | None = None,
    overwrite: bool = False,
    stop: threading.Event | None = None,
) -> Stats:
    """Run until Ctrl-C, the window closes, the file ends, `duration` is up or `stop` is set.

    A sink is "window", "stage", "virtual", "null", a video file to write, or a function that
    takes each Frame and its Scene on the loop's own thread. Windows need the main thread.
    """
    effects = [effects] if isinstance(effects, EffectLike) else list(effects)
    sinks = [sinks] if isinstance(sinks, str | Path) or callable(sinks) else list(sinks)
    if not 1 <= budget_ms <= 1000:
        raise ArfxError(f"the budget must be from 1 to 1000 ms, not {budget_ms:g}")
    if not 0 <= camera_delay_ms <= 200:
        raise ArfxError(f"the camera's delay must be from 0 to 200 ms, not {camera_delay_ms:g}")
    files = [_video_path(sink) for sink in sinks if not callable(sink) and sink not in SINK_NAMES]
    windows = [name for name in ("window", "stage") if name in sinks]
    live_source = _source(source, size, loop)
    inputs = live_source.footage.files if isinstance(live_source, Playback) else []
    for file in files:
        check_output(file, overwrite=overwrite, inputs=inputs)
    if isinstance(live_source, Webcam) and not windows and "virtual" not in sinks:
        find_camera(live_source.name)  # with nobody watching, waiting for one would only hang

    with ExitStack() as stack:
        session = Session(
            live_source,
            tracker or stack.enter_context(Tracker()),
            budget=budget_ms / 1000,
            camera_delay=camera_delay_ms / 1000,
            captures=captures,
            stop=stop,
        )
        signals = stack.enter_context(ExitStack())  # handlers must outlast the session
        stack.callback(session.close)
        if effects:
            session.wardrobe.wear(effects)
        if calibration:
            session.calibrate(calibration)
        memory = Memory(session.notices) if "window" in sinks else None
        if memory:
            _restore(session, memory, look=not effects)
        if vmc is not None:
            sender = stack.enter_context(VmcSender(vmc, perfect_sync=perfect_sync))
            session.pose_sinks.append(sender.send)
        session.outputs.sinks += filter(callable, sinks)
        if "virtual" in sinks:
            session.outputs.start_virtual(live_source.size)
        with ExitStack() as screen:
            display = None
            if windows:
                from arfx.live.window.display import Display

                display = screen.enter_context(closing(Display(session, memory, "stage" in sinks)))
            for file in dict.fromkeys(files):
                session.outputs.start_recording(file, overwrite=overwrite)
            signals.enter_context(_stopping_on_signals(session.stop))
            with _running(session, duration):
                while not session.stop.is_set():
                    display.turn() if display else session.stop.wait(0.5)
    if files and session.outputs.lost_recording:
        raise session.outputs.lost_recording
    return session.stats


def _source(source: str | Path | None, size: tuple[int, int], loop: bool) -> LiveSource:
    if source is None or (isinstance(source, str) and is_camera(source)):
        return Webcam(source, size)
    return Playback(Path(source), loop=loop)


def _video_path(sink: str | Path) -> Path:
    if not Path(sink).suffix:
        raise ArfxError(
            f"{sink}: not a sink or a video's name, like call.mp4. {suggest(str(sink), SINK_NAMES)}"
        )
    return Path(sink)


def _restore(session: Session, memory: Memory, *, look: bool) -> None:
    """Whatever was not asked for this time is as it was last time."""
    if look:
        memory.restore_look(session.wardrobe)
    if isinstance(session.source, Webcam):
        session.source.name = session.source.name or memory.settings.camera
    if not session.calibration and (saved := memory.settings.calibration):
        session.ask(lambda: session.calibrate(Path(saved)))


@contextmanager
def _running(session: Session, duration: float | None) -> Iterator[None]:
    """The loop has its own thread, so dragging or minimising a window never holds it up."""
    outcome: Future[None] = Future()

    def run() -> None:
        try:
            session.run(duration)
        except BaseException as error:
            outcome.set_exception(error)
        else:
            outcome.set_result(None)

    threading.Thread(target=run, name="arfx-live", daemon=True).start()
    try:
        yield
    finally:
        session.stop.set()
        wait([outcome], _GRACE_SECONDS)
    if not outcome.done():
        raise ArfxError("an effect or the tracker has stopped responding")
    outcome.result()


@contextmanager
def _stopping_on_signals(stop: threading.Event) -> Iterator[None]:
    """Ctrl-C, however often it is pressed, only asks to stop, so a recording is finished."""
    names = ("SIGINT", "SIGTERM", "SIGHUP") * (
        threading.current_thread() is threading.main_thread()
    )

    def handle(*_: object) -> None:
        # The handler may interrupt this very thread inside the event's lock.
        threading.Thread(target=stop.set).start()

    before = {
        number: signal.signal(number, handle)
        for number in signal.Signals
        # nohup's wish is respected.
        if number.name in names
        and (number.name, signal.getsignal(number)) != ("SIGHUP", signal.SIG_IGN)
    }
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
