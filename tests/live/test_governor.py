import numpy as np
import pytest

from arfx.live.governor import Governor
from arfx.live.stats import Stats


class Machine:
    """Runs a governor on a simulated clock. Costs are milliseconds, as functions of its choices."""

    def __init__(self):
        self.governor, self.now, self.changes = Governor(0.020), 0.0, 0
        self._noise = np.random.default_rng(0)

    def run(self, seconds, tracking=lambda _: 2, drawing=lambda _: 5):
        for _ in range(round(seconds * 30)):
            self.now += 1 / 30
            before = self.governor.savings()
            costs = np.array([tracking(self.governor), drawing(self.governor)]) / 1000
            self.governor.observe(self.now, *costs * self._noise.uniform(0.9, 1.1, 2))
            self.changes += self.governor.savings() != before
        return self.governor


def test_a_machine_that_keeps_up_loses_nothing_to_a_spike():
    machine = Machine()
    for _ in range(20):
        machine.run(1)
        machine.run(0.1, tracking=lambda _: 80, drawing=lambda _: 80)
    assert machine.changes == 0
    assert 0.008 <= machine.run(1).patience < 0.020


def test_slow_tracking_moves_beside_the_video_and_comes_back():
    machine = Machine()
    assert machine.run(0.3, tracking=lambda _: 60).patience == 0
    assert machine.run(30, tracking=lambda _: 60).scale == 1
    assert machine.run(10).savings() == []


def test_slow_drawing_shrinks_the_picture_but_keeps_each_frames_own_landmarks():
    governor = Machine().run(10, drawing=lambda governor: 28 * governor.scale**2)
    assert governor.scale == 0.75
    assert governor.patience > 0.002


def test_work_that_only_fits_while_it_is_off_is_retried_ever_more_rarely():
    def tracking(governor):
        return 2 if "occlusion" in governor.shed else 17

    machine = Machine()
    machine.run(120, tracking)
    machine.changes = 0
    governor = machine.run(600, tracking)
    assert machine.changes <= 4 * 600 / 120
    assert "person" not in governor.shed


def test_stats_match_numpy_and_leave_out_the_first_second():
    stats, delays = Stats(), np.random.default_rng(0).gamma(4, 0.002, 3000)
    assert stats.latency_ms(50) is None
    for index in range(30):
        stats.add(index / 31, index / 31 + 0.5, skipped=1, carried=False)
    for index, delay in enumerate(delays):
        stats.add(1 + index / 30, 1 + index / 30 + delay, skipped=index == 7, carried=False)
    summary = stats.summary()
    assert (summary["frames"], summary["dropped"], summary["dropped_in_warm_up"]) == (3030, 1, 30)
    expected = np.percentile(delays * 1000, [50, 99, 100])
    assert list(summary["latency_ms"].values()) == pytest.approx(expected, rel=0.01)
