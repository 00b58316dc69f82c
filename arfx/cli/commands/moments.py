from pathlib import Path
from typing import Any

import click

from arfx.cli import options


@click.command()
@click.argument("source", metavar="IN", type=options.FILE)
@click.argument("folder", metavar="DIR", type=options.FILE)
@options.effects
@click.option(
    "-n",
    "--count",
    type=click.IntRange(min=1),
    default=5,
    show_default=True,
    help="Keep at most this many moments.",
)
@options.max_faces
@options.overwrite
@options.quiet
def moments(source: Path, folder: Path, quiet: bool, **settings: Any) -> None:
    """Find the best few seconds of a long recording.

    DIR gets a short clip and a still of each moment, the best first, and index.json.
    """
    from arfx.offline.moments.find import find_moments

    def tell(note: str) -> None:
        click.echo(f"Note: {note}", err=True)

    found = find_moments(source, folder, progress=not quiet, tell=tell, **settings)
    for moment in found:
        minutes, seconds = divmod(round(moment.start, 1), 60)
        click.echo(
            f"{click.format_filename(folder / moment.clip)}  at {minutes:.0f}:{seconds:04.1f}  "
            f"{moment.end - moment.start:.1f} s  score {moment.score:.2f}"
        )
    if not found:
        click.echo(
            f"No good moment was found in {click.format_filename(source)}: "
            "no clear smile, laugh or gesture with open eyes."
        )
