"""What a model may ask for, and errors that name the part at fault."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

import msgspec

from arfx.errors import ArfxError

T = TypeVar("T")

# Each is several times what heavy VTuber models use. docs/avatars.md lists them.
LIMITS = {
    "bytes in its files": 512_000_000,
    "bytes in an OBJ, PLY or STL file": 64_000_000,
    "JSON values": 4_000_000,
    "JSON objects": 600_000,
    "nodes": 20_000,
    "levels of nodes": 256,
    "joints": 100_000,
    "materials": 2_000,
    "primitives": 4_000,
    "triangles": 2_000_000,
    "vertices": 2_000_000,
    "morph targets": 100_000,
    "moved vertices in morph targets": 20_000_000,
    "array values": 400_000_000,
    "pixels in one texture": 8192 * 8192,
    "texture pixels": 600_000_000,
    "texture pixels after shrinking": 200_000_000,
    "expression binds": 50_000,
    "spring joints": 4_000,
    "spring colliders": 1_000,
    "pairs of spring and collider": 500_000,
    "node constraints": 1_000,
}


def limit(what: str, amount: int) -> None:
    if amount > LIMITS[what]:
        raise ArfxError(f"the model has over {LIMITS[what]:,} {what}, which is arfx's limit")


class Budget:
    """Running totals, checked before the work that they stand for is done."""

    def __init__(self) -> None:
        self._spent: Counter[str] = Counter()

    def spend(self, what: str, amount: int) -> None:
        self._spent[what] += amount
        limit(what, self._spent[what])


@contextmanager
def within(part: object) -> Iterator[None]:
    """Put the name of a file, or of a part of one, before any error."""
    try:
        yield
    except ArfxError as error:
        raise ArfxError(f"{part}: {error}") from error


def pick(items: Sequence[T], index: int, kind: str) -> T:
    if not 0 <= index < len(items):
        raise ArfxError(f"{kind}[{index}] does not exist")
    return items[index]


def validated(stored: Any, kind: type[T]) -> T:
    try:
        return msgspec.convert(stored, kind, strict=False)
    except msgspec.ValidationError as error:
        raise ArfxError(str(error)) from error
