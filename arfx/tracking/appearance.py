"""The cheap test for something in front of a face: does it look as it did a moment ago?

Colours are logarithms, so a change of light is an offset that leaves the face's pattern intact,
and thresholds mean the same on every skin tone. A step of 0.29 is a doubling of light.
"""

import math
from collections import deque
from functools import cache
from typing import NamedTuple

import cv2
import numpy as np

from arfx import canonical
from arfx.geometry import Floats, Pixels
from arfx.tracking.chart import SIZE, Chart, region

_LOG = np.log(np.arange(256, dtype=np.float32) + 14)  # 14 cancels the offset in sRGB's curve
_OPPONENT = np.array([[0.3, 0.6, 0.1], [1, -1, 0], [0, 1, -1]], np.float32)
# The smallest changes that shadows, shine and blushes don't reach.
_BRIGHTER, _DARKER, _TINTED = 0.35, 0.7, 0.1
_STIRRED = 0.045  # the change of brightness from one frame to the next that expressions don't reach
_LEAST_TEXELS = 24  # about 4 square centimetres
_LEAST_LIP_CONTRAST = 0.05
_DRIFT_SECONDS = 0.42
_MEMORY_SECONDS = 0.3
_DOUBT_SECONDS = 2.0  # odd colours are learnt slowly, or a slow object would creep in
_ADOPTION_SECONDS = 60.0  # what stays in front this long is being worn
_SQUARE = np.ones((3, 3), np.uint8)


class Verdict(NamedTuple):
    stirred: float  # texels that changed abruptly, as they do when a hand arrives
    drifted: int  # texels that changed over a longer time, as they do under a slow hand
    foreign: Floats | None  # each texel's cover, 0 to 1, by what is no part of a face


def log_colors(rgb: Pixels) -> Floats:
    """Brightness, red over green and green over blue."""
    colors: Floats = cv2.transform(cv2.LUT(rgb, _LOG), _OPPONENT).astype(np.float32, copy=False)
    return colors


