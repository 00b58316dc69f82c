"""`arfx render` beside a plain ffmpeg transcode: time, memory and untouched pixels.

Whole processes are timed, start-up included. It needs ffmpeg, and five minutes on two cores.
"""

import argparse
import os
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np

from arfx.geometry import Box
from arfx.media.reader import read_frames
from arfx.media.writer import VideoWriter
from arfx.tracking.tracker import Tracker
from benchmarks.common import DATA, close_up, print_table, verdict

FACE, NO_FACE = "laughing_turning_720p.mp4", "open_hand_no_face.mp4"
LOOK = "-e", "makeup", "-e", "glasses"
FFMPEG = "ffmpeg", "-v", "error", "-y"
RAW = "-fps_mode", "passthrough", "-f", "rawvideo", "-"
X264 = "-c:v", "libx264", "-preset", "veryfast", "-crf", "18"


class Cost(NamedTuple):
    wall: float
    cpu: float
    megabytes: float


def measure(*command: object) -> Cost:
    began = time.perf_counter()
    process = subprocess.Popen(
        list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
    )
    _, status, usage = os.wait4(process.pid, 0)
    wall = time.perf_counter() - began
    _, errors = process.communicate()
    if status:
        sys.exit(f"{command} failed:\n{errors}")
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return Cost(wall, usage.ru_utime + usage.ru_stime, megabytes)


def render(clip: Path, *options: str, look: Sequence[str] = LOOK) -> Cost:
    output = clip.with_name("rendered.mp4")
    return measure(
        sys.executable, "-m", "arfx", "render", clip, output, *look, "-q", "--overwrite", *options
    )


def transcode(clip: Path) -> Cost:
    return measure(*FFMPEG, "-i", clip, *X264, "-c:a", "copy", clip.with_name("plain.mp4"))


def footage(folder: Path, name: str, height: int, seconds: float) -> Path:
    """A clip looped to this length; the face is enlarged to a close-up, 400 px wide at 720p."""
    once, looped = (folder / f"{height}-{length}-{name}" for length in ("once", seconds))
    if not once.exists():
        source = DATA / "video" / name
        if name == FACE:
            source = folder / "close-up.mp4"
            with VideoWriter(source, rate=30, overwrite=True) as writer:
                for frame in close_up(name):
                    writer.write(frame)
        scale = f"scale={height * 16 // 9}:{height},setsar=1,fps=30"
        measure(*FFMPEG, "-i", source, "-an", "-t", min(seconds, 6), "-vf", scale, *X264, once)
    measure(*FFMPEG, "-stream_loop", -1, "-i", once, "-t", seconds, "-c", "copy", looped)
    return looped


def changed_pixels(clip: Path) -> tuple[int, int]:
    """After a lossless render: how many bytes differ on the face, and how many away from it."""
    render(clip, "--lossless")
    before, after = (
        np.frombuffer(subprocess.check_output([*FFMPEG, "-i", str(path), *RAW]), np.uint8)
        for path in (clip, clip.with_name("rendered.mp4"))
    )
    differs = (before != after).reshape(-1, 720 * 1280 * 3 // 2)
    total = int(differs.sum())
    with Tracker(max_faces=1) as tracker:
        for frame, changes in zip(read_frames(clip), differs, strict=True):
            for face in tracker.track(frame).faces:
                # The margin is for the glasses, whose arms reach back to the ears.
                box = (Box.around(face.landmarks, margin=120) & frame.box).aligned(2)
                changes[: 720 * 1280].reshape(720, 1280)[box.slices] = False
                chroma = changes[720 * 1280 :].reshape(2, 360, 640)
                chroma[:, *Box(*(side // 2 for side in box)).slices] = False
    away = int(differs.sum())
    return total - away, away


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=60, help="the length of each clip")
    seconds = parser.parse_args().seconds
    with TemporaryDirectory() as scratch:
        folder, rows = Path(scratch), []
        for name, limit in ((FACE, 2.5), (NO_FACE, 1.25)):
            for height in (720, 1080):
                clip = footage(folder, name, height, seconds)
                plain, ours = transcode(clip), render(clip)
                ratio = ours.wall / plain.wall
                label = f"{height}p, {'close-up' if name == FACE else 'no face'}"
                figures = plain.wall, ours.wall, ratio, ours.cpu / plain.cpu
                rows.append([label, *figures, f"{limit}x", verdict(ratio <= limit)])
        header = "Clip", "ffmpeg, s", "arfx, s", "Ratio", "CPU ratio", "Target", ""
        print_table(f"makeup and glasses, {seconds:g} s, x264 veryfast", header, rows)

        short, long = (render(footage(folder, FACE, 720, n * seconds / 5)) for n in (1, 10))
        large = render(footage(folder, FACE, 2160, min(seconds, 6)))
        near, away = changed_pixels(footage(folder, FACE, 720, 1))
    slower, grown = long.wall / short.wall, long.megabytes / short.megabytes
    memory = f"{long.megabytes:.0f} MB against {short.megabytes:.0f}"
    checks: list[list[object]] = [
        ["Ten times longer: time", f"{slower:.2f}x", "10.5x", verdict(slower <= 10.5)],
        ["Ten times longer: memory", memory, "the same, within 5%", verdict(grown <= 1.05)],
        ["4K: memory", f"{large.megabytes:.0f} MB", "1500 MB", verdict(large.megabytes < 1500)],
        [
            "Lossless: bytes changed away from the face",
            f"{away} ({near} on it)",
            0,
            verdict(near and not away),
        ],
    ]
    print_table("Growth and exactness", ("Check", "Measured", "Target", ""), checks)


if __name__ == "__main__":
    main()
