from collections import Counter
from functools import partial
from pathlib import Path
from typing import Any

import click

from arfx.cli import options


@click.command()
@click.argument("source", metavar="IN_DIR", type=options.FILE)
@click.argument("output", metavar="OUT_DIR", type=options.FILE)
@options.rendering
@click.option(
    "--format",
    "video_format",
    metavar="SUFFIX",
    help="Write every video as mp4, mov, mkv, webm, ts or gif.  [default: as it came, or mp4]",
)
@click.option(
    "-j",
    "--jobs",
    type=click.IntRange(1, 256),
    help="Files at a time.  [default: one for every two cores, and at least two]",
)
@click.option("--cluster", metavar="ADDRESS", help="Run on this Dask scheduler's workers.")
@options.overwrite
@options.quiet
def batch(source: Path, output: Path, quiet: bool, **settings: Any) -> None:
    """Draw effects on every video and picture in a folder.

    A rerun skips what was finished from the same input and look.
    """
    from arfx.offline.batch import REPORT, render_folder

    tell = partial(click.echo, err=True)
    results = render_folder(source, output, progress=not quiet, tell=tell, **settings)
    counts = Counter(result.status for result in results)
    click.echo(
        f"{counts['rendered']} rendered, {counts['skipped']} skipped, {counts['failed']} failed. "
        f"Report: {click.format_filename(output / REPORT)}"
    )
    if counts["failed"]:
        raise SystemExit(1)
