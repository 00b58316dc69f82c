"""How fast moments are found at 720p, and how they rank, on a reel joined from the test clips.

python -m benchmarks.moments [REEL.mp4]    A reel that is named is made once and kept.
"""

import subprocess
import sys
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path
from tempfile import TemporaryDirectory

from arfx.media.reader import open_source
from arfx.offline.moments.choose import GOOD
from arfx.offline.moments.find import find_moments
from arfx.offline.moments.scan import scan
from benchmarks.common import DATA, print_table, timed, verdict

# A clip, and the seconds of it that the reel has: from, and how many.
Part = tuple[str, float, float]
REEL: list[Part] = [
    ("still_face_busy_room_720p.mp4", 0, 9),
    ("laughing_turning_720p.mp4", 0, 6),
    ("open_hand_no_face.mp4", 0, 8),
    ("expressions_glasses_webcam.mp4", 0, 19),
    ("mouth_wide_open.mp4", 0, 7),
    ("talking_dark_skin_goatee.mpg", 0, 2.5),
    ("talking_grey_hair_woman.mpg", 0, 2.5),
    ("smile_then_cut_to_no_face.mov", 0, 6),
    ("glasses_near_profile_desk.mp4", 0, 25),
    ("hand_over_face_cry_laugh.mp4", 0, 19),
    ("scene_cuts_stage_audience.mp4", 0, 9),
    ("thumb_up_over_face_720p.mp4", 0, 7),
    ("two_people_head_roll.gif", 0, 4),
]


def join(
    parts: Sequence[Part], path: Path, size: str = "1280:720", preset: str = "veryfast"
) -> None:
    """At 30 frames a second, with black bars where a clip has another shape, and a tone."""
    fit = f"scale={size}:force_original_aspect_ratio=decrease:force_divisible_by=2,pad={size}:-1:-1"
    inputs: list[str] = []
    graph = labels = ""
    for number, (clip, start, seconds) in enumerate(parts):
        inputs += ["-ss", str(start), "-i", str(DATA / "video" / clip)]
        trim = f"setpts=PTS-STARTPTS,fps=30,trim=end_frame={round(30 * seconds)}"
        graph += f"[{number}:v]{trim},{fit},setsar=1,format=yuv420p[v{number}];"
        labels += f"[v{number}]"
    graph += f"{labels}concat=n={len(parts)};sine=d={sum(part[2] for part in parts)}"
    encode = ["-filter_complex", graph, "-c:v", "libx264", "-preset", preset, str(path)]
    subprocess.run(["ffmpeg", "-v", "error", "-nostdin", *inputs, *encode], check=True)


def main(reel: Path, folder: Path) -> None:
    if not reel.exists():
        join(REEL, reel)
    starts = [0.0, *accumulate(seconds for _, _, seconds in REEL)]
    _, scanning = timed(lambda path: scan(open_source(path), GOOD), [reel])
    (found,), whole = timed(lambda path: find_moments(path, folder), [reel])
    rows = []
    for label, timing in ("The scan", scanning), ("With close looks, clips and stills", whole):
        speed = 1000 * starts[-1] / timing.wall[0]
        target = verdict(speed >= 10) if timing is scanning else ""
        rows.append([label, timing.wall[0] / 1000, timing.cpu[0] / 1000, speed, target])
    header = ["Step", "Seconds", "CPU seconds", "Times real time", "At least 10"]
    print_table(f"{starts[-1]:.0f} s of 720p H.264", header, rows)
    print_table(
        "Its moments",
        ["Score", "Start", "Seconds", "From"],
        [
            [m.score, m.start, m.end - m.start, REEL[bisect_right(starts, m.still_time) - 1][0]]
            for m in found
        ],
    )


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        main(Path(sys.argv[1] if sys.argv[1:] else f"{scratch}/reel.mp4"), Path(scratch, "moments"))