class Appearance:
    """One face's recent look."""

    def __init__(self, chart: Chart) -> None:
        self._memory: Pixels = log_colors(chart.rgb)
        self._known = _visible(chart)
        self._foreign = np.zeros((SIZE, SIZE), bool)
        if (hidden := _hidden_lips(self._memory, self._known)).any():
            # It was covered from the start: suppose skin under all that is coloured like the cover.
            alike = _strangeness(self._memory - _middle(self._memory, hidden)) < 1
            self._memory[alike] = _middle(self._memory, _zones().upper)
        self._history: deque[tuple[Floats, Pixels, float]] = deque()  # brightness, seen, when
        self._clock = 0.0

    def resembles(self, chart: Chart) -> bool:
        """Whether this is the same face in the same light, going by its upper half."""
        change = _unexplained(log_colors(chart.rgb), self._memory)[_zones().upper]
        return bool(np.mean(np.abs(change) > _STIRRED) < 0.02)

    def compare(self, chart: Chart, elapsed: float, hands: Pixels) -> Verdict:
        """Judge a new chart, and learn from it. `hands` is true where hands are known to be."""
        now = log_colors(chart.rgb)
        visible = _visible(chart) & ~hands
        judged = visible & self._known
        clear = judged & ~self._foreign
        if np.count_nonzero(clear) > _LEAST_TEXELS:
            # Exposure and white balance move the whole face at once.
            shift = _middle(now - self._memory, clear)
            self._memory = cv2.add(self._memory, np.array([*shift, 0], np.float64))
        strange = _strangeness(_unexplained(now, self._memory))
        sure = self._find_things(now, strange * judged, clear, chart.facing)
        sure |= _hidden_lips(now, visible)
        cover = self._matte(now, sure) if sure.any() else None

        seconds = np.where(strange > 1, np.float32(_DOUBT_SECONDS), np.float32(_MEMORY_SECONDS))
        seconds[~self._known] = 1e-6
        self._foreign = np.zeros_like(visible) if cover is None else _grown(cover > 0.3)
        seconds[self._foreign] = _ADOPTION_SECONDS
        seconds[hands] = math.inf
        rate = np.minimum(elapsed / seconds, 1)
        self._memory = cv2.blendLinear(now, self._memory, rate, 1 - rate)
        self._known = self._known | (visible & ~self._foreign)

        seen = (chart.facing > 0.25) & ~hands & ~self._foreign
        return Verdict(*self._motion(now[..., 0].copy(), seen, elapsed), cover)

    def _motion(self, brightness: Floats, seen: Pixels, elapsed: float) -> tuple[float, int]:
        # Changes are weighed over a thirtieth of a second at least, however high the frame rate.
        self._clock += elapsed
        if self._history and self._clock - self._history[-1][2] < 0.025:
            return 0.0, 0
        while len(self._history) > 1 and self._clock - self._history[0][2] > _DRIFT_SECONDS:
            self._history.popleft()

        def changed(age: int, least: float) -> Pixels:
            before, both = self._history[age][0], self._history[age][1] & seen
            if np.count_nonzero(both) > _LEAST_TEXELS:
                levelled = brightness - _middle(brightness - before, both)
                both &= np.abs(_unexplained(levelled, before)) > least
            return np.asarray(both)

        stirred = drifted = 0
        if self._history:
            # Over a longer time, expressions change more too.
            frames = min(max(30 * (self._clock - self._history[-1][2]), 1), 3)
            stirred = _zones().calm[changed(-1, _STIRRED * math.sqrt(frames))].sum() / frames
            drifted = int(np.count_nonzero(changed(0, 2 * _STIRRED) & _zones().lower))
        self._history.append((brightness, seen, self._clock))
        return stirred, drifted

    def _find_things(self, now: Floats, strange: Floats, clear: Pixels, facing: Floats) -> Pixels:
        """The texels that are under something for sure."""
        sure, zones = np.zeros_like(clear), _zones()
        # What was foreign stays so on less evidence, which steadies the edge.
        odd: Pixels = strange > np.where(self._foreign, np.float32(0.4), np.float32(1))
        if np.count_nonzero(odd & zones.core) < _LEAST_TEXELS / 3 or not clear.any():
            return sure
        # Skin is never foreign. It may be what an object on the first frame was hiding.
        odd &= _strangeness(now - _middle(self._memory, clear)) > 0.4
        # Spectacle frames, teeth, lashes and wrinkles are thin.
        odd = cv2.morphologyEx(odd.view(np.uint8), cv2.MORPH_OPEN, _SQUARE).view(bool)
        count, labels = cv2.connectedComponents(_grown(odd).view(np.uint8))
        area = facing.clip(0, 1)
        # The mesh's chin can fall short of a wide open mouth, and fold up into it.
        folded = np.count_nonzero(facing[zones.jaw] < -0.5) > 2
        for label in range(1, count):
            blob = (labels == label) & odd
            new = not (blob & self._foreign).any()
            gaping = folded and (now - self._memory)[blob, 1].mean() > 0  # a mouth is red
            lively = zones.lively | zones.jaw if gaping else zones.lively
            # Glare in spectacles and a wide open mouth keep to their own parts of the face,
            # and at the rim a turn brings hair, the room and back light.
            size = min(area[blob & ~lively].sum(), 2 * area[blob & zones.core].sum())
            # Things come from outside, so one that touches no edge must be large.
            inland = not (_grown(blob) & (zones.rim | ~self._known)).any()
            if size < _LEAST_TEXELS * ((2 if inland else 1) if new else 0.3):
                continue
            if not self._is_relit(now, blob, new) and self._has_edge(now, blob, clear, new):
                sure |= blob
        return sure

    def _has_edge(self, now: Floats, blob: Pixels, clear: Pixels, new: bool) -> bool:
        """Whether the change stops at the blob's edge. Light and shade fade out."""
        change, near = _strangeness(now - self._memory), _grown(_grown(blob))
        ring = _grown(near) & ~near & clear
        if not ring.any():
            return not new
        return bool(np.median(change[ring]) < (0.12 if new else 0.25) * np.median(change[blob]))

    def _is_relit(self, now: Floats, blob: Pixels, new: bool) -> bool:
        """Whether the face's pattern shows through, as it does in a shadow or a lamp's beam."""
        weight = blob.astype(np.float32)
        share = cv2.blur(weight, (5, 5)) + 1e-6
        seen, old = (
            (image - cv2.blur(image * weight, (5, 5)) / share)[blob]
            for image in (now[..., 0], self._memory[..., 0])
        )
        likeness = seen @ old / (np.sqrt((old @ old) * np.maximum(old @ old, seen @ seen)) + 1e-6)
        return bool(likeness > (0.5 if new else 0.7))

    def _matte(self, now: Floats, sure: Pixels) -> Floats:
        """Around the sure texels, how far each has gone from the face's colour to the object's."""
        weight = sure.astype(np.float32)
        share = cv2.GaussianBlur(weight, (21, 21), 2.5)
        thing = cv2.GaussianBlur(now * weight[..., None], (21, 21), 2.5) / (share[..., None] + 1e-9)
        span, gone = ((colors - self._memory) * (1, 3, 3) for colors in (thing, now))
        cover = ((span * gone).sum(axis=2) / ((span * span).sum(axis=2) + 0.002)).clip(0, 1)
        closed = cv2.morphologyEx(weight, cv2.MORPH_CLOSE, np.ones((7, 7)), borderValue=0)
        matte: Floats = np.maximum(cover * (share > 1e-4), closed).astype(np.float32)
        # Only what joins up with the sure texels.
        _, labels = cv2.connectedComponents((matte > 0.4).view(np.uint8), connectivity=4)
        return matte * _grown(np.isin(labels, labels[sure]))


