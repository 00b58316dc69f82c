from pathlib import Path
from typing import Any

import click

from arfx.cli import options


@click.command()
@click.argument("source", metavar="IN", type=options.FILE)
@click.argument("outputs", metavar="OUT...", type=options.FILE, nargs=-1)
@click.option("--hands", is_flag=True, help="Add hands and gestures to the track file.")
@click.option("--person", is_flag=True, help="Add the person mask to the track file.")
@click.option("--sheet", type=options.FILE, help="Draw each face id's picture and times here.")
@click.option("--livelink", type=options.FILE, help="Write a Live Link Face CSV here.")
@click.option(
    "--face",
    type=click.IntRange(min=0),
    metavar="ID",
    help="Whose Live Link and GLB animation to write.  [default: the most prominent]",
)
@click.option(
    "--model", default="person", show_default=True, help="The avatar that OUT.glb animates."
)
@options.causal
@options.max_faces
@options.tracker
@options.calibration
@options.start
@options.end
@options.fps
@options.overwrite
@options.quiet
def track(source: Path, outputs: tuple[Path, ...], quiet: bool, **settings: Any) -> None:
    """Write the faces in a video or a picture to files.

    \b
    OUT.jsonl  a track file, which `arfx render --tracks` can use
    OUT.csv    signals, gaze, head pose and blendshapes as a table
    OUT.glb    one face as an animation, for Blender and game engines
    """
    from arfx.offline.track import track_file

    for note in track_file(source, *outputs, progress=not quiet, **settings).notes:
        click.echo(f"Note: {note}", err=True)
