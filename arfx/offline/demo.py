"""The demo video: effects on a moving portrait, beside an avatar that acts from a script."""

import math
from collections.abc import Iterator

import cv2
import numpy as np
from PIL import Image

from arfx.geometry import Pixels
from arfx.media.frame import Frame
from arfx.pipeline import Pipeline
from arfx.resources import ASSETS
from arfx.testing import Actor, Director

RATE = 30
PANEL = 480, 540
_ACT_SECONDS = 2
_PERSON, _FOX = "avatar:background=#cfe0ee", "avatar:model=fox,background=#d9e8cf"
_ACTS = [
    (["makeup", "glasses:frame=round,lens=clear"], _PERSON),
    (["makeup:preset=evening"], _PERSON),
    (["glasses:frame=aviator"], _FOX),
    (["mesh"], _FOX),
]
FRAMES = len(_ACTS) * _ACT_SECONDS * RATE
_PORTRAIT_FACE = 226, 128


def demo_frames() -> Iterator[Pixels]:
    portrait = np.asarray(Image.open(ASSETS / "portrait.jpg"))
    blank = Frame.of(np.zeros((*PANEL[::-1], 3), np.uint8))
    director = Director(*PANEL)
    with Pipeline() as filmed, Pipeline() as scripted:
        for index in range(FRAMES):
            time = index / RATE
            act, step = divmod(index, _ACT_SECONDS * RATE)
            effects, avatar = _ACTS[act]
            if step == 0:
                filmed.set_effects(effects)
                scripted.set_effects(avatar)
            left = filmed.process(moving(portrait, time), time)
            scene = director.scene(_acted(time), time)
            right = scripted.render(Frame.of(blank, time), scene).to_rgb()
            yield np.hstack([_captioned(left, effects), _captioned(right, [avatar])])


def moving(portrait: Pixels, time: float) -> Pixels:
    """The bundled portrait as a hand-held camera would see it."""
    roll, zoom = 7 * math.sin(1.7 * time), 2.5 + 0.15 * math.sin(0.9 * time)
    view: Pixels = cv2.getRotationMatrix2D(_PORTRAIT_FACE, roll, zoom)
    view[:, 2] += np.divide(PANEL, 2) - _PORTRAIT_FACE + (25 * math.sin(2.1 * time), 30)
    return cv2.warpAffine(
        portrait, view, PANEL, flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REFLECT
    )


def _acted(time: float) -> Actor:
    """Four seconds that repeat: a few words, a blink, a smile and a wink."""

    def pulse(middle: float, seconds: float) -> float:
        return min(1.0, 1.3 * math.exp(-(((time % 4 - middle) / (seconds / 2)) ** 4)))

    talking, smile = pulse(1.1, 1.9), pulse(3.05, 1.6)
    blink = pulse(0.6, 0.17) + pulse(2.0, 0.17)
    shapes = {
        "jawOpen": talking * (0.25 + 0.17 * math.sin(19 * time) + 0.08 * math.sin(8 * time))
        + 0.2 * smile,
        "mouthFunnel": talking * max(0.5 * math.sin(6 * time), 0),
        "browInnerUp": 0.6 * pulse(1.3, 0.6),
        "eyeBlinkLeft": blink + pulse(3.3, 0.4),
        "eyeBlinkRight": blink,
    }
    yaw = 17 * math.sin(1.6 * time)
    return Actor(
        yaw=yaw,
        pitch=3.5 * math.sin(3 * time),
        roll=4.5 * math.sin(time),
        smile=0.15 + 0.8 * smile,
        gaze_yaw=-yaw / 2,
        blendshapes=shapes,
        position=(0, 0, -0.5),
    )


def _captioned(picture: Pixels, effects: list[str]) -> Pixels:
    picture = picture.copy()
    picture[-34:] //= 4
    text = " ".join(f"-e {effect}" for effect in effects)
    font = cv2.FONT_HERSHEY_SIMPLEX
    cv2.putText(picture, text, (12, PANEL[1] - 12), font, 0.55, (255, 255, 255), 1, cv2.LINE_AA)
    return picture
