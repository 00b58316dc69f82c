"""The person's outline, moved from the network's coarse mask to the picture's own edges."""

from collections.abc import Callable

import cv2
import numpy as np

from arfx.geometry import Pixels
from arfx.plugin import Frame
from arfx.scene import Mask

_FINE = 640  # the longer side of the outline's picture
_STEP = 4  # its pixels to one of the coarse picture's, where colours are averaged
_SURE_ROOM, _SURE_PERSON = 20, 235
# A difference of colour this large, in 8-bit codes, counts as much as the network does.
_TELLING = 14
# The outline is drawn in a little, so that no rim of the old room shows against the new one.
_CHOKE = np.interp(np.arange(256), (75, 243), (0, 255)).astype(np.uint8)


class Matte:
    """Works on a frame's own codes, scaled to 8 bits: YUV and RGB both blend as they are."""

    def __init__(self, frame: Frame, person: Mask | None) -> None:
        self._frame = frame
        scale = min(_FINE / max(frame.width, frame.height), 1) / _STEP
        coarse = max(round(frame.width * scale), 1), max(round(frame.height * scale), 1)
        fine = coarse[0] * _STEP, coarse[1] * _STEP
        self._fine = cv2.merge([_resized(plane, fine) for plane in frame.planes])
        self._unit = frame.color.peak / 255
        half = _resized(self._fine, (coarse[0] * 2, coarse[1] * 2))
        colors = _resized(half, coarse).astype(np.float32) / np.float32(self._unit)
        self._colors = cv2.cvtColor(colors, cv2.COLOR_RGB2RGBA)  # the fourth channel is a weight
        self._chance: Pixels = np.zeros(fine[::-1], np.uint8)
        if person is not None:
            self._chance = _laid_out(person, fine[0] / frame.width, fine[1] / frame.height, fine)
        chance = cv2.resize(self._chance, coarse)
        near = np.ones((3, 3), np.uint8)
        self._room = cv2.dilate(chance, near) < 100
        self._person = cv2.erode(chance, near) > 200

    def blurred_room(self, radius: float) -> tuple[Pixels, ...]:
        """The frame's planes blurred by a share of its longer side, with the person left out."""
        sigma = radius * max(self._room.shape)
        size = (2 * round(2.5 * sigma) + 1,) * 2
        room = _average(self._colors, self._room, lambda part: cv2.GaussianBlur(part, size, sigma))
        codes: Pixels = np.rint(room * np.float32(self._unit)).astype(self._frame.color.dtype)
        parts = [codes] if len(self._frame.planes) == 1 else cv2.split(codes)
        planes = zip(parts, self._frame.planes, strict=True)
        return tuple(cv2.resize(part, plane.shape[1::-1]) for part, plane in planes)

    def alpha(self) -> Pixels:
        """8-bit, 255 on the person."""
        chance = cv2.blur(self._chance, (5, 5))
        _, alpha = cv2.threshold(chance, _SURE_PERSON - 1, 255, cv2.THRESH_BINARY)
        edge = np.flatnonzero((chance >= _SURE_ROOM) & (chance < _SURE_PERSON))
        rows, columns = np.divmod(edge, chance.shape[1])
        cells = rows // _STEP * self._room.shape[1] + columns // _STEP
        prior = chance.take(edge) * np.float32(1 / 255)

        # Each doubtful pixel is a mix of the person's and the room's colours nearby.
        room, person = (
            _average(self._colors, where, lambda part: cv2.GaussianBlur(part, (7, 7), 1.2))
            .reshape(-1, 3)
            .take(cells, axis=0)
            for where in (self._room, self._person)
        )
        span = person - room
        seen = self._fine.reshape(-1, 3).take(edge, axis=0) / np.float32(self._unit) - room
        along, length = np.einsum("ij,ij->i", seen, span), np.einsum("ij,ij->i", span, span)
        # A colour that is no such mix says little.
        stray = np.einsum("ij,ij->i", seen, seen) - along.clip(0) ** 2 / (length + 1)
        doubt = _TELLING**2 + 4 * stray
        mix = (along.clip(0, length) + doubt * _ramp(prior, 0.35, 0.75)) / (length + doubt)
        # Colour may move the edge, but never opens the room or cuts into the person.
        mix = mix.clip(_ramp(prior, 0.6, _SURE_PERSON / 255), _ramp(prior, _SURE_ROOM / 255, 0.4))
        alpha.put(edge, mix * 255)
        return cv2.LUT(cv2.GaussianBlur(alpha, (3, 3), 0), _CHOKE)


def _resized(plane: Pixels, size: tuple[int, int]) -> Pixels:
    return plane if plane.shape[1::-1] == size else cv2.resize(plane, size)


def _laid_out(mask: Mask, across: float, down: float, size: tuple[int, int]) -> Pixels:
    """A mask in a picture of the frame that is scaled by these factors."""
    affine = mask.to_frame * [[across], [down]]
    # Padded, or a person at the frame's edge would fade into the nothing beyond the mask.
    padded = cv2.copyMakeBorder(mask.values, 1, 1, 1, 1, cv2.BORDER_REPLICATE)
    affine[:, 2] -= affine[:, :2].sum(axis=1) / 2 + 0.5
    return cv2.warpAffine(padded, affine, size)


def _average(colors: Pixels, where: Pixels, blur: Callable[[Pixels], Pixels]) -> Pixels:
    """A blur of only some of the pixels. Far from them it is their mean."""
    mask = where.view(np.uint8) if where.any() else np.ones(where.shape, np.uint8)
    weighted = cv2.copyTo(colors, mask)
    blurred = cv2.add(blur(weighted), np.array(cv2.mean(colors, mask)) * 1e-5)
    total = cv2.cvtColor(cv2.extractChannel(blurred, 3), cv2.COLOR_GRAY2RGB)
    return cv2.divide(cv2.cvtColor(blurred, cv2.COLOR_RGBA2RGB), total)


def _ramp(values: Pixels, zero: float, one: float) -> Pixels:
    ramped: Pixels = ((values - zero) / (one - zero)).clip(0, 1)
    return ramped
