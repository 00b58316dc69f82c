"""An effect's pictures, still or animated, as textures."""

from bisect import bisect_right
from itertools import accumulate
from pathlib import Path

import cv2
import moderngl
import numpy as np
from PIL import ImageSequence

from arfx.errors import ArfxError
from arfx.geometry import Pixels
from arfx.media.standard import to_srgb
from arfx.media.stills import open_picture, read_picture
from arfx.render.canvas import Canvas

MAX_PIXELS = 64_000_000  # over all the frames of a picture
_LONGEST_SIDE = 2048


class Picture:
    """A PNG, JPEG, WebP or GIF. An animated one loops at its own pace."""

    def __init__(self, canvas: Canvas, path: Path) -> None:
        frames, seconds = _read(path)
        self.coverage: Pixels = np.max([frame[..., 3] for frame in frames], axis=0)
        self._ends = list(accumulate(seconds))
        self._textures = [canvas.texture(frame) for frame in frames]

    def at(self, time: float | None) -> moderngl.Texture:
        return self._textures[bisect_right(self._ends[:-1], (time or 0) % self._ends[-1])]


def _read(path: Path) -> tuple[list[Pixels], list[float]]:
    with open_picture(path, gif=True) as image:
        count = getattr(image, "n_frames", 1) if image.format != "MPO" else 1
        if count * image.width * image.height > MAX_PIXELS:
            raise ArfxError(
                f"{path}: over the limit of {MAX_PIXELS // 10**6} million pixels in all"
            )
        if count > 1 or image.format == "GIF":
            frames, seconds = [], []
            for page in ImageSequence.Iterator(image):
                frames.append(_shrunk(np.asarray(page.convert("RGBA"))))
                seconds.append((page.info.get("duration") or 100) / 1000)  # browsers read 0 as 100
            return frames, seconds
    frame = read_picture(path).frame
    rgba = cv2.cvtColor(to_srgb(frame).to_rgb(), cv2.COLOR_RGB2RGBA)
    if frame.alpha is not None:
        rgba[..., 3] = cv2.convertScaleAbs(frame.alpha, alpha=255 / frame.color.peak)
    return [_shrunk(rgba)], [1.0]


def _shrunk(rgba: Pixels) -> Pixels:
    if (scale := _LONGEST_SIDE / max(rgba.shape)) >= 1:
        return rgba
    size = [max(round(side * scale), 1) for side in rgba.shape[1::-1]]
    return cv2.resize(rgba, size, interpolation=cv2.INTER_AREA)
