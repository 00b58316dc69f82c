"""What a run over one file tells its caller."""

from typing import NamedTuple


class Report(NamedTuple):
    frames: int
    frames_with_faces: int
    notes: list[str]  # what was converted, left out or not found
