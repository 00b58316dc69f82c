"""When the cheap test's findings are worth a search for hands."""

from typing import Literal

from arfx.tracking.appearance import Verdict

Urgency = Literal["now", "soon"]  # on this frame, or spread over the next few

# A search for hands costs half a frame's budget. Several may come in a row, and then no more than
# keeps them out of the slowest hundredth of frames.
_SEARCHES_IN_A_ROW = 10
_SECONDS_A_SEARCH = 4.0
_LEAST_STIRRED = 28
_LEAST_DRIFTED = 60
# A hand in motion is blurred, so after good cause there are looks at these times.
_LOOKS = (0.0, 0.03, 0.1, 0.4)


class Alarm:
    def __init__(self) -> None:
        self._usual_stir = 0.0
        self._allowance = _SEARCHES_IN_A_ROW + 1.0
        self._since_search = 0.0
        self._looks = [0.0]  # seconds until each; a hand may be there from the start

    def insist(self) -> None:
        self._looks = list(_LOOKS)

    def rings(self, verdict: Verdict, elapsed: float) -> Urgency | None:
        self._allowance = min(self._allowance + elapsed / _SECONDS_A_SEARCH, _SEARCHES_IN_A_ROW)
        self._since_search += elapsed
        # Noisy footage stirs all the time.
        stir = verdict.stirred / (_LEAST_STIRRED + 2 * self._usual_stir)
        self._usual_stir += (verdict.stirred - self._usual_stir) * min(elapsed / 2, 1)
        # A slip of the landmarks stirs much of the face a little. A hand changes part of it a lot.
        if verdict.drifted < _LEAST_DRIFTED / 3:
            stir = min(stir, max(stir / 2.5, 1))
        if stir > 2:
            self.insist()
        # Expressions stir a little and drift a lot, so those spend only the allowance's top.
        spare = self._allowance > _SEARCHES_IN_A_ROW - 4 and self._since_search > 0.3
        urgency: Urgency | None = None
        if self._allowance >= 1 and (stir > 1.4 or any(look <= 0 for look in self._looks)):
            urgency = "now"
        elif spare and (stir > 0.8 or verdict.drifted > _LEAST_DRIFTED):
            urgency = "soon"
        if urgency:
            self._allowance -= 1 if urgency == "now" else 0.5
            self._since_search = 0.0
        self._looks = [look - elapsed for look in self._looks if look > 0 or urgency != "now"]
        return urgency
