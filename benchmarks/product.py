"""Every effect through the library, `render` and `live`, at each size, and start-up times.

python -m benchmarks.product [start] [sizes] [interfaces]
"""

import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np

from arfx import Frame, Pipeline, Tracker, render_file, run_live
from arfx.plugin.catalog import list_installed
from arfx.resources import ASSETS
from arfx.tracking.region import sample
from benchmarks.common import as_yuv, close_up, print_table, timed, verdict
from benchmarks.live import CLIP, LOOK, RATE, call_clip
from benchmarks.offline import measure

HEIGHTS = 480, 720, 1080, 2160
FRAMES, WARM_UP = 26, 6
# Each gives, from the close-up, its zoom and how often it is repeated across and down.
SHOTS = {"one face": (1, 1), "four faces": (1, 2), "a face that fills the frame": (1.6, 1)}


def shot(frames: list[Frame], height: int, zoom: float, repeats: int) -> Iterator[Frame]:
    size = height * 8 // 9 // repeats * 2, height // repeats
    for frame in frames:
        step = frame.height / size[1] / zoom
        corner = (np.array([frame.width, frame.height]) - step * np.array(size)) / 2
        rgb = sample(frame, np.c_[np.eye(2) * step, corner], size)
        yield as_yuv(Frame.of(np.tile(rgb, (repeats, repeats, 1)), frame.time))


def sizes() -> None:
    frames, effects = list(close_up(CLIP, FRAMES)), list(list_installed())
    for title, framing in SHOTS.items():
        columns = []
        for height in HEIGHTS:
            pictures = list(shot(frames, height, *framing))
            with Tracker(needs={"occlusion", "light"}) as tracker:
                column = [timed(tracker.track, pictures)[1]]
            with Tracker(needs={"occlusion", "light", "hands", "person"}) as tracker:
                tracked = [(picture, tracker.track(picture)) for picture in pictures]
            with Pipeline() as pipeline:
                for effect in effects:
                    pipeline.set_effects(effect)
                    column.append(timed(lambda pair: not pipeline.render(*pair), tracked)[1])
            columns.append([np.median(timing.wall[WARM_UP:]) for timing in column])
        rows = zip(["tracking, with occlusion and light", *effects], *columns, strict=True)
        print_table(f"Library, {title}: median ms", ["", *(f"{h}p" for h in HEIGHTS)], rows)


def interfaces() -> None:
    cases = [([name], 720) for name in list_installed()] + [(LOOK, height) for height in HEIGHTS]
    rows = []
    with TemporaryDirectory() as scratch:
        clips = {height: call_clip(Path(scratch), height, 2) for height in HEIGHTS}
        for effects, height in cases:
            began = perf_counter()
            render_file(clips[height], Path(scratch, "out.mp4"), effects, overwrite=True)
            rate = 2 * RATE / (perf_counter() - began)
            live = run_live(effects, source=clips[height], sinks=["null"], loop=True, duration=3)
            delays = live.latency_ms(50), live.latency_ms(99)
            rows.append([" + ".join(effects), f"{height}p", round(rate), *delays, live.dropped])
    header = "Effects", "Size", "render, frames a second", "live p50, ms", "live p99, ms", "Dropped"
    print_table("Files and live, on a two-second clip", header, rows)


def start() -> None:
    with TemporaryDirectory() as scratch:
        picture = f"numpy.asarray(PIL.Image.open({str(ASSETS / 'portrait.jpg')!r}))"
        library = f"import arfx, numpy, PIL.Image; arfx.Pipeline({LOOK}).process({picture}, 0)"
        still = ASSETS / "portrait.jpg", Path(scratch, "out.png"), "--overwrite"
        arfx = "-m", "arfx"
        cases: dict[str, tuple[tuple[object, ...], float]] = {
            "arfx --help": ((*arfx, "--help"), 0.3),
            "A first frame through the library": (("-c", library), 1),
            "arfx render, one picture": ((*arfx, "render", *still, *(f"-e{e}" for e in LOOK)), 1),
        }
        rows = []
        for name, (command, limit) in cases.items():
            seconds = np.median([measure(sys.executable, *command).wall for _ in range(3)])
            rows.append([name, seconds, limit, verdict(seconds < limit)])
    print_table("From start to exit, with makeup and glasses", ["", "Seconds", "Target", ""], rows)


if __name__ == "__main__":
    parts = {"start": start, "sizes": sizes, "interfaces": interfaces}
    for part in sys.argv[1:] or parts:
        parts[part]()
