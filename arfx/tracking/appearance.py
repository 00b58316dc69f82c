"""The cheap test for something in front of a face: does it look as it did a moment ago?

Colours are logarithms, so a change of light is an offset that leaves the face's pattern intact,
and thresholds mean the same on every skin tone. A step of 0.29 is a doubling of light.
"""

import math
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
_MEMORY_SECONDS = 0.3
_DOUBT_SECONDS = 2.0  # odd colours are learnt slowly, or a slow object would creep in
_ADOPTION_SECONDS = 60.0  # what stays in front this long is being worn
_SQUARE = np.ones((3, 3), np.uint8)


class Verdict(NamedTuple):
    stirred: float  # texels that changed abruptly, as they do when a hand arrives
    drifted: int  # texels unlike they were at `mark`
    foreign: Floats | None  # each texel's cover, 0 to 1, by what is no part of a face


def log_colors(rgb: Pixels) -> Floats:
    """Brightness, red over green and green over blue."""
    colors: Floats = cv2.transform(cv2.LUT(rgb, _LOG), _OPPONENT).astype(np.float32, copy=False)
    return colors


class Appearance:
    """One face's recent look."""

    def __init__(self, chart: Chart) -> None:
        self._memory = log_colors(chart.rgb)
        self._last = self._marked = self._memory[..., 0].copy()
        self._last_seen = self._known = self._foreign = np.zeros((SIZE, SIZE), bool)
        self._since_last = 0.0

    def mark(self) -> None:
        """Note the face as it is now, for `drifted`."""
        self._marked = self._last

    def compare(self, chart: Chart, elapsed: float, hands: Pixels) -> Verdict:
        """Judge a new chart, and learn from it. `hands` is true where hands are known to be."""
        now, zones = log_colors(chart.rgb), _zones()
        visible = (chart.facing > 0.45) & zones.face & ~hands
        judged = visible & self._known
        clear = judged & ~self._foreign
        if np.count_nonzero(clear) > _LEAST_TEXELS:
            # Exposure and white balance move the whole face at once.
            self._memory += _middle(now - self._memory, clear)
        strange = _strangeness(_unexplained(now, self._memory))
        cover = self._cover(now, strange * judged, clear)

        seconds = np.where(strange > 1, np.float32(_DOUBT_SECONDS), np.float32(_MEMORY_SECONDS))
        seconds[~self._known] = 1e-6
        self._foreign = np.zeros_like(visible) if cover is None else _grown(cover > 0.3)
        seconds[self._foreign] = _ADOPTION_SECONDS
        seconds[hands] = math.inf
        self._memory += (now - self._memory) * np.minimum(elapsed / seconds, 1)[..., None]
        self._known = self._known | (visible & ~self._foreign)

        seen = (chart.facing > 0.25) & ~hands & ~self._foreign
        return Verdict(*self._motion(now[..., 0].copy(), seen, elapsed), cover)

    def _motion(self, brightness: Floats, seen: Pixels, elapsed: float) -> tuple[float, int]:
        # Changes are weighed over a thirtieth of a second, whatever the frame rate.
        self._since_last += elapsed
        if self._since_last < 0.025:
            return 0.0, 0
        both, last = seen & self._last_seen, self._last
        self._last, self._last_seen, self._since_last = brightness, seen, 0.0
        if np.count_nonzero(both) < _LEAST_TEXELS:
            return 0.0, 0

        def changed(before: Floats, least: float) -> Pixels:
            levelled = brightness - _middle(brightness - before, both)
            return np.logical_and(both, np.abs(_unexplained(levelled, before)) > least)

        stirred = _zones().calm[changed(last, _STIRRED)].sum()
        drifted = np.count_nonzero(changed(self._marked, 2 * _STIRRED) & _zones().lower)
        return float(stirred), int(drifted)

    def _cover(self, now: Floats, strange: Floats, clear: Pixels) -> Floats | None:
        # What was foreign stays so on less evidence, which steadies the edge.
        odd: Pixels = strange > np.where(self._foreign, 0.4, 1)
        if np.count_nonzero(odd) < _LEAST_TEXELS / 2 or not clear.any():
            return None
        # Skin is never foreign. It may be what an object on the first frame was hiding.
        odd &= _strangeness(now - _middle(self._memory, clear)) > 0.4
        # Spectacle frames, teeth, lashes and wrinkles are thin.
        odd = cv2.morphologyEx(odd.view(np.uint8), cv2.MORPH_OPEN, _SQUARE)
        count, labels = cv2.connectedComponents(_grown(odd.view(bool)).view(np.uint8))
        sure = np.zeros_like(clear)
        for label in range(1, count):
            blob = (labels == label) & odd.view(bool)
            least = _LEAST_TEXELS / (3 if (blob & self._foreign).any() else 1)
            # Glare in spectacles and a wide open mouth keep to their own parts of the face.
            large = np.count_nonzero(blob & ~_zones().lively) >= least
            if large and not self._is_relit(now, blob):
                sure |= blob
        return self._matte(now, sure) if sure.any() else None

    def _is_relit(self, now: Floats, blob: Pixels) -> bool:
        """Whether the face's pattern shows through, as it does in a shadow or a lamp's beam."""
        weight = blob.astype(np.float32)
        share = cv2.blur(weight, (5, 5)) + 1e-6
        new, old = (
            (image - cv2.blur(image * weight, (5, 5)) / share)[blob]
            for image in (now[..., 0], self._memory[..., 0])
        )
        return bool(new @ old > 0.5 * np.sqrt((old @ old) * np.maximum(old @ old, new @ new)))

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
    lower: Pixels  # the face below the eyes, without the mouth's opening
    lively: Pixels  # where a face changes colour by itself
    calm: Floats  # how much an abrupt change counts


@cache
def _zones() -> _Zones:
    face = region(canonical.OVAL, -2)
    opening = region(canonical.UPPER_LIP_INNER + canonical.LOWER_LIP_INNER, 1)
    eyes = [canonical.LOWER_LID[side] + canonical.BROW_BOTTOM[side] for side in ("left", "right")]
    lenses = region(eyes[0], 2) | region(eyes[1], 2)
    lower = (np.indices((SIZE, SIZE))[0] > 0.53 * SIZE) & ~opening
    calm = np.where(lower, 1, 0.4 * (face & ~lenses & ~opening))
    return _Zones(face, lower & face, lenses | opening, calm)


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
