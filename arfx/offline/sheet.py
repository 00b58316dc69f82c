"""A picture of each face id, with the times at which it is seen."""

import textwrap
from collections import defaultdict
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from arfx.geometry import Pixels
from arfx.media.frame import Frame
from arfx.scene import Face, Scene
from arfx.tracking.region import crop
from arfx.tracking.sighting import face_region

_SIDE, _MARGIN, _CAPTION, _COLUMNS = 192, 12, 84, 6
MOST_FACES = 600
_MOST_SPANS = 5


class Sheet:
    def __init__(self) -> None:
        self._best: dict[int, tuple[float, Pixels]] = {}
        self._spans: dict[int, list[list[float]]] = defaultdict(list)
        self._present: set[int] = set()
        self._left_out: set[int] = set()

    def add(self, frame: Frame, scene: Scene) -> None:
        time = scene.time or 0
        for face in scene.faces:
            if face.id not in self._best and len(self._best) == MOST_FACES:
                self._left_out.add(face.id)
                continue
            if face.id not in self._present:
                self._spans[face.id].append([time, time])
            self._spans[face.id][-1][1] = time
            score = _clarity(face)
            if face.id not in self._best or score > 1.05 * self._best[face.id][0]:
                self._best[face.id] = score, crop(frame, face_region(face.landmarks), _SIDE)
        self._present = {face.id for face in scene.faces}

    def save(self, path: Path, kind: str) -> None:
        across, down = _SIDE + _MARGIN, _SIDE + _CAPTION + _MARGIN
        columns = min(max(len(self._best), 2), _COLUMNS)
        rows = -(-len(self._best) // columns)
        page = Image.new("RGB", (columns * across + _MARGIN, rows * down + 44), (28, 29, 33))
        draw = ImageDraw.Draw(page)
        large, small = ImageFont.load_default(20), ImageFont.load_default(14)
        title = "Faces, and the seconds when each is seen" if self._best else "No face was found"
        if self._left_out:
            title += f" ({len(self._left_out)} more do not fit)"
        draw.text((_MARGIN, _MARGIN), title, "white", small)
        for place, (id_, (_, picture)) in enumerate(sorted(self._best.items())):
            x, y = _MARGIN + place % columns * across, 40 + place // columns * down
            page.paste(Image.fromarray(picture), (x, y))
            draw.text((x, y + _SIDE + 4), f"id {id_}", "white", large)
            draw.text((x, y + _SIDE + 30), _times(self._spans[id_]), (190, 194, 204), small)
        page.save(path, kind)


def _clarity(face: Face) -> float:
    """Large, facing the camera, eyes open and really seen."""
    eyes = 1 + min(face.signals.eye_open_left, face.signals.eye_open_right)
    frontal = max(float(face.pose[2, 2]), 0) ** 4
    return float(np.ptp(face.landmarks[:, 1])) * frontal * eyes * face.confidence


def _times(spans: list[list[float]]) -> str:
    words = [f"{start:.1f}-{end:.1f}" for start, end in spans]
    if len(words) > _MOST_SPANS:
        words[2:-1] = [f"{len(words) - 3} more"]
    return textwrap.fill(", ".join(words), 27)
