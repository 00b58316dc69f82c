import cv2
import numpy as np
import pytest

from arfx.scene import Face, Scene
from arfx.signals.reader import SignalReader
from tools.signal_network import faces, mesh, rig
from tools.signal_network.teacher import POINTS

MOVEMENTS = {name: movement for name, (_, movement) in (rig.EXPRESSIONS | rig.LOOKS).items()}
for stem, (_, left) in rig.PAIRED_EXPRESSIONS.items():
    MOVEMENTS[stem] = left + mesh.mirrored(left)


@pytest.fixture(scope="session")
def pose_face():
    """A face from the training rig. Lids are centimetres apart, left then right."""
    with np.load(faces.STATISTICS) as stored:
        rest = faces.with_lips_apart(stored["rest"], np.array(0.0))

    def make(lids=(0.9, 0.9), *, id=0, yaw=0, distance=0.6, **amounts):
        shape = faces.with_lids(rest, np.array(lids))
        shape = shape + sum(MOVEMENTS[name] * amount for name, amount in amounts.items())
        pose = np.eye(4)
        pose[:3, :3], pose[2, 3] = cv2.Rodrigues(np.radians([0.0, yaw, 0]))[0], -distance
        landmarks = np.zeros((478, 3))
        landmarks[POINTS] = shape @ pose[:3, :3].T * (15, -15, -15) + (320, 240, 0)
        return Face(id, landmarks, pose)

    return make


class Film:
    """Shows faces to a SignalReader at 30 frames a second."""

    def __init__(self):
        self.reader, self.time, self.events = SignalReader(), 0.0, []

    def show(self, *faces, seconds=1 / 30, cut=False):
        for _ in range(round(seconds * 30)):
            self.time += 1 / 30
            self.scene = self.reader.read(Scene(640, 480, self.time, faces, cut=cut))
            self.events += self.scene.events
        return self.scene.faces[0] if faces else None

    def take_events(self):
        names, self.events = [event.name for event in self.events], []
        return names


@pytest.fixture
def film():
    return Film()
