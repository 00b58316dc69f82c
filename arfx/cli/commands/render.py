from pathlib import Path
from typing import Any

import click

from arfx.cli import options


@click.command()
@click.argument("source", metavar="IN", type=options.FILE)
@click.argument("output", metavar="OUT", type=options.FILE)
@options.rendering
@options.start
@options.end
@options.fps
@click.option(
    "--tracks", type=options.FILE, help="Use a file from `arfx track`; don't track again."
)
@options.overwrite
@options.quiet
def render(source: Path, output: Path, quiet: bool, **settings: Any) -> None:
    """Draw effects on a video or a picture.

    IN may also be a folder of pictures or a pattern such as shot_%04d.png. OUT's suffix chooses
    the format; for a video as pictures, name a folder or a pattern.

    \b
    arfx render in.mp4 out.mp4 -e makeup -e glasses
    arfx render in.mp4 overlay.mov --alpha -e glasses:faces=0+2,start=1.5,end=4
    """
    from arfx.offline.render import render_file

    for note in render_file(source, output, progress=not quiet, **settings).notes:
        click.echo(f"Note: {note}", err=True)
