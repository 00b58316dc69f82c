"""The main thread's side of a session: it draws the windows, between the session's frames."""

import time

import glfw

from arfx.errors import ArfxError
from arfx.live.controls import Controls
from arfx.live.memory import Memory
from arfx.live.session import Session
from arfx.live.window.app import App
from arfx.live.window.stage import Stage
from arfx.live.window.surface import glfw_problem

_LONGEST_WAIT = 0.05  # seconds; controls stay lively with no frames coming
_INPUT_WAIT = 0.005  # Dear ImGui takes one queued key press for each drawing
_ASLEEP_WAIT = 0.25
_REMEMBER_EVERY = 1.0


class Display:
    """With a `memory` it opens the control window."""

    def __init__(self, session: Session, memory: Memory | None, stage: bool) -> None:
        self._session = session
        self._controls = Controls(session, memory) if memory else None
        self._undrawn = 0  # frames since the preview was drawn
        self._remembered_at = 0.0
        self._asleep = False
        glfw.ERROR_REPORTING = "ignore"  # failures are read with glfw_problem
        glfw.init_hint(glfw.COCOA_CHDIR_RESOURCES, False)
        if not glfw.init():
            raise ArfxError(
                f"cannot open a window: {glfw_problem()}. "
                "With no screen, use --sink virtual or --sink FILE"
            )
        try:
            self._stage = Stage(*session.source.size) if stage else None
            self._app = App(self._controls) if self._controls else None
        except BaseException:
            glfw.terminate()
            raise
        session.outputs.watched = True

    def turn(self) -> None:
        session, outputs = self._session, self._session.outputs
        patience = _INPUT_WAIT if self._app and self._app.has_input else _LONGEST_WAIT
        self._undrawn += outputs.fresh.wait(_ASLEEP_WAIT if self._asleep else patience)
        outputs.fresh.clear()
        glfw.poll_events()
        windows = [window for window in (self._stage, self._app) if window]
        if any(glfw.window_should_close(window.surface.handle) for window in windows):
            session.stop.set()
        # Streaming software can capture a stage that is minimised.
        self._asleep = all(window is self._app and window.surface.minimised for window in windows)
        outputs.watched = not self._asleep
        frame = outputs.shown.frame if outputs.shown else session.card
        if self._stage:
            self._stage.draw(frame)
        due = self._undrawn >= session.governor.preview_every
        if self._app and not self._app.surface.minimised and (due or self._app.is_stale()):
            self._app.draw(frame)
            self._undrawn = 0
        if self._controls and time.monotonic() - self._remembered_at > _REMEMBER_EVERY:
            self._remembered_at = time.monotonic()
            self._controls.remember()

    def close(self) -> None:
        if self._controls:
            self._controls.remember()
        if self._app:
            self._app.close()
        glfw.terminate()
