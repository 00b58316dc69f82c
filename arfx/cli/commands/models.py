"""`arfx models`: fetch the networks ahead, for use without a network."""

import click


@click.command()
@click.option(
    "--tracker",
    type=click.Choice(["litert", "mediapipe"]),
    default="litert",
    help="With mediapipe, also fetch that tracker's model from Google.",
)
def models(tracker: str) -> None:
    """Fetch the tracking models, and show where they are.

    They are kept in your cache, or in the folder that ARFX_MODELS names.
    """
    from arfx.models import store

    wanted = [*store.DEFAULT_MODELS, *([store.FACE_LANDMARKER] if tracker == "mediapipe" else [])]
    store.fetch(wanted)
    folder = store.download_folder()
    click.echo(f"The models are in {folder}")
    for model in wanted:
        click.echo(f"  {model.name}  {(folder / model.name).stat().st_size / 1e6:.1f} MB")
