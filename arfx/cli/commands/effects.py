from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from arfx.plugin.manifest import Package


@click.command()
@click.argument("names", metavar="[EFFECT]...", nargs=-1)
def effects(names: tuple[str, ...]) -> None:
    """List the effects and their parameters. No effect's code is run."""
    from arfx.errors import ArfxError
    from arfx.plugin.catalog import list_installed
    from arfx.plugin.spec import EffectSpec
    from arfx.resources import user_folder

    chosen = {name: EffectSpec(name).package() for name in names}
    for name, package in (chosen or list_installed()).items():
        broken = isinstance(package, ArfxError)
        click.secho(name, bold=True, fg="red" if broken else None, nl=False)
        if isinstance(package, ArfxError):
            click.echo(f"  is broken: {package}\n")
        else:
            click.echo(f"  {package.manifest.description}\n{_parameters(package)}")
    click.echo("Use one as -e NAME:key=value,key=value. All take faces=0+2, start=S and end=S.")
    click.echo(f"Your own effects go in {user_folder() / 'effects'}")


def _parameters(package: "Package") -> str:
    from arfx.plugin.params import plain

    values = package.values({})
    rows = []
    for name, param in package.params.items():
        value = plain(values[name])
        shown = f"{value:g}" if isinstance(value, float) else str(value)
        rows.append(
            (
                f"  {name}={shown.lower() if param.type == 'bool' else shown}",
                f"{param.help} ({param.summary})".strip(),
            )
        )
    formatter = click.HelpFormatter(max_width=110)
    if rows:
        formatter.write_dl(rows)
    return formatter.getvalue()
