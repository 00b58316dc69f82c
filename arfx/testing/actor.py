"""Scripted people, and the scenes that a perfect tracker would report for them."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from arfx.errors import ArfxError, suggest
from arfx.geometry import Camera, Floats, transform
from arfx.gestures import GESTURES
from arfx.gltf.rotation import affine, from_angles
from arfx.scene import Event, Face, Gaze, Hand, Scene, Signals
from arfx.signals.events import FaceEvents
from arfx.signals.expression import FULL_LOOK
from arfx.signals.names import BLENDSHAPES, FACE_FOUND, FACE_LOST
from arfx.signals.reader import USUAL_FRAME
from arfx.testing.expressions import face_points
from arfx.testing.hands import hand_points

SKIN_TONES = {
    "pale": "#f0cdb9",
    "fair": "#e3b594",
    "tan": "#c8926a",
    "brown": "#9a6444",
    "deep": "#5f3c2b",
}


@dataclass(frozen=True, kw_only=True)
class Actor:
    """One person at one moment. Angles are degrees; expressions run from 0 to 1."""

    yaw: float = 0  # to their left
    pitch: float = 0  # up
    roll: float = 0  # to their right shoulder
    mouth_open: float = 0
    smile: float = 0
    eye_open_left: float = 1
    eye_open_right: float = 1
    brows: float = 0  # raised
    gaze_yaw: float = 0
    gaze_pitch: float = 0
    blendshapes: Mapping[str, float] = field(default_factory=dict)  # these override the above
    skin: str = "tan"  # one of SKIN_TONES, or any colour
    position: tuple[float, float, float] = (0, -0.03, -0.5)  # of the head: camera space, metres
    gesture: str | None = None  # with one, their left hand is raised
    hand: tuple[float, float, float] = (0.15, -0.06, 0.05)  # its palm, in metres from the head

    def __post_init__(self) -> None:
        for name in self.blendshapes.keys() - set(BLENDSHAPES):
            raise ArfxError(f"no blendshape is called {name!r}. {suggest(name, BLENDSHAPES)}")
        if self.gesture is not None and self.gesture not in GESTURES:
            raise ArfxError(
                f"no gesture is called {self.gesture!r}. {suggest(self.gesture, GESTURES)}"
            )
        if not self.position[2] <= -0.2:
            raise ArfxError("the camera looks along -z: give a position whose z is -0.2 or less")

    def as_face(self, camera: Camera, id: int) -> Face:
        shapes = self._shapes()
        gaze = Gaze(math.radians(self.gaze_yaw), math.radians(self.gaze_pitch))
        pose = affine(from_angles(*np.radians([self.yaw, self.pitch, self.roll])), self.position)
        landmarks = _seen(camera, transform(pose, face_points(shapes, gaze)), self.position[2])
        signals = Signals(
            shapes["jawOpen"],
            1 - shapes["eyeBlinkLeft"],
            1 - shapes["eyeBlinkRight"],
            (shapes["mouthSmileLeft"] + shapes["mouthSmileRight"]) / 2,
        )
        return Face(
            id, landmarks, pose, signals=signals, gaze=gaze, blendshapes=shapes, calibrated=shapes
        )

    def as_hand(self, camera: Camera, id: int) -> Hand | None:
        if self.gesture is None:
            return None
        points = hand_points(self.gesture) + self.position + self.hand
        return Hand(id, _seen(camera, points, points[0, 2]), "left", self.gesture)

    def _shapes(self) -> dict[str, float]:
        left, up = np.radians([self.gaze_yaw, self.gaze_pitch]) / FULL_LOOK
        both_sides = {
            "mouthSmile": (self.smile, self.smile),
            "eyeBlink": (1 - self.eye_open_left, 1 - self.eye_open_right),
            "browOuterUp": (self.brows, self.brows),
            "eyeLookOut": (left, -left),
            "eyeLookIn": (-left, left),
            "eyeLookUp": (up, up),
            "eyeLookDown": (-up, -up),
        }
        shapes = {"jawOpen": self.mouth_open, "browInnerUp": self.brows}
        for name, values in both_sides.items():
            shapes[f"{name}Left"], shapes[f"{name}Right"] = values
        shapes |= self.blendshapes
        return {name: min(max(float(shapes.get(name, 0)), 0.0), 1.0) for name in BLENDSHAPES}


# An actor's place in a sequence is their id. None leaves the place empty.
Cast = Actor | Sequence[Actor | None] | None


def by_id(cast: Cast) -> dict[int, Actor]:
    places = cast if isinstance(cast, Sequence) else [cast]
    return {id: actor for id, actor in enumerate(places) if actor is not None}


class Director:
    """Turns each moment of a script into a Scene, with the events that the change causes."""

    def __init__(self, width: int, height: int) -> None:
        self._before = Scene(width, height)
        self._events: dict[int, FaceEvents] = {}

    def scene(self, cast: Cast, time: float | None = None, *, cut: bool = False) -> Scene:
        """With no time it is a still. A still or a cut forgets all that came before."""
        before, actors = self._before, by_id(cast)
        elapsed = USUAL_FRAME
        if time is None or before.time is None or cut:
            before, self._events = Scene(*before.camera), {}
        else:
            elapsed = time - before.time
        faces = tuple(actor.as_face(before.camera, id) for id, actor in actors.items())
        hands = tuple(filter(None, (a.as_hand(before.camera, id) for id, a in actors.items())))

        events = [Event(FACE_LOST, id) for id in self._events if id not in actors]
        events += [Event(FACE_FOUND, id) for id in actors if id not in self._events]
        self._events = {id: self._events.get(id) or FaceEvents() for id in actors}
        for face in faces:
            events += self._events[face.id].update(face, elapsed)
        held = {hand.id: hand.gesture for hand in before.hands}
        for hand in hands:
            if hand.gesture and hand.gesture != held.get(hand.id):
                events.append(Event(hand.gesture, hand.id, hand.side))
        self._before = Scene(*before.camera, time, faces, hands, events=tuple(events), cut=cut)
        return self._before


def _seen(camera: Camera, points: Floats, origin_z: float) -> Floats:
    """Camera space to landmarks, whose depth is in pixels from the origin's."""
    return np.column_stack([camera.project(points), camera.focal * (points[:, 2] / origin_z - 1)])
