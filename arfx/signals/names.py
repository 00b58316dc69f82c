"""The names of the blendshapes and of the face events."""

from typing import Literal

# ARKit's 52, in alphabetical order. Left and Right are the person's own.
BLENDSHAPES: tuple[str, ...] = (
    "browDownLeft", "browDownRight", "browInnerUp", "browOuterUpLeft", "browOuterUpRight",
    "cheekPuff", "cheekSquintLeft", "cheekSquintRight",
    "eyeBlinkLeft", "eyeBlinkRight", "eyeLookDownLeft", "eyeLookDownRight",
    "eyeLookInLeft", "eyeLookInRight", "eyeLookOutLeft", "eyeLookOutRight",
    "eyeLookUpLeft", "eyeLookUpRight", "eyeSquintLeft", "eyeSquintRight",
    "eyeWideLeft", "eyeWideRight",
    "jawForward", "jawLeft", "jawOpen", "jawRight",
    "mouthClose", "mouthDimpleLeft", "mouthDimpleRight", "mouthFrownLeft", "mouthFrownRight",
    "mouthFunnel", "mouthLeft", "mouthLowerDownLeft", "mouthLowerDownRight",
    "mouthPressLeft", "mouthPressRight", "mouthPucker", "mouthRight",
    "mouthRollLower", "mouthRollUpper", "mouthShrugLower", "mouthShrugUpper",
    "mouthSmileLeft", "mouthSmileRight", "mouthStretchLeft", "mouthStretchRight",
    "mouthUpperUpLeft", "mouthUpperUpRight",
    "noseSneerLeft", "noseSneerRight", "tongueOut",
)  # fmt: skip
INDEX = {name: index for index, name in enumerate(BLENDSHAPES)}


def stem(name: str) -> str:
    """What a channel shares with its twin on the other side: eyeBlink for eyeBlinkLeft."""
    return name.removesuffix("Left").removesuffix("Right")


# measured: the network reads it from the landmarks. derived: computed from other measurements.
# unsupported: the mesh does not show it, and it is always 0.
Support = Literal["measured", "derived", "unsupported"]
SUPPORT: dict[str, Support] = {
    **dict.fromkeys(BLENDSHAPES, "measured"),
    **dict.fromkeys(
        ["cheekSquintLeft", "cheekSquintRight", "noseSneerLeft", "noseSneerRight"], "derived"
    ),
    **dict.fromkeys(["cheekPuff", "jawForward", "tongueOut"], "unsupported"),
}

FACE_FOUND = "face_found"
FACE_LOST = "face_lost"
BLINK = "blink"
WINK = "wink"  # the event's side is the eye that shut
MOUTH_OPENED = "mouth_opened"
MOUTH_CLOSED = "mouth_closed"
SMILE = "smile"
BROWS_RAISED = "brows_raised"
EVENTS = (FACE_FOUND, FACE_LOST, BLINK, WINK, MOUTH_OPENED, MOUTH_CLOSED, SMILE, BROWS_RAISED)
