from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import cv2
import numpy as np

from arfx.geometry import Pixels
from arfx.plugin import Canvas, Color, Effect, Frame, Scene

from .backdrop import Backdrop
from .matte import Matte


class Background(Effect):
    def setup(self, canvas: Canvas) -> None:
        show = self.params.show
        self.backdrop = Backdrop(show) if isinstance(show, Path | Color) else None

    def process(self, frame: Frame, scene: Scene) -> tuple[Frame, Scene]:
        matte = Matte(frame, scene.person)
        if self.backdrop:
            result = self.backdrop.like(frame)
        else:
            result = replace(frame, planes=matte.blurred_room(0.006 + 0.024 * self.params.blur))
        if scene.person is None:
            # Nobody shows, so there is no face to draw on.
            return result, replace(scene, faces=(), hands=())
        alpha = matte.alpha()
        if self.backdrop and frame.alpha is not None:
            own = cv2.resize(frame.alpha, alpha.shape[::-1])
            alpha = cv2.multiply(alpha, own, scale=1 / frame.color.peak, dtype=cv2.CV_8U)
        _lay_over(frame, alpha, result)
        return result, scene

    def close(self) -> None:
        if self.backdrop:
            self.backdrop.close()


def _lay_over(frame: Frame, alpha: Pixels, result: Frame) -> None:
    """Blend a frame into `result` by a smaller 8-bit alpha, in bands that hug the person."""
    sizes = {plane.shape[1::-1] for plane in frame.planes}
    shares = {size: cv2.resize(alpha, size) for size in sizes}
    rows, columns = alpha.shape
    for top, bottom in pairwise(np.linspace(0, rows, 5).astype(int).tolist()):
        used = np.flatnonzero(alpha[max(top - 1, 0) : bottom + 1].max(axis=0))
        if not len(used):
            continue
        left, right = max(int(used[0]) - 1, 0), int(used[-1]) + 2
        for plane, behind in zip(frame.planes, result.planes, strict=True):
            height, width = plane.shape[:2]
            window = np.s_[
                top * height // rows : bottom * height // rows,
                left * width // columns : right * width // columns,
            ]
            _blend(plane[window], shares[width, height][window], behind[window])


def _blend(front: Pixels, share: Pixels, target: Pixels) -> None:
    if not share.size:
        return
    share = cv2.merge([share] * 3) if front.ndim == 3 else share
    share = share.astype(front.dtype, copy=False)
    behind = cv2.multiply(target, 255 - share, scale=1 / 255)
    cv2.add(cv2.multiply(front, share, scale=1 / 255), behind, dst=target)