class _Zones(NamedTuple):
    face: Pixels
    core: Pixels  # from the eyes to the chin
    rim: Pixels
    upper: Pixels
    lower: Pixels  # the face below the eyes, without the mouth's opening
    lively: Pixels  # where a face changes colour by itself
    jaw: Pixels  # from the lower lip to the chin
    calm: Floats  # how much an abrupt change counts


@cache
def _zones() -> _Zones:
    face = region(canonical.OVAL, -2)
    opening = region(canonical.UPPER_LIP_INNER + canonical.LOWER_LIP_INNER, 1)
    eyes = [canonical.LOWER_LID[side] + canonical.BROW_BOTTOM[side] for side in ("left", "right")]
    lenses = region(eyes[0], 2) | region(eyes[1], 2)
    jaw = region([*canonical.LOWER_LIP_OUTER[1:-1], 171, 396], 1) & ~opening
    below = np.indices((SIZE, SIZE))[0] > 0.53 * SIZE
    calm = np.where(below, 1, 0.4 * (face & ~lenses)) * ~opening
    return _Zones(
        face,
        region([105, 334, 359, 422, 200, 202, 130]),
        ~region(canonical.OVAL, -4),
        face & ~below,
        below & ~opening & face,
        lenses | opening,
        jaw,
        calm,
    )


def _visible(chart: Chart) -> Pixels:
    """Where the face is seen squarely enough. The folds of the nose and lips count as seen."""
    square = (chart.facing > 0.45).view(np.uint8)
    closed = cv2.morphologyEx(square, cv2.MORPH_CLOSE, np.ones((5, 5), np.uint8))
    return np.logical_and(closed, _zones().face)


@cache
def _mouth() -> tuple[slice, slice]:
    rows, columns = np.nonzero(region(canonical.UPPER_LIP_OUTER + canonical.LOWER_LIP_OUTER))
    return slice(rows.min(), rows.max() + 1), slice(columns.min(), columns.max() + 1)


def _hidden_lips(now: Floats, visible: Pixels) -> Pixels:
    """Where the mouth is blank from top to bottom. Even lips pressed shut leave a line."""
    hidden = np.zeros((SIZE, SIZE), bool)
    contrast = np.ptp(now[_mouth()], axis=0).max(axis=1)
    if contrast.min() < _LEAST_LIP_CONTRAST:
        # In a hazy picture everything is faint.
        least = min(_LEAST_LIP_CONTRAST, 0.3 * float(now[_zones().upper, 0].std()))
        blank = (contrast < least) & visible[_mouth()].all(axis=0)
        hidden[_mouth()] = blank & (np.count_nonzero(blank[2:-2]) >= 4)
    return hidden


def _unexplained(now: Floats, before: Floats) -> Floats:
    """Landmarks slip by a texel, so only what no neighbour explains is a change."""
    low, high = cv2.erode(before, _SQUARE), cv2.dilate(before, _SQUARE)
    change: Floats = now - np.minimum(np.maximum(now, low), high)
    return change


def _strangeness(change: Floats) -> Floats:
    """Squared size of a change of colour; above 1 is more than a face does by itself."""
    brightness, red, green = cv2.split(change)
    brightness = np.maximum(brightness / _BRIGHTER, brightness / -_DARKER)
    strangeness: Floats = brightness**2 + (red**2 + green**2) / _TINTED**2
    return strangeness


def _middle(values: Floats, where: Pixels) -> Floats:
    """The median over some texels, from a sample of them."""
    sample = values.reshape(SIZE * SIZE, -1)[np.flatnonzero(where)[::5]]
    middle: Floats = np.partition(sample, len(sample) // 2, axis=0)[len(sample) // 2]
    return middle


def _grown(mask: Pixels) -> Pixels:
    return cv2.dilate(mask.view(np.uint8), _SQUARE).view(bool)
