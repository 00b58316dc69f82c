"""`arfx live`: effects on a camera, for calls and streams."""

import gc
import logging
import re
from pathlib import Path
from typing import Any

import click

from arfx.cli import options


def _size(_: click.Context, __: click.Parameter, text: str) -> tuple[int, int]:
    match = re.fullmatch(r"([0-9]{2,4})x([0-9]{2,4})", text.lower())
    if not match or not all(64 <= int(side) <= 4096 for side in match.groups()):
        raise click.BadParameter("write WIDTHxHEIGHT, each from 64 to 4096, such as 1920x1080")
    return int(match[1]), int(match[2])


@click.command(context_settings={"show_default": True})
@options.effects
@click.option(
    "--source",
    metavar="CAMERA|FILE",
    help="A camera's name or number (see `arfx doctor`), or a file to play at its real pace.",
)
@click.option(
    "--sink",
    "sinks",
    multiple=True,
    default=["window"],
    metavar="window|stage|virtual|null|FILE",
    help="virtual feeds call apps; stage is a bare window to capture; FILE records. Repeatable.",
)
@click.option("--duration", type=options.TIME, help="Stop after this many seconds.")
@click.option("--stats", type=options.FILE, help="Write frame counts and latency here as JSON.")
@click.option(
    "--size", default="1280x720", callback=_size, metavar="WxH", help="To ask the camera for."
)
@click.option("--loop", is_flag=True, help="Play a file over and over.")
@click.option(
    "--budget-ms",
    type=float,
    default=20,
    help="The latency to hold, by giving up optional work.",
)
@click.option(
    "--camera-delay-ms",
    type=float,
    default=33,
    help="The camera's own delay, which an avatar shown alone and VMC make up for.",
)
@click.option(
    "--vmc",
    is_flag=False,
    flag_value="127.0.0.1",
    metavar="[ADDRESS]",
    help="Send the head and face by the VMC protocol to HOST:PORT, or to 127.0.0.1:39539.",
)
@click.option("--perfect-sync", is_flag=True, help="With --vmc, send the 52 ARKit shapes.")
@click.option(
    "--captures",
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder for the window's snapshots and recordings.  [default: Pictures, Videos]",
)
@options.tracker
@options.max_faces
@options.calibration
@options.overwrite
def live(stats: Path | None, tracker: str, max_faces: int, **choices: Any) -> None:
    """Put effects on a camera, in a window or as a virtual camera for calls."""
    from arfx.live.notices import log
    from arfx.live.run import run_live
    from arfx.live.stats import check_stats_path
    from arfx.tracking.tracker import Tracker

    log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)
    if stats:
        others = [choices["source"] or "", *choices["sinks"]]
        check_stats_path(stats, overwrite=choices["overwrite"], taken=map(Path, others))
    with Tracker(max_faces, backend=tracker) as faces:
        gc.freeze()  # a full collection of what the imports left would cost a frame
        result = run_live(tracker=faces, **choices)
    if stats:
        result.save(stats)
    if (late := result.latency_ms(99)) is not None:
        click.echo(
            f"{result.frames} frames, {result.dropped} dropped; "
            f"latency {result.latency_ms(50)} ms, {late} ms at the 99th percentile",
            err=True,
        )
