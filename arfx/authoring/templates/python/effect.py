from dataclasses import dataclass

import numpy as np

from arfx.plugin import Box, Canvas, Effect, Event, Face, anchor_matrix, transform


@dataclass
class Orbit:
    """What the effect remembers about one face."""

    sparks: int = 5
    turns: float = 0.0


class Sparks(Effect):
    def setup(self, canvas: Canvas) -> None:
        self.spark = self.shader(self.package.file("spark.frag"))

    def on_event(self, event: Event) -> None:
        for face in self.scene.faces:
            if event.name == "blink" and event.id == face.id:
                orbit = self.state(face, Orbit)
                orbit.sparks = orbit.sparks % 12 + 1

    def draw_face(self, canvas: Canvas, face: Face) -> None:
        orbit = self.state(face, Orbit)
        orbit.turns += self.params.speed * self.elapsed
        angles = 2 * np.pi * (orbit.turns + np.arange(orbit.sparks) / orbit.sparks)
        # Metres from the crown: x to the person's left, y up, z forwards.
        ring = np.c_[0.1 * np.sin(angles), 0.03 + 0.015 * np.cos(angles), 0.1 * np.cos(angles)]
        points = transform(anchor_matrix(face, canvas.camera, "crown"), ring)
        radius = 18 * canvas.camera.millimetre(face.pose)
        for pixel in canvas.camera.project(points):
            self.spark.fill(Box.around(pixel[None], radius))
