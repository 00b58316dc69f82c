"""The live loop, with clips played at 30 fps: latency, a slow tracker, and a long call.

python -m benchmarks.live [latency-720] [latency-1080] [slow-tracker] [--seconds S]
python -m benchmarks.live soak [--minutes 30] [--height 720]
"""

import ctypes
import gc
import json
import os
import random
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time, sleep
from typing import Any

import click
import numpy as np

from arfx.geometry import Floats, Pixels
from arfx.live.feed import Playback
from arfx.live.run import run_live
from arfx.live.session import Session
from arfx.live.stats import Stats
from arfx.live.wardrobe import usable_effects
from arfx.media.codecs import Encoding
from arfx.media.frame import Frame
from arfx.media.reader import read_frames
from arfx.media.writer import VideoWriter
from arfx.pipeline import Pipeline
from arfx.scene import Scene
from arfx.tracking.tracker import Tracker
from benchmarks.common import close_up, print_table, verdict

CLIP = "laughing_turning_720p.mp4"
LOOK = ["makeup", "glasses"]
EVERYTHING = [*LOOK, "retouch", "background", "reactions"]
RATE = 30


def call_clip(folder: Path, height: int, seconds: float) -> Path:
    """A close-up at 30 fps that plays forwards and then backwards, so that it loops smoothly."""
    frames = list(close_up(CLIP, round(seconds * RATE / 2), (height * 16 // 9, height)))
    path = folder / f"{height}.mp4"
    with VideoWriter(path, rate=RATE, encoding=Encoding(preset="ultrafast"), overwrite=True) as out:
        for index, frame in enumerate(frames + frames[::-1]):
            out.write(frame, index / RATE)
    return path


def latency(clip: Path, effects: list[str], seconds: float, target: float) -> list[object]:
    stats = clip.with_suffix(".json")
    command = [sys.executable, "-m", "arfx", "live", "--source", str(clip), "--loop"]
    command += ["--sink", "null", "--duration", str(seconds), "--stats", str(stats)]
    subprocess.run([*command, *(f"-e{name}" for name in effects)], check=True)
    result = json.loads(stats.read_text())
    p50, p99 = result["latency_ms"]["p50"], result["latency_ms"]["p99"]
    counts = [result[key] for key in ("frames", "dropped", "carried")]
    met = p99 <= target and not result["dropped"]
    return [" + ".join(effects), f"{clip.stem}p", *counts, p50, p99, target, verdict(met)]


class SlowTracker(Tracker):
    latest: Scene | None = None

    def track(self, picture: Frame | Pixels, time: float | None = None) -> Scene:
        scene = super().track(picture, time)
        sleep(0.060)
        self.latest = scene
        return scene


def slow_tracker(clip: Path) -> None:
    """Errors are against an unhurried tracker's landmarks on the same frames."""
    shown: dict[int, tuple[Scene, Scene | None]] = {}
    with SlowTracker() as slow:

        def note(frame: Frame, scene: Scene) -> None:
            shown[round((frame.time or 0) * RATE)] = scene, slow.latest

        stats = run_live(LOOK, source=clip, sinks=[note], tracker=slow)
    errors = []
    with Tracker() as tracker:
        for index, truth in enumerate(map(tracker.track, read_frames(clip))):
            drawn, reused = shown.get(index, (None, None))
            if index >= RATE and drawn and reused:
                errors.append([_distance(scene, truth) for scene in (drawn, reused)])
    carried, stale = np.mean(errors, axis=0)
    rate, ratio = len(errors) / (index + 1 - RATE) * RATE, carried / stale
    print_table(
        "With the tracker slowed by 60 ms",
        ["", "Measured", "Target", ""],
        [
            ["Frames a second", rate, RATE, verdict(not stats.dropped)],
            ["Latency p99, ms", stats.latency_ms(99), "", ""],
            ["Overlay error, px", carried, "", ""],
            ["Reusing the last result, px", stale, "", ""],
            ["Ratio", ratio, "at most 0.35", verdict(ratio <= 0.35)],
        ],
    )


def _distance(scene: Scene, truth: Scene) -> float:
    def points(of: Scene) -> Floats:
        return of.faces[0].landmarks[:, :2] / of.width * truth.width

    return float(np.linalg.norm(points(scene) - points(truth), axis=1).mean())


def gl_objects(pipeline: Pipeline) -> int:
    """As the driver counts them, so that one which Python has lost sight of counts too."""
    library = ctypes.CDLL("libGL.so.1")
    kinds = ("Buffer", "Texture", "Framebuffer", "Renderbuffer", "VertexArray", "Program", "Shader")
    canvas = pipeline.effects[0].parts[0].canvas
    gc.collect()
    with canvas.current():
        canvas.gl.gc()
        # Names are small numbers, given out in rising order.
        names = range(1, 1000 + 4 * max(canvas.gl.buffer(reserve=4).glo, 5000))
        return sum(getattr(library, f"glIs{kind}")(name) & 1 for kind in kinds for name in names)


def soak(clip: Path, minutes: float) -> None:
    """Each tenth runs the same looks, 3 s each, and is measured with one look on at its end."""
    names, chance = list(usable_effects()), random.Random(0)
    span, rows = minutes * 6, list[list[Any]]()
    with Tracker() as tracker:
        session = Session(Playback(clip, loop=True), tracker)
        wardrobe, switched, measured, switches = session.wardrobe, 0.0, 0.0, 0

        cpu = process_time()

        def measure() -> None:
            nonlocal cpu
            wardrobe.wear(LOOK)
            chance.seed(0)
            stats, session.stats = session.stats, Stats()
            pages = int(Path("/proc/self/statm").read_text().split()[1])
            rows.append(
                [round(measured / 60, 1), switches, pages * os.sysconf("SC_PAGESIZE") >> 20]
            )
            rows[-1] += [gl_objects(wardrobe.pipeline), stats.latency_ms(50), stats.latency_ms(99)]
            rows[-1].append(1000 * (process_time() - cpu) / stats.frames)
            cpu = process_time()
            print(*rows[-1], file=sys.stderr)
            if len(rows) == 10:
                session.stop.set()

        def switch(frame: Frame, _: Scene) -> None:
            nonlocal switched, measured, switches
            if (now := frame.time or 0) - switched < 3:
                return
            switched, switches = now, switches + 1
            if now - measured < span:
                session.ask(lambda: wardrobe.wear(chance.sample(names, chance.randint(1, 3))))
            else:
                measured += span
                session.ask(measure)
            wardrobe.covered = False

        session.outputs.sinks.append(switch)
        session.run()
        session.close()
    header = [
        "Minute",
        "Switches",
        "Memory, MB",
        "GL objects",
        "p50, ms",
        "p99, ms",
        "CPU ms a frame",
    ]
    print_table(f"A long call at {clip.stem}p, switching among {len(names)} effects", header, rows)


@click.command(help=__doc__)
@click.argument(
    "parts",
    nargs=-1,
    type=click.Choice(["latency-720", "latency-1080", "everything", "slow-tracker", "soak"]),
)
@click.option("--seconds", default=20.0, help="Of each timed run.")
@click.option("--minutes", default=30.0, help="Of the soak.")
@click.option("--height", default=720, help="Of the soak's frames.")
def main(parts: tuple[str, ...], seconds: float, minutes: float, height: int) -> None:
    parts = parts or ("latency-720", "latency-1080", "everything", "slow-tracker")
    runs = {
        "latency-720": (720, LOOK, 10),
        "latency-1080": (1080, LOOK, 20),
        "everything": (720, EVERYTHING, 20),
    }
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        rows = [
            latency(call_clip(folder, size, seconds), effects, seconds, target)
            for part, (size, effects, target) in runs.items()
            if part in parts
        ]
        if rows:
            header = ["Effects", "Size", "Frames", "Dropped", "Carried", "p50", "p99", "Target", ""]
            print_table("From arrival to the sink, in ms", header, rows)
        if "slow-tracker" in parts:
            slow_tracker(call_clip(folder, 720, seconds))
        if "soak" in parts:
            soak(call_clip(folder, height, seconds), minutes)


if __name__ == "__main__":
    main()
