from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from arfx.geometry import Pixels
from arfx.plugin import Box, Canvas, Color, Effect, Frame, Scene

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
        for plane, behind in zip(frame.planes, result.planes, strict=True):
            _lay_over(plane, alpha, behind)
        return result, scene

    def close(self) -> None:
        if self.backdrop:
            self.backdrop.close()


def _lay_over(plane: Pixels, alpha: Pixels, result: Pixels) -> None:
    """Blend a plane into `result` by a smaller 8-bit alpha, only where that is above 0."""
    left, top, width, height = cv2.boundingRect(alpha)
    if not width:
        return
    across, down = plane.shape[1] / alpha.shape[1], plane.shape[0] / alpha.shape[0]
    corners = np.array([(left, top), (left + width, top + height)]) * (across, down)
    window = Box.around(corners, max(across, down)) & Box(0, 0, *plane.shape[1::-1])
    share = cv2.resize(alpha, plane.shape[1::-1])[window.slices]
    share = cv2.merge([share] * 3) if plane.ndim == 3 else share
    share, target = share.astype(plane.dtype, copy=False), result[window.slices]
    front = cv2.multiply(plane[window.slices], share, scale=1 / 255)
    cv2.add(front, cv2.multiply(target, 255 - share, scale=1 / 255), dst=target)
