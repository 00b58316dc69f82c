"""Write the built-in effects' art into their folders.

python -m tools.art [EFFECT ...]
"""

from collections.abc import Callable, Mapping

import click

from arfx.resources import EFFECTS
from tools.art import animals, charms, grades, hats, paints

MAKERS: dict[str, Callable[[], Mapping[str, bytes]]] = {
    "animal": animals.files,
    "face-paint": paints.files,
    "hat": hats.files,
    "hearts": charms.files,
    "lut": grades.files,
}


@click.command(help=__doc__)
@click.argument("effects", nargs=-1, type=click.Choice(list(MAKERS)))
def main(effects: tuple[str, ...]) -> None:
    for effect in effects or MAKERS:
        for name, content in MAKERS[effect]().items():
            size = (EFFECTS / effect / name).write_bytes(content)
            click.echo(f"{effect}/{name}: {size // 1000} kB")


if __name__ == "__main__":
    main()
