import shlex
from pathlib import Path

import click


@click.command()
@click.argument("path", type=click.Path(path_type=Path))
@click.option(
    "--kind",
    type=click.Choice(["paint", "prop", "shader", "python"]),
    default="paint",
    show_default=True,
    help="A picture on the face, a 3D model on the head, a GLSL function or a Python class.",
)
def new(path: Path, kind: str) -> None:
    """Write a working effect, with a test, into a new or empty folder."""
    from arfx.authoring.new import write_effect

    files = write_effect(path, kind)
    # A bare name would mean an installed effect.
    typed = shlex.quote(f"./{path}" if path.name == str(path) else path.as_posix())
    click.echo(f"Wrote {path}: {', '.join(file.as_posix() for file in files)}")
    click.echo(f"  arfx live -e {typed}    shows it, and reloads it on every save")
    click.echo(f"  arfx check {typed}    tries it with no camera")
    click.echo(f"  pytest {typed}    runs its test")
