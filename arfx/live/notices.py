"""Messages for the person in the call: logged, and kept for the window to show."""

import logging
import time
from collections import deque
from typing import NamedTuple

log = logging.getLogger("arfx.live")


class Notice(NamedTuple):
    text: str
    is_problem: bool
    at: float  # time.monotonic()


class Notices:
    def __init__(self) -> None:
        self.recent: deque[Notice] = deque(maxlen=3)
        self.standing: dict[str, str] = {}  # problems that last, by what they are about

    def say(self, text: str) -> None:
        log.info("%s", text)
        self.recent.append(Notice(text, False, time.monotonic()))

    def warn(self, problem: object) -> None:
        log.warning("%s", problem)
        self.recent.append(Notice(str(problem), True, time.monotonic()))

    def hold(self, subject: str, problem: str | None) -> None:
        """Say a lasting problem once, however often it is met. None ends it."""
        if problem is None:
            self.standing.pop(subject, None)
        elif problem != self.standing.get(subject):
            log.warning("%s", problem)
            self.standing[subject] = problem
