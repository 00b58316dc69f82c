"""The channels that drive a rig, and the names that modellers give their shapes.

Beside ARKit's 52 there are simple ones, named as VRM's presets, for models without that set.
"""

import re

import numpy as np

from arfx.geometry import Floats
from arfx.signals.names import BLENDSHAPES, INDEX

VOWELS = ("aa", "ih", "ou", "ee", "oh")
LOOKS = ("lookLeft", "lookRight", "lookUp", "lookDown")
SIMPLE = (*VOWELS, "blink", "blinkLeft", "blinkRight", "smile", *LOOKS)
CHANNELS = BLENDSHAPES + SIMPLE

# From VRM 0.x, VRoid, VRChat, Oculus, Ready Player Me, Character Creator and MMD.
_ALIASES = {
    "aa": "a viseme_aa v_aa vrc_v_aa Fcl_MTH_A mouthOpen あ",
    "ih": "i viseme_I v_ih vrc_v_ih Fcl_MTH_I い",
    "ou": "u viseme_U v_ou vrc_v_ou Fcl_MTH_U う",
    "ee": "e viseme_E v_e vrc_v_e v_ee vrc_v_ee Fcl_MTH_E え",
    "oh": "o viseme_O v_oh vrc_v_oh Fcl_MTH_O お",
    "blink": "eyeBlink eyesClosed Fcl_EYE_Close まばたき",
    "blinkLeft": "Fcl_EYE_Close_L ウィンク",
    "blinkRight": "Fcl_EYE_Close_R ウィンク右",
    "smile": "mouthSmile Fcl_MTH_Fun",
}
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[^\x00-\x7f]+")
_SIDES = {"l": "left", "r": "right", "left": "left", "right": "right"}


def words(name: str) -> tuple[list[str], str]:
    """A name's words in lower case, without numbers, and the side that it names, if any."""
    found = [word.lower() for word in _WORD.findall(name[-100:])]
    side = next((_SIDES[word] for word in reversed(found) if word in _SIDES), "")
    return [word for word in found if word not in _SIDES], side


def _key(name: str) -> str:
    found, side = words(name)
    return "".join(found) + side


_BY_KEY = {_key(name): name for name in CHANNELS} | {
    _key(alias): name for name, aliases in _ALIASES.items() for alias in aliases.split()
}


def channel_named(name: str) -> str | None:
    """The channel meant by eyeBlink_L, EyeBlinkLeft, blendShape1.eye_blink_left and the like."""
    found, side = words(name)
    for start in range(len(found)):
        key = "".join(found[start:]) + side
        # After a prefix only ARKit's and VRoid's names are distinct enough: "Key_A" is no vowel.
        if key in _BY_KEY and (not start or _BY_KEY[key] in INDEX or found[start] == "fcl"):
            return _BY_KEY[key]
    return _BY_KEY.get(_key(re.split(r"[.:|]", name)[-1]))


def group_of(channel: str) -> str | None:
    """Which of a VRM expression's overrides acts on this channel."""
    if channel.startswith(("blink", "eyeBlink")):
        return "blink"
    if channel.startswith(("look", "eyeLook")):
        return "look"
    return "mouth" if channel in VOWELS or channel.startswith(("jaw", "mouth")) else None


def channel_values(shapes: Floats) -> Floats:
    """ARKit's 52 values, extended to all of CHANNELS."""
    score = dict(zip(BLENDSHAPES, shapes.tolist(), strict=True))

    def both(name: str) -> float:
        return float(score[name + "Left"] + score[name + "Right"]) / 2

    # The jaw and lips set how far the mouth opens; rounding and spreading pick the vowel.
    parted = max(score["jawOpen"] - score["mouthClose"] / 2, both("mouthLowerDown") / 2, 0)
    opening = min(1.3 * parted, 1)
    rounded = min(1.2 * max(score["mouthPucker"], score["mouthFunnel"]), 1)
    spread = min(max(both("mouthSmile"), 2 * both("mouthStretch")), 1) * (1 - rounded)
    wide = min(2 * opening, 1)
    left, right = score["eyeBlinkLeft"], score["eyeBlinkRight"]
    simple = (
        opening * (1 - rounded - spread / 2),
        spread * min(4 * opening, 1) * (1 - wide) * 0.6,
        rounded * (1 - wide),
        spread * opening / 2,
        rounded * wide * max(opening, 0.7),
        min(left, right),
        left,
        right,
        both("mouthSmile"),
        score["eyeLookOutLeft"],
        score["eyeLookOutRight"],
        both("eyeLookUp"),
        both("eyeLookDown"),
    )
    return np.concatenate([shapes, simple])
