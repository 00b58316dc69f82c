from pathlib import Path

import click


@click.command()
@click.argument("path", type=click.Path(path_type=Path))
@click.option(
    "--map",
    "rig_map",
    type=click.Path(path_type=Path),
    help="A rig map.  [default: MODEL.rig.toml, if there is one]",
)
def check(path: Path, rig_map: Path | None) -> None:
    """Show how a glTF or VRM model would be driven, and its terms of use."""
    from arfx.avatar.report import describe
    from arfx.avatar.rig import load_rig

    click.echo(describe(load_rig(path, rig_map)))
