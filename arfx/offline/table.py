"""Tracking as a table for spreadsheets."""

import csv
import math
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from arfx.scene import Face, Scene, Signals
from arfx.signals.names import BLENDSHAPES

_MEASURES = (
    *Signals._fields,
    *(f"gaze_{part}" for part in ("yaw", "pitch")),
    *(f"head_{part}" for part in ("yaw", "pitch", "roll", "x", "y", "z")),
    *BLENDSHAPES,
    *(f"calibrated_{name}" for name in BLENDSHAPES),
)


def write_table(path: Path, scenes: Iterable[Scene]) -> None:
    """A row for each face on each frame; a frame with no face gets one with only its time."""
    with path.open("w", encoding="utf-8", newline="") as file:
        table = csv.writer(file)
        table.writerow(("frame", "time", "id", *_MEASURES))
        for number, scene in enumerate(scenes):
            when = number, "" if scene.time is None else f"{scene.time:.6f}"
            rows = [(face.id, *(f"{n:.5f}" for n in _measures(face))) for face in scene.faces]
            table.writerows((*when, *row) for row in rows or [("",) * (len(_MEASURES) + 1)])


def _measures(face: Face) -> list[float]:
    turn = face.pose[:3, :3]
    # Yaw about y, then pitch about x, then roll about z; signed as Gaze is.
    yaw, pitch = math.atan2(turn[0, 2], turn[2, 2]), math.asin(np.clip(turn[1, 2], -1, 1))
    roll = math.atan2(turn[1, 0], turn[1, 1])
    return [
        *face.signals,
        *face.gaze,
        *(yaw, pitch, roll),
        *face.pose[:3, 3],
        *(face.blendshapes.get(name, 0) for name in BLENDSHAPES),
        *(face.calibrated.get(name, 0) for name in BLENDSHAPES),
    ]
