"""A finished picture with transparency, laid straight on a frame's planes.

For a large, mostly opaque shape this takes a fifth of the time of a trip through the canvas on
software OpenGL. It blends stored values and not light, which shows only in wide, faint edges.
"""

from typing import NamedTuple

import cv2

from arfx.geometry import Box, Pixels
from arfx.media.frame import Frame


class Cutout(NamedTuple):
    box: Box  # inside the frame, with an even top-left corner
    rgba: Pixels  # premultiplied 8-bit sRGB of any size, which is stretched over the box

    @staticmethod
    def suits(frame: Frame) -> bool:
        color = frame.color
        plain = (color.depth, color.transfer, color.primaries) == (8, "srgb", "bt709")
        if len(frame.planes) == 1:
            return plain and color.matrix == "rgb"
        return plain and frame.alpha is None

    def lay_on(self, frame: Frame) -> None:
        """In place, on a frame that `suits`."""
        if len(frame.planes) == 3:
            self._lay_on_yuv(frame)
            return
        under = frame.planes[0][self.box.slices]
        over = _stretched(self.rgba, under)
        coverage = cv2.extractChannel(over, 3)
        clear = cv2.bitwise_not(coverage)
        if frame.alpha is None:
            _blend(cv2.cvtColor(over, cv2.COLOR_RGBA2RGB), cv2.merge([clear] * 3), under)
            return
        alpha = frame.alpha[self.box.slices]
        if cv2.hasNonZero(alpha):
            both = cv2.cvtColor(cv2.merge([under, alpha]), cv2.COLOR_RGBA2mRGBA)
            over = _blend(over, cv2.merge([clear] * 4), both)
        straight = cv2.cvtColor(over, cv2.COLOR_mRGBA2RGBA)
        cv2.copyTo(cv2.cvtColor(straight, cv2.COLOR_RGBA2RGB), coverage, under)
        cv2.extractChannel(over, 3, alpha)

    def _lay_on_yuv(self, frame: Frame) -> None:
        to_codes = frame.color.to_codes[:3] / 255
        (left, top, right, bottom), (across, down) = self.box, frame.subsampling
        window = Box(left // across, top // down, -(-right // across), -(-bottom // down))
        luma, chroma = (
            frame.planes[0][self.box.slices],
            [p[window.slices] for p in frame.planes[1:]],
        )
        for planes, rows in (([luma], to_codes[:1]), (chroma, to_codes[1:])):
            # Convert at the smaller of the two sizes.
            larger = self.rgba.shape[0] > planes[0].shape[0]
            rgba = _stretched(self.rgba, planes[0]) if larger else self.rgba
            red, green, blue, alpha = cv2.split(rgba)
            clear = _stretched(cv2.bitwise_not(alpha), planes[0])
            for plane, row in zip(planes, rows.tolist(), strict=True):
                # Rounded once: rounding each term would band smooth skin.
                first = cv2.addWeighted(red, row[0], green, row[1], 0, dtype=cv2.CV_32F)
                second = cv2.addWeighted(blue, row[2], alpha, row[3], 0, dtype=cv2.CV_32F)
                codes = cv2.add(first, second, dtype=cv2.CV_8U)
                _blend(_stretched(codes, plane), clear, plane)


def _stretched(picture: Pixels, like: Pixels) -> Pixels:
    height, width = like.shape[:2]
    if picture.shape[:2] == (height, width):
        return picture
    # Bilinear halving is an exact average. INTER_AREA is slow at any ratio that is not whole.
    while picture.shape[0] > 2.5 * height:
        picture = cv2.resize(picture, (-(-picture.shape[1] // 2), -(-picture.shape[0] // 2)))
    return cv2.resize(picture, (width, height))


def _blend(over: Pixels, clear: Pixels, under: Pixels) -> Pixels:
    return cv2.add(over, cv2.multiply(under, clear, scale=1 / 255), dst=under)
