"""Frame counts and latency, in memory that does not grow with the length of a call."""

import json
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable
from itertools import accumulate
from pathlib import Path
from typing import Any

from arfx.errors import ArfxError
from arfx.files import check_output, whole_file

VERSION = 1
WARM_UP = 1.0  # seconds


class Stats:
    def __init__(self) -> None:
        self.frames = 0  # handed to the sinks
        self.dropped = 0  # replaced by a newer one before their turn, after the warm-up
        self.dropped_in_warm_up = 0
        self.carried = 0  # drawn with an older frame's landmarks
        self.seconds = 0.0
        self._began: float | None = None
        self._latencies: Counter[float] = Counter()

    def add(self, arrived: float, delivered: float, skipped: int, carried: bool) -> None:
        self._began = arrived if self._began is None else self._began
        self.seconds = delivered - self._began
        self.frames += 1
        self.carried += carried
        if arrived - self._began < WARM_UP:
            self.dropped_in_warm_up += skipped
        else:
            self.dropped += skipped
            self._latencies[float(f"{1000 * (delivered - arrived):.3g}")] += 1

    def latency_ms(self, percentile: float) -> float | None:
        """To three figures; None until the warm-up is over."""
        values = sorted(self._latencies)
        running = list(accumulate(self._latencies[value] for value in values))
        return values[bisect_left(running, running[-1] * percentile / 100)] if values else None

    def summary(self) -> dict[str, Any]:
        percentiles = {"p50": 50, "p99": 99, "max": 100}
        return {
            "version": VERSION,
            "seconds": round(self.seconds, 3),
            "frames": self.frames,
            "dropped": self.dropped,
            "dropped_in_warm_up": self.dropped_in_warm_up,
            "carried": self.carried,
            "latency_ms": {name: self.latency_ms(at) for name, at in percentiles.items()},
        }

    def save(self, path: Path) -> None:
        with whole_file(path, overwrite=True) as partial:
            partial.write_text(json.dumps(self.summary(), indent=2) + "\n", encoding="utf-8")


def check_stats_path(path: Path, *, overwrite: bool, taken: Iterable[Path]) -> None:
    """An earlier run's figures are replaced; any other file needs `overwrite`."""
    if any(path.resolve() == other.resolve() for other in taken):
        raise ArfxError(f"{path}: this is the source or a sink; choose another name for the stats")
    if path.is_file() and path.stat().st_size < 1000:
        overwrite |= b'"dropped_in_warm_up"' in path.read_bytes() or not path.stat().st_size
    check_output(path, overwrite=overwrite)
