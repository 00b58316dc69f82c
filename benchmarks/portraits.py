"""The labelled portraits, with the groups that their sets give."""

import csv
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple, TypeVar

from benchmarks.common import DATA

T = TypeVar("T")
# The widest gaps allowed between two groups of one kind.
FOUND_GAP, EYE_OPEN_GAP = 3.0, 0.1


class Portrait(NamedTuple):
    path: Path
    groups: dict[str, str]  # for each kind of group, the one it is in


def utkface() -> list[Portrait]:
    """Tight 200 px crops with any expression. The labels are the set's own."""
    folder = DATA / "labelled" / "utkface"
    return [
        Portrait(
            folder / row["file"],
            {
                "race": row["race"],
                "sex": row["sex"],
                "age": "under 40" if int(row["age"]) < 40 else "40 and over",
            },
        )
        for row in _rows(folder / "labels.csv")
    ]


def london() -> list[Portrait]:
    """Neutral studio portraits. Labels are the sitters' own; of two, the first counts."""
    folder = DATA / "labelled" / "london"
    people = {row["face_id"]: row for row in _rows(folder / "london_info.csv")}
    return [
        Portrait(path, {"ethnicity": row["face_eth"].split("/")[0], "gender": row["face_gender"]})
        for path in sorted(folder.glob("neutral/*.jpg"))
        for row in [people[path.name[:3]]]
    ]


def grouped(portraits: Sequence[Portrait], values: Iterable[T]) -> dict[str, dict[str, list[T]]]:
    """Each portrait's value, by kind of group and then by group."""
    kinds: dict[str, dict[str, list[T]]] = defaultdict(lambda: defaultdict(list))
    for portrait, value in zip(portraits, values, strict=True):
        for kind, group in portrait.groups.items():
            kinds[kind][group].append(value)
    return {kind: dict(sorted(groups.items())) for kind, groups in kinds.items()}


def widest_gap(portraits: Sequence[Portrait], values: Iterable[float]) -> float:
    """Between the means of two groups of one kind."""
    kinds = grouped(portraits, values).values()
    means = [[sum(group) / len(group) for group in groups.values()] for groups in kinds]
    return max(max(kind) - min(kind) for kind in means)


def _rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))
