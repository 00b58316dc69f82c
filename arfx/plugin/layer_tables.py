"""The [[layer]] tables of a manifest. Lengths are true millimetres, and angles degrees.

Where a key takes a Number, a Tint or a File, "$name" stands for that parameter's value.
"""

from collections.abc import Iterator
from typing import Annotated, Any, ClassVar, Literal, get_args

import msgspec

from arfx.gestures import AnchorName as HandAnchor

Stage = Literal["background", "retouch", "skin", "warp", "props", "grade", "framing"]
STAGES: tuple[Stage, ...] = get_args(Stage)
OVERLAY_STAGES = ("skin", "props")
HAND_ANCHORS = get_args(HandAnchor)

Number = Annotated[float, msgspec.Meta(ge=-1e5, le=1e5)] | str
Vector = tuple[Number, Number, Number]
Tint = str
File = str
HeadAnchor = Literal["forehead", "nose", "ear_left", "ear_right", "crown", "chin"]
FeatureAnchor = Literal["mouth", "eye_left", "eye_right", "cheek_left", "cheek_right"]
FaceAnchor = HeadAnchor | FeatureAnchor | Annotated[int, msgspec.Meta(ge=0, le=477)]
Area = Literal["face", "skin", "lips", "eyes", "mouth", "frame"]

_FILES = ("image", "model", "file")
_WORDS = ("anchor", "at", "blend", "area", "material", "stage")


class Table(msgspec.Struct, tag_field="kind", forbid_unknown_fields=True, frozen=True):
    usual_stage: ClassVar[Stage] = "props"

    def entries(self) -> Iterator[tuple[str, str, Any]]:
        """Each key that may name a parameter, the type of parameter it takes, and its value."""
        for key, value in msgspec.structs.asdict(self).items():
            if key not in _WORDS and value is not None:
                kind = "file" if key in _FILES else "color" if key == "tint" else "float"
                yield from (
                    (key, kind, v) for v in (value if isinstance(value, tuple) else [value])
                )


class Paint(Table, tag="paint", frozen=True):
    usual_stage = "skin"
    image: File
    blend: Literal["normal", "multiply", "screen", "overlay", "add", "color"] = "normal"
    opacity: Number = 1
    tint: Tint = "white"


class Glsl(Table, tag="shader", frozen=True):
    usual_stage = "skin"
    file: File
    area: Area = "face"
    stage: Stage | None = None  # by default the manifest's
    image: File | None = None
    opacity: Number = 1


class Sticker(Table, tag="sticker", frozen=True):
    image: File
    anchor: FaceAnchor | HandAnchor = "forehead"
    offset: Vector = (0, 0, 0)
    size: Number = 60  # its width
    stretch: Number = 1  # of its height
    pivot: tuple[Number, Number] = (0.5, 0.5)  # the point of the picture that sits on the anchor
    rotation: Number = 0
    turns: bool | Number = False  # how far it turns with the head, from facing the camera
    spring: Number = 0
    fit: bool = False  # lengths are for an average head, and grow and shrink with the wearer's
    mirror: bool = False  # also its mirror image, across the anchor
    lit: bool = False  # it takes the brightness and colour of the light on the face
    opacity: Number = 1
    tint: Tint = "white"


class Prop(Table, tag="prop", frozen=True):
    model: File
    anchor: FaceAnchor | HandAnchor = "crown"
    offset: Vector = (0, 0, 0)
    rotation: Vector = (0, 0, 0)  # yaw, pitch, roll
    scale: Number = 1
    spring: Number = 0
    fit: bool = False
    direct: bool = False  # for a large, opaque model: far quicker, with softer edges and no grain
    tint: Tint | None = None
    material: str | None = None  # the one that `tint` colours; by default all


class Warp(Table, tag="warp", frozen=True):
    usual_stage = "warp"
    at: FaceAnchor
    radius: Number = 30
    grow: Number = 0  # 0.2 is a fifth larger
    shift: tuple[Number, Number] = (0, 0)
    amount: Number = 1
    mirror: bool = False  # also on the other side of the face


class Particles(Table, tag="particles", frozen=True):
    image: File
    anchor: FaceAnchor | HandAnchor = "mouth"
    offset: Vector = (0, 0, 0)
    scatter: Vector = (5, 5, 5)  # how far from there each may start
    mirror: bool = False  # half of them start, and fly, on the other side of the anchor
    rate: Number = 20  # a second
    life: Number = 1.5  # seconds
    velocity: Vector = (0, 100, 0)  # a second
    spread: Number = 50  # random velocity on top
    gravity: Number = 0  # downwards, a second squared
    size: Number = 20
    spin: Number = 0  # at most, a second
    rainbow: Number = 0  # how much of each one's colour is a random hue
    tint: Tint = "white"


class Lut(Table, tag="lut", frozen=True):
    usual_stage = "grade"
    file: File
    strength: Number = 1


LayerTable = Paint | Glsl | Sticker | Prop | Warp | Particles | Lut
