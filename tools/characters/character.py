"""What a modelled character consists of."""

from typing import NamedTuple

from tools.characters.mesh import Part


class Finish(NamedTuple):
    color: str = "#ffffff"
    roughness: float = 0.8
    unlit: bool = False


class Character(NamedTuple):
    head: list[Part]
    body: list[Part]
    finishes: dict[str, Finish]  # by material name, outermost first, which saves overdraw


COMMON_FINISHES = {
    "matte": Finish(),
    "eye": Finish(roughness=0.5),
    "lining": Finish(unlit=True),
    "catchlight": Finish(unlit=True),
}
