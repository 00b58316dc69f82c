"""The time and memory that effects take on a close-up, tracking included.

python -m benchmarks.effects [EFFECT ...] [--clip NAME ...] [--height 1080] [--frames N]
"""

import resource
import sys
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor

import click
import numpy as np

from arfx import Frame, Pipeline
from benchmarks.common import close_up, print_table, timed, verdict

TARGET_EFFECTS, TARGET_HEIGHT, TARGET_MS, TARGET_MB = ("makeup", "glasses"), 720, 10, 400
CLIPS = "laughing_turning_720p.mp4", "still_face_busy_room_720p.mp4", "talking_grey_hair_woman.mpg"
WARM_UP = 10


def measure(
    effects: Sequence[str], clip: str, height: int, frames: int
) -> tuple[dict[str, list[float]], float]:
    """Milliseconds for the whole of each frame and for each step of it, and peak megabytes."""
    with Pipeline(effects) as pipeline:

        def work(frame: Frame) -> dict[str, float]:
            pipeline.process(frame)
            return {name: 1000 * seconds for name, seconds in pipeline.timings.items()}

        # Frames are made one at a time, so that they count for little in the peak memory.
        size = round(height * 8 / 9) * 2, height
        steps, timing = timed(work, close_up(clip, frames, size))
    times = {name: [step[name] for step in steps[WARM_UP:]] for name in steps[-1]}
    whole = timing.wall[WARM_UP:]
    rest = whole - np.sum(list(times.values()), axis=0)
    return {"whole": whole.tolist(), "tracking": rest.tolist(), **times}, peak_megabytes()


def peak_megabytes() -> float:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / 1e6 if sys.platform == "darwin" else peak * 1024 / 1e6


@click.command(help=__doc__)
@click.argument("effects", nargs=-1)
@click.option("--clip", "clips", multiple=True, default=CLIPS)
@click.option("--height", default=TARGET_HEIGHT)
@click.option("--frames", default=200, type=click.IntRange(WARM_UP + 1))
def main(effects: tuple[str, ...], clips: tuple[str, ...], height: int, frames: int) -> None:
    effects = effects or TARGET_EFFECTS
    judged = (effects, height) == (TARGET_EFFECTS, TARGET_HEIGHT)
    rows, steps, peak = [], [], 0.0
    for clip in clips:
        with ProcessPoolExecutor(1) as fresh:  # so that each peak is one pipeline's
            times, megabytes = fresh.submit(measure, effects, clip, height, frames).result()
        peak = max(peak, megabytes)
        whole = times.pop("whole")
        usual, slowest = np.percentile(whole, (50, 99))
        target = f"{TARGET_MS}: {verdict(slowest <= TARGET_MS)}" if judged else "none"
        rows.append([clip, len(whole), usual, slowest, target, *map(np.median, times.values())])
        steps = [f"{name} p50" for name in times]
    title = f"{', '.join(effects)} at {height}p, ms a frame"
    print_table(title, ["Clip", "Frames", "p50", "p99", "Target", *steps], rows)
    target = f"{TARGET_MB}: {verdict(peak < TARGET_MB)}" if judged else "none"
    print_table(
        "Memory, MB",
        ["Peak resident, with decoding and enlarging", "Target"],
        [[round(peak), target]],
    )


if __name__ == "__main__":
    main()
