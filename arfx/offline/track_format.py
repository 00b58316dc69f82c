"""The lines of a track file, and their conversion to and from a Scene. See docs/track-files.md."""

import io
from collections.abc import Mapping
from dataclasses import replace
from typing import Annotated, Any

import cv2
import numpy as np
from msgspec import Meta, Struct
from msgspec.structs import astuple
from PIL import Image

from arfx.geometry import Floats
from arfx.media.source import MAX_SIDE
from arfx.scene import Event, Face, Gaze, Hand, Light, Mask, Scene, Side, Signals

VERSION = 1
_PIXEL_DIGITS, _SCORE_DIGITS = 3, 5

_Number = Annotated[float, Meta(ge=-1e6, le=1e6)]
_Triple = tuple[_Number, _Number, _Number]
_Row = tuple[_Number, _Number, _Number, _Number]
_Id = Annotated[int, Meta(ge=0, lt=2**31)]
Stretch = tuple[float, float]  # from the file's pixels to square ones, across and down


class Versioned(Struct):
    version: Annotated[int, Meta(ge=1)]


class Header(Versioned):
    width: int
    height: int
    rate: str | None = None
    pixel_aspect: str = "1"
    footage: str | None = None
    start: float | None = None
    end: float | None = None
    frames: int | None = None
    holds: tuple[str, ...] = ()  # of the things that an effect may need


class _Mask(Struct):
    png: bytes
    to_frame: tuple[_Triple, _Triple]


class _Signals(Struct):
    mouth_open: _Number = 0.0
    eye_open_left: _Number = 1.0
    eye_open_right: _Number = 1.0
    smile: _Number = 0.0


class _Gaze(Struct):
    yaw: _Number = 0.0
    pitch: _Number = 0.0


class _Light(Struct):
    direction: _Triple
    key: _Triple
    ambient: _Triple
    softness: _Number = 0.0
    grain: _Number = 0.0


class _Face(Struct, omit_defaults=True):
    id: _Id
    landmarks: Annotated[list[_Triple], Meta(min_length=478, max_length=478)]
    pose: tuple[_Row, _Row, _Row, _Row]
    signals: _Signals
    blendshapes: Mapping[str, _Number]
    calibrated: Mapping[str, _Number] | None = None
    gaze: _Gaze | None = None
    confidence: _Number | None = None
    scale: Annotated[float, Meta(ge=0.1, le=10)] | None = None
    light: _Light | None = None
    occlusion: _Mask | None = None


class _Hand(Struct):
    landmarks: Annotated[list[_Triple], Meta(min_length=21, max_length=21)]
    side: Side
    gesture: str | None
    id: _Id = 0


class _Event(Struct, omit_defaults=True):
    name: str
    id: int
    side: Side | None = None


class Line(Struct, omit_defaults=True):
    frame: int
    time: float | None
    faces: Annotated[list[_Face], Meta(max_length=256)]
    hands: list[_Hand] | None = None
    person: _Mask | None = None
    events: list[_Event] = []
    cut: bool = False


def rounded(scene: Scene) -> Scene:
    """To the file's precision, so that a rendering is the same with and without the file."""
    faces = tuple(
        replace(
            face,
            landmarks=_points(face.landmarks).astype(np.float32),
            pose=face.pose.astype(np.float64),
            blendshapes=_scores(face.blendshapes),
            calibrated=_scores(face.calibrated),
        )
        for face in scene.faces
    )
    hands = tuple(
        replace(hand, landmarks=_points(hand.landmarks).astype(np.float32)) for hand in scene.hands
    )
    return replace(scene, faces=faces, hands=hands) if faces or hands else scene


def to_line(number: int, scene: Scene, stretch: Stretch, holds: frozenset[str]) -> Line:
    scale = 1 / np.array([*stretch, stretch[0]])
    faces = [
        _Face(
            face.id,
            _points(face.landmarks * scale).tolist(),
            _nested(face.pose),
            _Signals(*map(float, face.signals)),
            face.blendshapes,
            face.calibrated,
            _Gaze(*map(float, face.gaze)),
            float(face.confidence),
            float(face.scale),
            _Light(*(_nested(np.array(part)) for part in face.light)) if "light" in holds else None,
            _store_mask(face.occlusion, scale),
        )
        for face in scene.faces
    ]
    hands = [
        _Hand(_points(hand.landmarks * scale).tolist(), hand.side, hand.gesture, hand.id)
        for hand in scene.hands
    ]
    return Line(
        number,
        scene.time,
        faces,
        hands if "hands" in holds else None,
        _store_mask(scene.person, scale),
        [_Event(*event) for event in scene.events],
        bool(scene.cut),
    )


def to_scene(line: Line, size: tuple[int, int], stretch: Stretch) -> Scene:
    """Raises ValueError where the line's numbers make no sense."""
    scale = np.array([*stretch, stretch[0]])
    hands = tuple(
        Hand(
            hand.id, np.multiply(hand.landmarks, scale).astype(np.float32), hand.side, hand.gesture
        )
        for hand in line.hands or ()
    )
    return Scene(
        *size,
        line.time,
        tuple(_load_face(face, scale) for face in line.faces),
        hands,
        _load_mask(line.person, scale),
        tuple(Event(event.name, event.id, event.side) for event in line.events),
        line.cut,
    )


def _load_face(face: _Face, scale: Floats) -> Face:
    pose, light = np.array(face.pose), face.light
    if not np.allclose(pose[:3, :3] @ pose[:3, :3].T, np.eye(3), atol=0.01) or pose[2, 3] >= 0:
        raise ValueError(f"the pose of face {face.id} is not a rigid one in front of the camera")
    return Face(
        face.id,
        np.multiply(face.landmarks, scale).astype(np.float32),
        pose,
        1.0 if face.confidence is None else face.confidence,
        face.scale or 1.0,
        Signals(*astuple(face.signals)),
        Gaze(*astuple(face.gaze)) if face.gaze else Gaze(),
        face.blendshapes,
        face.blendshapes if face.calibrated is None else face.calibrated,
        _load_mask(face.occlusion, scale),
        Light(*astuple(light)) if light else Light(),
    )


def _store_mask(mask: Mask | None, scale: Floats) -> _Mask | None:
    if mask is None:
        return None
    png = cv2.imencode(".png", mask.values)[1].tobytes()
    return _Mask(png, _nested(mask.to_frame * scale[:2, None]))


def _load_mask(mask: _Mask | None, scale: Floats) -> Mask | None:
    if mask is None:
        return None
    try:
        with Image.open(io.BytesIO(mask.png), formats=["PNG"]) as image:
            if max(image.size) > MAX_SIDE:
                raise ValueError("a mask is above the limit of 8K")
            values = np.array(image.convert("L"))
    except (OSError, SyntaxError, Image.DecompressionBombError) as error:
        raise ValueError("a mask is not a PNG picture") from error
    return Mask(values, mask.to_frame * scale[:2, None])


def _points(points: Floats) -> Floats:
    return points.astype(np.float64).round(_PIXEL_DIGITS)


def _scores(scores: Mapping[str, float]) -> dict[str, float]:
    values = np.fromiter(scores.values(), np.float64).round(_SCORE_DIGITS)
    return dict(zip(scores, values.tolist(), strict=True))


def _nested(matrix: Floats) -> Any:
    return matrix.tolist()
