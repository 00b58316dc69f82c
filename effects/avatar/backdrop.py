"""What stands in for the camera's picture."""

from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageOps

from arfx.geometry import Pixels
from arfx.media.frame import Frame
from arfx.media.standard import flattened, to_srgb
from arfx.media.stills import read_picture
from arfx.plugin.params import Color

_CELLS = 5  # along the longer side: a face that fills the picture is a few patches of colour


class Backdrop:
    """A colour, an image or transparency, in whatever format the frames have."""

    def __init__(self, choice: Color | Path | str) -> None:
        self._choice = choice
        if isinstance(choice, Path):
            picture = read_picture(choice)
            self._image = flattened(to_srgb(picture.frame, picture.icc_profile)).to_rgb()
        self._made: Frame | None = None
        self._format: object = None

    def replacing(self, frame: Frame) -> Frame:
        kind = frame.color, [plane.shape for plane in frame.planes], frame.alpha is None
        if self._made is None or kind != self._format:
            self._made, self._format = self._make(frame), kind
        return replace(self._made, time=frame.time)

    def _make(self, frame: Frame) -> Frame:
        if isinstance(self._choice, Color):
            return frame.filled(self._choice)
        if isinstance(self._choice, Path):
            fitted = ImageOps.fit(Image.fromarray(self._image), (frame.width, frame.height))
            return frame.showing(np.asarray(fitted))
        color = replace(frame.color, matrix="rgb", full_range=True)
        clear = np.zeros((frame.height, frame.width, 3), color.dtype)
        return Frame((clear,), color, alpha=clear[..., 0].copy())


def obscured(frame: Frame) -> Frame:
    """The picture as a wash of its colours."""
    longest = max(frame.width, frame.height)
    cells = max(_CELLS * frame.width // longest, 1), max(_CELLS * frame.height // longest, 1)

    def wash(plane: Pixels) -> Pixels:
        stride = max(min(plane.shape[:2]) // 60, 1)
        means = cv2.resize(plane[::stride, ::stride], cells, interpolation=cv2.INTER_AREA)
        smooth = cv2.blur(cv2.resize(means, (8 * cells[0], 8 * cells[1])), (7, 7))
        return cv2.resize(smooth, plane.shape[1::-1])

    return frame.map(wash)
