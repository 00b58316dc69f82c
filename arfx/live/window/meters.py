"""Live bars: what the face is doing, and where a frame's time goes."""

from arfx.live.session import Session
from arfx.live.window import theme
from arfx.live.window.theme import bar, heading, note, tip, words

ROWS = 5


class Meters:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._smoothed: dict[str, float] = {}

    def face(self) -> None:
        shown = self._session.outputs.shown
        faces = shown.scene.faces if shown and shown.scene else ()
        heading("Face" if faces else "Face: none in view")
        nearest = max(faces, key=lambda face: face.pose[2, 3], default=None)
        levels = [*nearest.signals, nearest.calibrated.get("browInnerUp", 0)] if nearest else []
        names = ("Mouth open", "Left eye open", "Right eye open", "Smile", "Brows raised")
        for name, level in zip(names, levels or [0.0] * ROWS, strict=True):
            bar(name, level)

    def speed(self) -> None:
        session, budget = self._session, self._session.governor.budget
        self._smoothed = {
            name: 0.9 * self._smoothed.get(name, seconds) + 0.1 * seconds
            for name, seconds in session.timings.items()
        }
        savings = session.governor.savings()
        heading(f"Frame time: {1000 * session.delay:.1f} of {1000 * budget:g} ms")
        rows = list(self._smoothed.items())
        room = ROWS - bool(savings)
        if len(rows) > room:
            rows.sort(key=lambda row: -row[1])
            rows[room - 1 :] = [("the rest", sum(seconds for _, seconds in rows[room - 1 :]))]
        for name, seconds in rows:
            color = theme.GOOD if seconds < budget / 2 else theme.WARNING
            bar(words(name), seconds / budget, f"{1000 * seconds:.1f} ms", color)
        if savings:
            note("Saving work to keep up", theme.WARNING)
            tip(f"{'; '.join(savings).capitalize()}.")
