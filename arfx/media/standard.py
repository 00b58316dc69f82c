"""Square pixels and sRGB, which tracking and effects assume, and the way back from them."""

import io
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache

import cv2
import numpy as np
from PIL import Image, ImageCms

from arfx.geometry import Box, Pixels
from arfx.media.color import SRGB, ColorSpec, to_linear, to_signal
from arfx.media.convert import resized
from arfx.media.frame import Frame
from arfx.media.source import Source

SRGB_PROFILE = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB"))
_SPECK = np.ones((7, 7), np.uint8)
_BAND = 128  # rows converted at a time, which bounds the memory for floats


class StandardView:
    """A source's frames as tracking and effects want them. For most sources, as they are."""

    def __init__(self, source: Source) -> None:
        self._profile = None if is_srgb(source.icc_profile) else source.icc_profile
        self._stored_size = source.first.width, source.first.height
        self.width, self.height = square_size(source.first, source.pixel_aspect)

    def show(self, stored: Frame) -> Frame:
        if self._profile:
            stored = to_srgb(stored, self._profile, deep=stored.color.depth > 8)
        return resized(stored, self.width, self.height)

    def undo(self, frame: Frame) -> Frame:
        frame = resized(frame, *self._stored_size)
        transforms = _transforms(self._profile)
        return _apply(frame, transforms[1]) if transforms else frame

    def restore(self, stored: Frame, shown: Frame, drawn: Frame) -> Frame:
        """`drawn` in the source's own form, with the stored pixels wherever it equals `shown`."""
        if shown is stored:
            return drawn
        if drawn is shown:
            return stored
        back = self.undo(drawn)
        if drawn.color != shown.color:
            return back
        planes = []
        for kept, before, after, new in zip(
            stored.planes, shown.planes, drawn.planes, back.planes, strict=True
        ):
            changed = before != after
            changed = changed.any(axis=2) if changed.ndim == 3 else changed
            # A drawn pixel can equal the one it covers by chance; the source must not show there.
            solid = cv2.morphologyEx(changed.view(np.uint8) * 255, cv2.MORPH_CLOSE, _SPECK)
            mask = cv2.resize(solid, kept.shape[1::-1], interpolation=cv2.INTER_AREA)
            planes.append(cv2.copyTo(new, mask, kept.copy()))
        return replace(back, planes=tuple(planes))


def square_size(frame: Frame, pixel_aspect: Fraction) -> tuple[int, int]:
    """One side is stretched, never shrunk, so no detail is lost."""
    if pixel_aspect > 1:
        return 2 * round(frame.width * pixel_aspect / 2), frame.height
    if pixel_aspect < 1:
        return frame.width, 2 * round(frame.height / pixel_aspect / 2)
    return frame.width, frame.height


def is_srgb(icc_profile: bytes | None) -> bool:
    return _transforms(icc_profile) is None


def to_srgb(frame: Frame, icc_profile: bytes | None = None, *, deep: bool = False) -> Frame:
    """One plane of sRGB, of 16 bits if `deep`. HDR highlights are rolled off."""
    target = ColorSpec(depth=16) if deep else SRGB
    color = frame.color
    if color != target:
        rgb = np.empty((frame.height, frame.width, 3), target.dtype)
        for top in range(0, frame.height, _BAND):
            band = Box(0, top, frame.width, top + _BAND) & frame.box
            signal: Pixels = cv2.transform(
                frame.read(band).astype(np.float32), color.from_codes[:3]
            )
            if (color.transfer, color.primaries) != ("srgb", "bt709"):
                light: Pixels = cv2.transform(
                    to_linear(signal, color.transfer), np.linalg.inv(color.from_bt709)
                )
                if color.transfer != "srgb":
                    light = light / (1 + np.maximum(light, 0) ** 3) ** (1 / 3)
                signal = to_signal(light)
            rgb[band.slices] = np.rint(np.clip(signal, 0, 1) * target.peak)
        alpha = None if frame.alpha is None else _rescaled(frame.alpha, color, target)
        frame = Frame((rgb,), target, frame.time, alpha)
    transforms = _transforms(icc_profile)
    return _apply(frame, transforms[0]) if transforms else frame


def flattened(frame: Frame, rgb: tuple[int, int, int] = (255, 255, 255)) -> Frame:
    """Laid on a colour, so that what lies under transparency stays hidden."""
    if frame.alpha is None:
        return frame
    peak, opaque = frame.color.peak, replace(frame, alpha=None)
    planes = []
    for plane, ground in zip(opaque.planes, opaque.filled(rgb).planes, strict=True):
        share: Pixels = cv2.resize(frame.alpha, plane.shape[1::-1], interpolation=cv2.INTER_AREA)
        share = cv2.merge([share] * 3) if plane.ndim == 3 else share
        front = cv2.multiply(plane, share, scale=1 / peak)
        planes.append(cv2.add(front, cv2.multiply(ground, peak - share, scale=1 / peak)))
    return replace(opaque, planes=tuple(planes))


def _rescaled(values: Pixels, source: ColorSpec, target: ColorSpec) -> Pixels:
    scaled: Pixels = np.rint(values * np.float32(target.peak / source.peak))
    return scaled.astype(target.dtype)


def _apply(frame: Frame, transform: ImageCms.ImageCmsTransform) -> Frame:
    """Pillow's colour management works in 8 bits."""
    rgb = frame.planes[0]
    if frame.color.depth > 8:
        rgb = cv2.convertScaleAbs(rgb, alpha=255 / frame.color.peak)
    converted = np.array(transform.apply(Image.fromarray(rgb)))
    if frame.color.depth > 8:
        converted = converted.astype(np.uint16) * 257
    return replace(frame, planes=(converted,))


@lru_cache(maxsize=4)
def _transforms(
    profile: bytes | None,
) -> tuple[ImageCms.ImageCmsTransform, ImageCms.ImageCmsTransform] | None:
    """To sRGB and back; None where the profile is sRGB in effect, or unusable."""
    if profile is None:
        return None
    try:
        own = ImageCms.getOpenProfile(io.BytesIO(profile))
        intent = ImageCms.Intent.RELATIVE_COLORIMETRIC
        there = ImageCms.buildTransform(own, SRGB_PROFILE, "RGB", "RGB", intent)
        back = ImageCms.buildTransform(SRGB_PROFILE, own, "RGB", "RGB", intent)
    except ImageCms.PyCMSError:
        return None
    probe = (np.indices((4, 4, 4)).reshape(3, 1, -1).T * 64 + 32).astype(np.uint8)
    moved = cv2.absdiff(np.asarray(there.apply(Image.fromarray(probe))), probe)
    return (there, back) if moved.max() > 2 else None
