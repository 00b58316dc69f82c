"""Footage with something laid over the face, so that the covered pixels are known."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from arfx.geometry import Floats, Pixels
from arfx.media.color import to_linear, to_signal
from arfx.media.frame import Frame
from arfx.tracking.chart import Chart, pixels_per_metre
from arfx.tracking.tracker import Tracker
from benchmarks.common import DATA, read_rgb, rgb_frames

SIDE = 400  # of each RGBA sprite; its centre lands on the mouth
METRES = 0.24  # across a sprite
Sprite = Callable[[Floats], Pixels]  # given the colour of the face's skin


def hand(skin: Floats) -> Pixels:
    """A real hand, keyed off its blue backdrop and given the face's own colour."""
    rgb = read_rgb(DATA / "labelled" / "gestures" / "one_thumb_up.jpg")
    inside = rgb[..., 0] > rgb[..., 2].astype(int) + 5
    tinted = (rgb * skin / np.median(rgb[inside], axis=0)).clip(0, 255)
    cut_out = np.dstack([tinted, inside * 255]).astype(np.uint8)
    return cv2.warpAffine(cut_out, np.array([[0.7, 0, -40], [0, 0.7, -5]]), (SIDE, SIDE))


def mug(_: Floats, color: tuple[int, int, int]) -> Pixels:
    shape = np.zeros((SIDE, SIDE), np.uint8)
    cv2.rectangle(shape, (135, 185), (265, 340), 255, -1)
    cv2.ellipse(shape, (200, 185), (65, 14), 0, 0, 360, 255, -1)
    cv2.ellipse(shape, (275, 260), (35, 42), 0, 0, 360, 255, 16)
    shade = 0.8 + 0.2 * np.cos((np.arange(SIDE) - 185) / 35)
    rgb = np.broadcast_to(shade[:, None] * color, (SIDE, SIDE, 3))
    return np.dstack([rgb, shape]).astype(np.uint8)


def microphone(_: Floats) -> Pixels:
    shape = np.zeros((SIDE, SIDE), np.uint8)
    cv2.circle(shape, (185, 208), 40, 255, -1)
    cv2.line(shape, (185, 208), (130, 399), 255, 44)
    mesh = np.random.default_rng(0).integers(10, 50, (SIDE, SIDE), np.uint8)
    return np.dstack([mesh, mesh, mesh, shape])


def card(skin: Floats) -> Pixels:
    """The hardest case: flat, the colour of the skin, and no hand."""
    sprite = np.zeros((SIDE, SIDE, 4), np.uint8)
    sprite[170:, 120:280] = *skin, 255
    return sprite


THINGS: dict[str, Sprite] = {
    "hand": hand,
    "white mug": partial(mug, color=(235, 235, 230)),
    "blue mug": partial(mug, color=(40, 90, 170)),
    "red mug": partial(mug, color=(170, 30, 35)),
    "microphone": microphone,
    "skin-coloured card": card,
}


def covered_clip(
    clip: str, sprite: Sprite, travel: float = 0.4, limit: int = 75
) -> Iterator[tuple[Frame, Pixels]]:
    """Frames and their true masks. The thing takes `travel` seconds to rise to the mouth."""
    frames = list(rgb_frames(clip, limit))
    with Tracker(max_faces=1) as tracker:
        landmarks = tracker.track(frames[0]).faces[0].landmarks
    picture = sprite(np.median(Chart.of(frames[0], landmarks).rgb[22:30, 10:38], axis=(0, 1)))
    scale = pixels_per_metre(landmarks) * METRES / SIDE
    for index, frame in enumerate(frames):
        away = 1 - np.clip((index / 30 - 0.3) / travel, 0, 1) if index >= 9 else 9
        x, y = landmarks[13, :2] + scale * SIDE * (away * np.array([0.1, 0.7]) - 0.5)
        size = frame.width, frame.height
        layer = cv2.warpAffine(picture, np.array([[scale, 0, x], [0, scale, y]]), size)
        alpha = layer[..., 3] / np.float32(255)
        rgb = cv2.blendLinear(layer[..., :3].copy(), frame.planes[0], alpha, 1 - alpha)
        yield Frame.of(rgb, frame.time), alpha > 0.9


# What each multiplies the light by, and the width of its edge as a share of the picture's.
LIGHTS = {
    "hard shadow": ((0.3, 0.3, 0.33), 0.01),
    "soft deep shadow": ((0.12, 0.12, 0.14), 0.08),
    "blue side lamp": ((1.0, 1.4, 2.4), 0.1),
}


def relit_clip(clip: str, light: str, limit: int = 75) -> Iterator[Frame]:
    """A shadow or a beam sweeps in from the left and stops at the middle of the picture."""
    gain, softness = LIGHTS[light]
    for index, frame in enumerate(rgb_frames(clip, limit)):
        edge = np.interp(index, (10, 25), (0, 0.52))
        inside = ((edge - np.linspace(0, 1, frame.width)) / softness + 0.5).clip(0, 1)
        table = to_linear(np.linspace(0, 1, 256, dtype=np.float32))
        lit = table[frame.planes[0]] * np.power(gain, inside[:, None]).astype(np.float32)
        yield Frame.of((to_signal(lit) * 255).astype(np.uint8), frame.time)


def labelled_clip(clip: str) -> Iterator[tuple[Frame, Pixels | None]]:
    """Real footage, with a mask on the frames that hand_outlines.txt labels."""
    lines = Path(__file__).with_name("hand_outlines.txt").read_text(encoding="utf-8").splitlines()
    rows = [line.split() for line in lines if line.startswith(clip)]
    for index, frame in enumerate(rgb_frames(clip, max(int(row[1]) for row in rows) + 1)):
        mask = np.zeros((frame.height, frame.width), np.uint8)
        for _, number, *points in rows:
            if int(number) == index:
                outline = np.array([point.split(",") for point in points], np.int32)
                cv2.fillPoly(mask, [outline], 1)
        yield frame, mask > 0 if mask.any() else None
