"""Holds the frame budget by giving up optional work, and takes it back without flapping."""

import math
from collections import deque

# What each step gives up of the tracker's work. The person mask is never optional: it hides.
_SHED: tuple[frozenset[str], ...] = (
    frozenset(),
    frozenset({"light"}),
    frozenset({"light", "occlusion"}),
)
_SCALES = (1.0, 0.75, 0.5)


class Ladder:
    """A level that rises while a load stays above 1, and falls once it has long been easy."""

    EASY = 0.7
    FIRST_WAIT, LONGEST_WAIT = 3.0, 120.0  # seconds of easy running before a step back

    def __init__(self, top: int, *, strikes: int, window: int) -> None:
        self.level = 0
        self._top, self._strikes = top, strikes
        self._loads: deque[float] = deque(maxlen=window)
        self._wait = self.FIRST_WAIT
        self._strained_at = self._restored_at = -math.inf

    def observe(self, now: float, load: float) -> None:
        self._loads.append(load)
        if sum(each > self.EASY for each in self._loads) > len(self._loads) / 4:
            self._strained_at = now
        if self.level < self._top and sum(each > 1 for each in self._loads) >= self._strikes:
            if now - self._restored_at < 10:  # the step back was a mistake: try less often
                self._wait = min(4 * self._wait, self.LONGEST_WAIT)
            elif now - self._restored_at > self.LONGEST_WAIT:
                self._wait = self.FIRST_WAIT
            self._move(+1, now)
        elif self.level and now - self._strained_at > self._wait:
            self._restored_at = now
            self._move(-1, now)

    def _move(self, step: int, now: float) -> None:
        self.level += step
        self._strained_at = now
        self._loads.clear()


class Governor:
    """All times are in seconds."""

    def __init__(self, budget: float) -> None:
        self.budget = budget
        self._drawing = 0.0
        self._extras = Ladder(len(_SHED) - 1, strikes=10, window=20)
        self._beside = Ladder(1, strikes=6, window=12)
        # A softer picture is the most visible loss, so it takes the most evidence.
        self._size = Ladder(len(_SCALES) - 1, strikes=54, window=60)

    def observe(self, now: float, tracking: float, drawing: float) -> None:
        """`drawing` is everything between tracking and the hand-over."""
        self._drawing += 0.2 * (min(drawing, self.budget) - self._drawing)
        self._extras.observe(now, (tracking + drawing) / self.budget)
        self._beside.observe(now, tracking / self._tracking_allowance)
        self._size.observe(now, drawing / self.budget)

    @property
    def _tracking_allowance(self) -> float:
        # A tenth is kept for carrying a result forward. Slow drawing is no reason to let
        # the overlay swim, so tracking always has a share.
        return max(0.9 * self.budget - self._drawing, 0.4 * self.budget)

    @property
    def patience(self) -> float:
        """How long a frame waits for its own landmarks."""
        return 0.0 if self._beside.level else self._tracking_allowance

    @property
    def shed(self) -> frozenset[str]:
        """The needs that the tracker leaves out."""
        return _SHED[self._extras.level]

    @property
    def preview_every(self) -> int:
        return 1 + self._extras.level

    @property
    def scale(self) -> float:
        """Of the picture that effects are drawn on."""
        return _SCALES[self._size.level]

    def savings(self) -> list[str]:
        """What is given up just now, in a user's words."""
        savings = [f"{need} is not tracked" for need in sorted(self.shed)]
        savings += ["tracking runs beside the video"] * self._beside.level
        return savings + [f"the picture is at {self.scale:.0%} size"] * (self.scale < 1)
