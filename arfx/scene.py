"""What tracking finds in one frame. Plain data; arfx.geometry defines the axes.

Left and right are always the person's own.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from arfx.geometry import Camera, Floats, Pixels

Side = Literal["left", "right"]
Rgb = tuple[float, float, float]


class Signals(NamedTuple):
    """Each runs from 0 to 1 and is calibrated to the person."""

    mouth_open: float = 0.0
    eye_open_left: float = 1.0
    eye_open_right: float = 1.0
    smile: float = 0.0


class Gaze(NamedTuple):
    """Where the eyes point relative to the head, in radians."""

    yaw: float = 0.0  # positive to the person's left
    pitch: float = 0.0  # positive up


class Light(NamedTuple):
    """The light on a face, in linear RGB: a white surface shows ambient + key * max(N.L, 0)."""

    direction: tuple[float, float, float] = (0.0, 0.5, 0.866)  # to the light, in camera space
    key: Rgb = (0.5, 0.5, 0.5)
    ambient: Rgb = (0.45, 0.45, 0.45)
    softness: float = 0.0  # of the footage: the sigma of its blur, in pixels
    grain: float = 0.0  # of the footage: the deviation of its noise, in a 0 to 1 signal


@dataclass(frozen=True)
class Mask:
    """A small 8-bit picture laid over part of the frame; 0 outside it."""

    values: Pixels  # (rows, columns)
    to_frame: Floats  # 2x3, from the mask's pixel coordinates to the frame's


@dataclass(frozen=True)
class Face:
    id: int
    # (478, 3) in MediaPipe's order. x and y are pixels. z is in pixels too, smaller is nearer,
    # and 0 lies at the distance of the pose's origin.
    landmarks: Floats
    # 4x4, rigid, from head space to camera space, for a head of the canonical face's size.
    pose: Floats
    confidence: float = 1.0
    # The real head's size over the canonical face's. Divide true lengths by it for head space.
    scale: float = 1.0
    signals: Signals = field(default_factory=Signals)
    gaze: Gaze = field(default_factory=Gaze)
    blendshapes: Mapping[str, float] = field(default_factory=dict)  # the network's own output
    calibrated: Mapping[str, float] = field(default_factory=dict)  # fitted to this person
    occlusion: Mask | None = None  # 255 where something is in front of the face
    light: Light = field(default_factory=Light)


@dataclass(frozen=True)
class Hand:
    id: int
    landmarks: Floats  # (21, 3) pixels, in MediaPipe's order
    side: Side
    gesture: str | None = None


class Event(NamedTuple):
    """Something that happened on this frame."""

    name: str
    id: int  # of the face, or of the hand for a gesture
    side: Side | None = None


@dataclass(frozen=True)
class Scene:
    width: int
    height: int
    time: float | None = None  # seconds; None for a still
    faces: tuple[Face, ...] = ()
    hands: tuple[Hand, ...] = ()
    person: Mask | None = None  # 255 on people
    events: tuple[Event, ...] = ()
    cut: bool = False  # this frame does not continue the one before

    @property
    def camera(self) -> Camera:
        return Camera(self.width, self.height)
