"""Whether two moments look alike: the same picture, the same people, doing the same."""

from typing import NamedTuple, Self

import numpy as np

from arfx.geometry import Floats, Pixels
from arfx.media.frame import Frame
from arfx.offline.moments.score import Parts, head_picture
from arfx.scene import Scene
from arfx.tracking.changes import Changes
from arfx.tracking.sighting import face_region, look_of


class Likeness(NamedTuple):
    thumbnail: Pixels
    people: int
    head: Floats  # the look of the largest face
    action: Floats  # its expression and direction, and any gesture

    @classmethod
    def of(cls, frame: Frame, scene: Scene, parts: Parts) -> Self:
        face = max(scene.faces, key=lambda face: face_region(face.landmarks).size)
        action = [parts.smile, parts.laughter, parts.gesture, *face.pose[:2, 2]]
        head = look_of(head_picture(frame, face))
        changes = Changes()
        changes.update(frame)
        return cls(changes.thumbnail.astype(np.uint8), len(scene.faces), head, np.array(action))

    def resembles(self, other: "Likeness") -> bool:
        return bool(
            self.people == other.people
            and np.abs(self.action - other.action).max() < 0.35
            and np.linalg.norm(self.head - other.head) < 0.8
            and np.abs(self.thumbnail.astype(int) - other.thumbnail).mean() < 14
        )
