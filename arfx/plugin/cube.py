"""Colour look-up tables in the .cube format: Adobe's, and DaVinci Resolve's with a shaper."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from arfx.errors import ArfxError
from arfx.geometry import Floats

MAX_BYTES = 100 << 20
_LARGEST = {"1D": 65536, "3D": 129}
_COUNTS = {"DOMAIN_MIN": 3, "DOMAIN_MAX": 3}
_COUNTS |= {f"LUT_{kind}_SIZE": 1 for kind in _LARGEST}
_COUNTS |= {f"LUT_{kind}_INPUT_RANGE": 2 for kind in _LARGEST}


@dataclass(frozen=True)
class Table:
    values: Floats  # (size, 3), or (size, size, size, 3) by blue, green, red
    low: Floats  # (3,), the inputs at its two ends
    high: Floats


@dataclass(frozen=True)
class Cube:
    """Colours pass through the curves, then the lattice. There is at least one of them."""

    curves: Table | None
    lattice: Table | None


def read_cube(path: Path) -> Cube:
    if path.stat().st_size > MAX_BYTES:
        raise ArfxError(f"{path}: larger than the limit of {MAX_BYTES >> 20} MB")
    keys: dict[str, list[float]] = {}
    numbers: list[float] = []
    # Only titles and comments hold anything but ASCII, in whatever encoding.
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        for number, line in enumerate(file, 1):
            words = line.partition("#")[0].split()
            key = words[0].upper() if words else "TITLE"
            if key in _COUNTS:
                keys[key] = _numbers(words[1:], _COUNTS[key], f"{path}:{number}")
            elif key.endswith("VIDEO_RANGE"):
                raise ArfxError(f"{path}:{number}: export the LUT for full range, not video range")
            elif key != "TITLE":
                numbers += _numbers(words, 3, f"{path}:{number}")
    return _tables(path, keys, np.array(numbers, np.float32).reshape(-1, 3))


def _numbers(words: list[str], count: int, where: str) -> list[float]:
    try:
        numbers = list(map(float, words))
    except ValueError:
        numbers = []
    if len(numbers) != count or not all(abs(number) < 1e6 for number in numbers):
        raise ArfxError(
            f"{where}: expected {count} numbers like 0.25, not {' '.join(words)[:60]!r}"
        )
    return numbers


def _tables(path: Path, keys: dict[str, list[float]], rows: Floats) -> Cube:
    shapes = {}
    for kind, largest in _LARGEST.items():
        for size in keys.get(f"LUT_{kind}_SIZE", ()):
            if size % 1 or not 2 <= size <= largest:
                raise ArfxError(f"{path}: LUT_{kind}_SIZE must be whole, from 2 to {largest}")
            shapes[kind] = (int(size),) * int(kind[0])
    if not shapes:
        raise ArfxError(f"{path}: not a .cube LUT: it has no LUT_3D_SIZE or LUT_1D_SIZE line")
    if len(rows) != (expected := sum(int(np.prod(shape)) for shape in shapes.values())):
        raise ArfxError(f"{path}: its size calls for {expected} rows, but it has {len(rows)}")
    tables: dict[str, Table] = {}
    for kind, shape in shapes.items():
        low, high = keys.get(f"LUT_{kind}_INPUT_RANGE", (0, 1))
        domain = {} if tables else keys  # DOMAIN_ lines describe the first table's input
        ends = np.array([domain.get("DOMAIN_MIN", [low] * 3), domain.get("DOMAIN_MAX", [high] * 3)])
        if (ends[1] - ends[0] < 1e-6).any():
            raise ArfxError(f"{path}: its input range must run from low to high")
        values, rows = np.split(rows, [np.prod(shape)])
        tables[kind] = Table(values.reshape(*shape, 3), *ends)
    return Cube(tables.get("1D"), tables.get("3D"))
