"""The light on a face.

Skin tells where light comes from, since shading is a ratio. It cannot tell how strong the light
is or its colour, since dark skin and dim light look the same. Those come from what is about as
white for everyone: the whites of the eyes, and the brightest greyish things in the room.
"""

import math
from functools import cache

import numpy as np

from arfx import canonical
from arfx.geometry import Box, Floats, Pixels
from arfx.media.color import LUMINANCE, to_linear
from arfx.media.frame import Frame
from arfx.scene import Face, Light
from arfx.tracking.chart import Chart, colors_at, normals, region
from arfx.tracking.footage import measure_footage
from arfx.tracking.region import sample

_MEASURE_SECONDS, _TURNS = 0.09, 3
_SMOOTH_SECONDS = 0.4  # of each of two stages
_LINEAR = to_linear(np.linspace(0, 1, 256, dtype=np.float32))
# The white of an eye beside white paper, for eyes at the dim end of the usual range.
_SCLERA = np.array([0.23, 0.18, 0.172])
_WELL_LIT = 0.7  # white paper in a picture with the usual exposure
_ROOM = 32, 18
_USUAL_SHADING: Floats = np.array([*Light().direction, 0.5])


class LightMeter:
    def __init__(self) -> None:
        self._waited, self._turn = math.inf, 0
        self._shading = _USUAL_SHADING
        self._eyes: Floats = np.full(3, _WELL_LIT)
        self._white = self._eyes
        self._footage = 0.0, 0.0
        self._smoothed: Floats | None = None  # the readings, then each stage of smoothing

    def read(
        self, frame: Frame, face: Face, elapsed: float, chart: Chart | None, *, busy: bool
    ) -> Light:
        """`chart` is a recent one, if there is one. On a `busy` frame, measuring is put off."""
        if self._smoothed is None:
            for turn in range(_TURNS):
                self._measure(turn, frame, face, chart)
            self._smoothed = np.tile(self._readings(), (3, 1))
            self._waited = 0.0
        # One measurement at a time, so that no frame takes long.
        elif self._waited >= _MEASURE_SECONDS * (4 if busy else 1):
            # A hand is neither the white of an eye nor shading.
            if face.occlusion is None or self._turn == 1:
                self._measure(self._turn, frame, face, chart)
                self._smoothed[0] = self._readings()
            self._waited, self._turn = 0.0, (self._turn + 1) % _TURNS
        self._waited += elapsed
        stages = self._smoothed
        stages[1:] += (stages[1:] - stages[:-1]) * math.expm1(-elapsed / _SMOOTH_SECONDS)

        x, y, z, share, *white, softness, grain = stages[2].tolist()
        length = math.hypot(x, y, z)
        # A white card held facing the camera shows the measured white.
        red, green, blue = (value / (1 - share + share * max(z / length, 0.75)) for value in white)
        return Light(
            (x / length, y / length, z / length),
            (red * share, green * share, blue * share),
            (red * (1 - share), green * (1 - share), blue * (1 - share)),
            softness,
            grain,
        )

    def _measure(self, turn: int, frame: Frame, face: Face, chart: Chart | None) -> None:
        if turn == 0:
            self._shading = _shading(chart or Chart.of(frame, face.landmarks), face.pose)
        elif turn == 1:
            first = self._smoothed is None
            eyes = None if face.occlusion else _eye_white(frame, face.landmarks)
            if eyes is not None:
                # A squint or a glance darkens the eyes for a moment.
                self._eyes = self._eyes + (eyes - self._eyes) * (1 if first else 0.3)
            self._white = _white(self._eyes, _room_white(frame, face))
        elif turn == 2:
            self._footage = measure_footage(frame, face) or self._footage

    def _readings(self) -> Floats:
        return np.concatenate([self._shading, self._white, self._footage])


def _shading(chart: Chart, pose: Floats) -> Floats:
    """The direction to the light that best explains the skin's shading, and the key's share."""
    skin = _bare_skin() & (chart.facing > 0.4)
    if np.count_nonzero(skin) < 40:
        return _USUAL_SHADING
    brightness = _LINEAR[chart.rgb[skin]] @ LUMINANCE
    # Shine stands out more on dark skin, so the brightest of it is cut off.
    brightness = np.minimum(brightness, np.sort(brightness)[int(0.85 * len(brightness))]) + 1e-3
    brightness /= brightness.mean()
    directions, prior = _directions()
    lit = np.maximum((directions @ pose[:3, :3]).astype(np.float32) @ normals()[skin].T, 0)
    mean = lit.mean(axis=1)
    lit -= mean[:, None]
    covariance = lit @ (brightness - 1) / len(brightness)
    key = np.maximum(covariance, 0) / (np.square(lit).mean(axis=1) + 0.003)
    explained = key * covariance / (brightness.var() + 0.01)
    # A blend of the good fits moves smoothly, where the best alone would jump.
    weights = prior * np.exp(30 * (explained - explained.max()))
    weights /= weights.sum()
    share = weights @ (key / (key + np.maximum(1 - key * mean, 0.05)))
    return np.append(weights @ directions, np.clip(0.85 * share, 0.3, 0.7))


