"""Tells when a gesture has been held long enough to mean it."""

from arfx.scene import Scene

HOLD_SECONDS = 0.7


class HeldGestures:
    def __init__(self) -> None:
        self._since: dict[str, float] = {}
        self._spent: set[str] = set()

    def completed(self, scene: Scene) -> set[str]:
        """Each gesture once for each time it is held, with however many hands."""
        now = scene.time or 0.0
        shown = {hand.gesture for hand in scene.hands if hand.gesture}
        self._since = {gesture: self._since.get(gesture, now) for gesture in shown}
        held = {gesture for gesture, since in self._since.items() if now - since >= HOLD_SECONDS}
        fresh, self._spent = held - self._spent, held
        return fresh
