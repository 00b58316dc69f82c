"""One frame on its way through the effects."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from arfx.geometry import Box, Floats
from arfx.media.frame import Frame
from arfx.render.canvas import Canvas
from arfx.render.cutout import Cutout
from arfx.scene import Mask


class Painting:
    """Overlays gather on the canvas and are composited together, when the result is needed."""

    def __init__(self, canvas: Canvas, frame: Frame) -> None:
        self._canvas = canvas
        self._frame = frame
        self._owned = False
        self._masks: Sequence[Mask] = ()
        canvas.lay = None
        canvas.begin(frame)

    def next_overlay(self, occluders: Sequence[Mask]) -> None:
        """Prepare for an overlay that must stay behind these masks."""
        if list(map(id, occluders)) != list(map(id, self._masks)):
            self.result()
            self._masks = occluders
        self._canvas.lay = None if occluders else self._lay
        self._canvas.reset_state()

    def replace(self, frame: Frame) -> None:
        """Go on from another frame, dropping any overlay not yet composited."""
        self._frame, self._owned = frame, False
        self._canvas.begin(frame)

    def result(self) -> Frame:
        if self._canvas.touched:
            for mask in self._masks:
                self._canvas.erase(mask)
            self._own()
            self._composite()
            self._canvas.begin(self._frame)
        return self._frame

    def _own(self) -> None:
        if not self._owned:
            self._frame, self._owned = self._frame.copy(), True

    def _lay(self, cutout: Cutout) -> None:
        self._own()
        cutout.lay_on(self._frame)
        self._canvas.begin(self._frame)

    def _composite(self) -> None:
        self._canvas.composite(self._frame)


class Matte(Painting):
    """A painting that can also give its effects alone, on transparency."""

    def __init__(self, canvas: Canvas, frame: Frame) -> None:
        color = replace(frame.color, matrix="rgb", full_range=True)
        to_rgb = color.to_codes @ frame.color.from_codes
        rgb = np.minimum(cv2.transform(frame.read(frame.box), to_rgb[:3]), color.peak)
        self._source = Frame((rgb,), color, frame.time)
        self._covered: list[tuple[Box, Floats]] = []
        super().__init__(canvas, self._source)

    def replace(self, frame: Frame) -> None:
        if frame is not self._frame:
            self._covered = [(frame.box, np.ones((frame.height, frame.width), np.float32))]
        super().replace(frame)

    def _lay(self, cutout: Cutout) -> None:
        size = cutout.box.width, cutout.box.height
        self._covered.append((cutout.box, cv2.resize(cutout.rgba[..., 3], size) / np.float32(255)))
        super()._lay(cutout)

    def _composite(self) -> None:
        self._covered += [(box, self._canvas.coverage(box)) for box in self._canvas.touched]
        super()._composite()

    def alone(self) -> Frame:
        """Straight colour and alpha that give the painting when laid over the source.

        Editors blend stored values, not light, so the colour is solved for that. Where no colour
        would do, as under a highlight, alpha rises to the least that allows one.
        """
        painted, source = self.result(), self._source
        if painted.alpha is not None:
            return painted
        peak = source.color.peak
        rgb = np.zeros_like(source.planes[0])
        alpha = np.zeros(rgb.shape[:2], rgb.dtype)
        for box, coverage in self._covered:
            under = source.read(box).astype(np.float32)
            change = painted.read(box) - under
            least = abs(change) / np.maximum(np.where(change > 0, peak - under, under), 1)
            share = np.fmax(coverage, least.max(axis=2)).clip(0, 1)  # an effect may draw NaN
            alpha[box.slices] = np.maximum(alpha[box.slices], np.ceil(share * peak))
            level = alpha[box.slices][..., None]
            color = under + change * peak / np.maximum(level, 1)
            rgb[box.slices] = np.rint(color).clip(0, peak) * (level > 0)
        return replace(source, planes=(rgb,), alpha=alpha)
