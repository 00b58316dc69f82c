"""Write the built-in avatars to assets/avatars.

python -m tools.characters [person] [fox]
"""

import click

from arfx.gltf.writer import encode_glb
from arfx.resources import ASSETS
from tools.characters import fox, person
from tools.characters.export import to_model
from tools.characters.shading import bake, without_buried

BUILDERS = {"person": person.build, "fox": fox.build}


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(list(BUILDERS)))
def main(names: tuple[str, ...]) -> None:
    for name in names or BUILDERS:
        character = BUILDERS[name]()
        # The head also appears without the body, so it takes no shade from it.
        bake(character.head)
        bake(character.body, also_shaded_by=character.head)
        character = character._replace(
            head=without_buried(character.head), body=without_buried(character.body)
        )
        path = ASSETS / "avatars" / f"{name}.glb"
        size = path.write_bytes(encode_glb(to_model(character)))
        head, body = (sum(len(p.triangles) for p in ps) for ps in (character.head, character.body))
        click.echo(f"{path.name}: {head} + {body} triangles, {size // 1000} kB")


if __name__ == "__main__":
    main()
