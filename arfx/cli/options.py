"""Options that several commands share. Each is a decorator."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

FILE = click.Path(path_type=Path, readable=False)


class _Time(click.ParamType[float]):
    name = "time"

    def convert(
        self, value: Any, param: click.Parameter | None, ctx: click.Context | None
    ) -> float:
        try:
            parts = [float(part) for part in str(value).split(":")]
        except ValueError:
            parts = []
        if not 1 <= len(parts) <= 3 or not all(0 <= part < float("inf") for part in parts):
            self.fail(f"{value!r} is not a time; write seconds (90.5) or 1:30.5", param, ctx)
        return sum(part * 60.0**place for place, part in enumerate(reversed(parts)))


TIME = _Time()

effects = click.option(
    "-e",
    "--effect",
    "effects",
    multiple=True,
    metavar="EFFECT",
    help="A name, a folder or a look, then any parameters: lipstick:color=#b0203a. Repeatable.",
)
tracker = click.option(
    "--tracker",
    type=click.Choice(["litert", "mediapipe"]),
    default="litert",
    show_default=True,
    help="mediapipe runs the official package, which reports usage to Google.",
)
max_faces = click.option(
    "--max-faces",
    type=click.IntRange(min=1),
    default=4,
    show_default=True,
    help="Follow at most this many faces, the most prominent first.",
)
calibration = click.option("--calibration", type=FILE, help="A profile from `arfx calibrate`.")
overwrite = click.option("--overwrite", is_flag=True, help="Replace an existing output.")
causal = click.option("--causal", is_flag=True, help="Track as live does, without looking ahead.")
start = click.option("--start", type=TIME, help="Leave out what comes before this time.")
end = click.option("--end", type=TIME, help="Leave out what comes from this time on.")
fps = click.option(
    "--fps",
    metavar="RATE",
    help="The frame rate of an image sequence, such as 24 or 30000/1001.  [default: 25]",
)
quiet = click.option("-q", "--quiet", is_flag=True, help="Show no progress.")

_RENDERING = (
    effects,
    click.option("--alpha", is_flag=True, help="Write the effects alone, on transparency."),
    click.option("--compare", is_flag=True, help="Put before and after side by side."),
    click.option(
        "--codec",
        metavar="NAME",
        help="h264, hevc, vp9, prores, prores4444, dnxhr, ffv1, png, or a hardware encoder "
        "such as h264_nvenc or hevc_videotoolbox.  [default: by the output's suffix]",
    ),
    click.option("--lossless", is_flag=True, help="Keep untouched pixels bit for bit."),
    click.option("--crf", type=int, metavar="N", help="Lower is better.  [default: 18 for h264]"),
    click.option(
        "--preset", metavar="NAME", help="From ultrafast to veryslow.  [default: veryfast]"
    ),
    click.option("--keep-location", is_flag=True, help="Keep the tags that say where it was shot."),
    causal,
    max_faces,
    tracker,
    calibration,
)


def rendering(command: Callable[..., None]) -> Callable[..., None]:
    """What `render` and `batch` share, named as `render_file` takes it."""
    for option in reversed(_RENDERING):
        command = option(command)
    return command