def _white(eyes: Floats, room: Floats) -> Floats:
    """White paper at the face, in linear RGB."""
    eye_level, room_level = float(eyes @ LUMINANCE), float(room @ LUMINANCE)
    # A dark room may only be painted dark. Eyes differ too much between people to give a level,
    # so they only vouch for enough light.
    level = max(room_level, min(eye_level, _WELL_LIT))
    level = 0.88 * (level / _WELL_LIT) ** (0.7 if level < _WELL_LIT else 0.3)
    # Cameras take out most of the light's colour, and neither source is sure.
    tint = (eyes / eye_level) ** 0.25 * (room / room_level) ** 0.45
    tint = tint.clip(0.6, 1.5)
    white: Floats = level * tint / (tint @ LUMINANCE)
    return white


def _eye_white(frame: Frame, landmarks: Floats) -> Floats | None:
    """White paper as the eyes suggest it, or None while they are shut."""
    upper, lower = (
        landmarks[[lid["left"], lid["right"]], :2]
        for lid in (canonical.UPPER_LID, canonical.LOWER_LID)
    )
    gaps = np.linalg.norm(upper - lower, axis=2).max(axis=1)
    opened = gaps > 0.18 * np.linalg.norm(upper[:, 0] - upper[:, -1], axis=1)
    if not opened.any():
        return None
    heights = np.array([0.35, 0.5, 0.65])[:, None, None, None]
    places = (upper + (lower - upper) * heights)[:, opened, 1:-1].reshape(3, -1, 2)
    colors = _LINEAR[colors_at(frame, places.astype(np.float32)).reshape(-1, 3)]
    # The iris is the darker part; the very brightest may be a glint.
    ranked = colors[np.argsort(colors @ LUMINANCE)]
    white: Floats = (ranked[int(0.7 * len(ranked)) : -2].mean(axis=0) + 0.002) / _SCLERA
    return white


def _room_white(frame: Frame, face: Face) -> Floats:
    """White paper as the frame suggests it, leaving out the head, neck and shoulders."""
    step = np.array([frame.width, frame.height]) / _ROOM
    colors = _LINEAR[sample(frame, np.c_[np.diag(step), (0, 0)], _ROOM)] + 0.002
    head = Box.around(face.landmarks[canonical.OVAL, :2] / step)
    body = Box(head.left - head.width // 3, head.top - head.height // 3, 0, 0)
    elsewhere = np.ones(_ROOM[::-1], bool)
    elsewhere[max(body.top, 0) :, max(body.left, 0) : max(head.right + head.width // 3, 0)] = False
    if np.count_nonzero(elsewhere) < 20:
        return np.full(3, 0.5)
    colors = colors[elsewhere]
    luminance = colors @ LUMINANCE
    tints = np.log(colors / luminance[:, None])
    # Light runs from orange to blue. Other colours, and strong ones, belong to the things lit.
    warmth, green = tints[:, 0] - tints[:, 2], tints[:, 1] - (tints[:, 0] + tints[:, 2]) / 2
    weights = luminance * np.exp(-((warmth / 1.0) ** 2) - (green / 0.25) ** 2)
    tint = np.exp(weights @ tints / (weights.sum() + 0.05 * luminance.sum()))
    white: Floats = tint * np.sort(luminance)[int(0.9 * len(luminance))]
    return white


@cache
def _bare_skin() -> Pixels:
    """Cheeks, nose and the lower forehead: below any fringe, above any beard."""
    skin = region([109, 338, 301, 447, 411, 4, 187, 227, 71])
    for side in ("left", "right"):
        skin &= ~region(canonical.LOWER_LID[side] + canonical.BROW_TOP[side], 1)
    return skin


@cache
def _directions() -> tuple[Floats, Floats]:
    """Where lights may be, and how likely each place is: lights are mostly above."""
    across, up = np.radians(np.mgrid[-80:81:20, -30:61:22].reshape(2, -1))
    directions = np.c_[np.sin(across) * np.cos(up), np.sin(up), np.cos(across) * np.cos(up)]
    return directions, np.exp(3 * directions @ Light().direction)
