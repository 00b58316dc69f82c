from itertools import count
from pathlib import Path

import click

from arfx.cli import options


@click.command()
@click.argument("output", metavar="[OUT]", type=options.FILE, required=False)
@options.overwrite
@options.quiet
def demo(output: Path | None, overwrite: bool, quiet: bool) -> None:
    """Write a short video of the effects. It needs no camera and no input.

    OUT is arfx-demo.mp4, or the next such name that is free.
    """
    from tqdm import tqdm

    from arfx.media.writer import VideoWriter
    from arfx.offline.demo import FRAMES, RATE, demo_frames

    names = (Path(f"arfx-demo{f'-{n}' if n > 1 else ''}.mp4") for n in count(1))
    output = output or next(name for name in names if overwrite or not name.exists())
    with VideoWriter(output, rate=RATE, overwrite=overwrite) as writer:
        for picture in tqdm(demo_frames(), total=FRAMES, unit="frame", disable=quiet, leave=False):
            writer.write(picture)
    click.echo(f"Wrote {output}")
