"""What a person does in one frame, in terms that any rig or protocol can take."""

import math
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from arfx.geometry import Floats
from arfx.gltf.rotation import from_angles, to_angles
from arfx.scene import Face, Gaze
from arfx.signals.names import BLENDSHAPES, INDEX

FULL_LOOK = math.radians(25)  # the gaze at which an eyeLook shape reaches 1

# The eyeLook shapes of both eyes, for a look to the person's left, right, up and down.
_LOOKS = np.array(
    [
        [INDEX[f"eyeLook{left}Left"], INDEX[f"eyeLook{right}Right"]]
        for left, right in (("Out", "In"), ("In", "Out"), ("Up", "Up"), ("Down", "Down"))
    ]
)


def opposite(name: str) -> str:
    """The name of the same thing on the other side."""
    return name.replace("Left", "Right") if name.endswith("Left") else name.replace("Right", "Left")


_OPPOSITES = [INDEX[opposite(name)] for name in BLENDSHAPES]


@dataclass(frozen=True, eq=False)
class Performance:
    """The defaults are a person at rest."""

    shapes: Floats = field(default_factory=lambda: np.zeros(len(BLENDSHAPES)))  # as BLENDSHAPES
    gaze: Gaze = field(default_factory=Gaze)
    # Yaw, pitch and roll as `from_angles` takes them; all 0 when facing the camera.
    turn: Floats = field(default_factory=lambda: np.zeros(3))
    shift: Floats = field(default_factory=lambda: np.zeros(3))  # metres from the usual place

    @classmethod
    def of(cls, face: Face) -> Self:
        scores = face.calibrated or face.blendshapes
        shapes = np.array([scores.get(name, 0.0) for name in BLENDSHAPES]).clip(0, 1)
        # Eyes driven by morphs and by bones must agree, so one source sets both.
        gaze = face.gaze
        if gaze == Gaze():
            left, right, up, down = shapes[_LOOKS].mean(axis=1) * FULL_LOOK
            gaze = Gaze(left - right, up - down)
        looks = np.array([gaze.yaw, -gaze.yaw, gaze.pitch, -gaze.pitch]) / FULL_LOOK
        shapes[_LOOKS] = looks.clip(0, 1)[:, None]
        return cls(shapes, gaze, np.array(to_angles(facing_camera(face).T @ face.pose[:3, :3])))

    def mirrored(self) -> "Performance":
        gaze = Gaze(-self.gaze.yaw, self.gaze.pitch)
        turn, shift = self.turn * (-1, 1, -1), self.shift * (-1, 1, 1)
        return Performance(self.shapes[_OPPOSITES], gaze, turn, shift)

    def towards(self, other: "Performance", share: float) -> "Performance":
        def mix(start: Floats, end: Floats) -> Floats:
            return start + (end - start) * share

        return Performance(
            mix(self.shapes, other.shapes),
            Gaze(*mix(np.array(self.gaze), np.array(other.gaze))),
            mix(self.turn, other.turn),
            mix(self.shift, other.shift),
        )


def facing_camera(face: Face) -> Floats:
    """3x3: the rotation of an upright head that looks into the lens from this face's place."""
    x, y, z = -face.pose[:3, 3]
    return from_angles(math.atan2(x, z), math.atan2(y, math.hypot(x, z)))
