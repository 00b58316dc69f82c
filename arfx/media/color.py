"""How a frame's stored numbers relate to light. shaders/color.glsl is the GPU's half."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import cv2
import numpy as np

from arfx.geometry import Floats, Pixels

Matrix = Literal["rgb", "bt601", "bt709", "bt2020"]
Transfer = Literal["srgb", "hlg", "pq"]
Primaries = Literal["bt709", "bt2020", "p3"]

LUMINANCE = np.array([0.2126, 0.7152, 0.0722], np.float32)  # of linear light
# The red and blue shares of luma in each ITU-R recommendation.
_LUMA = {"bt601": (0.299, 0.114), "bt709": (0.2126, 0.0722), "bt2020": (0.2627, 0.0593)}
_FROM_BT709 = {
    "bt709": np.eye(3),
    "bt2020": np.array(
        [[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.0880, 0.8956]]
    ),
    "p3": np.array([[0.8225, 0.1775, 0.0], [0.0332, 0.9668, 0.0], [0.0171, 0.0724, 0.9105]]),
}
# BT.2100's constants. BT.2408 puts diffuse white at 75% of the HLG signal and at 203 nits.
_HLG_A, _HLG_B, _HLG_C, _HLG_WHITE = 0.17883277, 0.28466892, 0.55991073, 0.26496
_PQ_M1, _PQ_M2, _PQ_WHITE = 0.15930176, 78.84375, 0.0203
_PQ_C1, _PQ_C2, _PQ_C3 = 0.8359375, 18.8515625, 18.6875


def to_linear(signal: Floats, transfer: Transfer = "srgb") -> Floats:
    """A 0 to 1 signal as light, where 1 is diffuse white."""
    signal = np.clip(signal, 0, 1)
    light: Floats
    if transfer == "hlg":
        bright = (np.exp((signal - _HLG_C) / _HLG_A) + _HLG_B) / 12
        light = np.where(signal <= 0.5, signal**2 / 3, bright) / _HLG_WHITE
    elif transfer == "pq":
        root = signal ** (1 / _PQ_M2)
        light = (np.maximum(root - _PQ_C1, 0) / (_PQ_C2 - _PQ_C3 * root)) ** (1 / _PQ_M1)
        light = light / _PQ_WHITE
    else:
        light = np.where(signal <= 0.04045, signal / 12.92, ((signal + 0.055) / 1.055) ** 2.4)
    return light


def to_signal(light: Floats, transfer: Transfer = "srgb") -> Floats:
    """The inverse of `to_linear`."""
    light = np.maximum(light, 0)
    if transfer == "hlg":
        scene = light * _HLG_WHITE
        bright = _HLG_A * np.log(np.maximum(12 * scene - _HLG_B, 1e-6)) + _HLG_C
        signal = np.where(scene <= 1 / 12, np.sqrt(3 * scene), bright)
    elif transfer == "pq":
        power = (light * _PQ_WHITE) ** _PQ_M1
        signal = ((_PQ_C1 + _PQ_C2 * power) / (1 + _PQ_C3 * power)) ** _PQ_M2
    else:
        signal = np.where(light <= 0.0031308, light * 12.92, 1.055 * light ** (1 / 2.4) - 0.055)
    return np.clip(signal, 0, 1)


@dataclass(frozen=True)
class ColorSpec:
    """The defaults describe 8-bit sRGB.

    SDR video counts as sRGB, as browsers and call apps show it, so #b0203a looks like #b0203a.
    """

    matrix: Matrix = "rgb"
    full_range: bool = True
    depth: int = 8  # above 8, codes sit in the low bits of uint16
    transfer: Transfer = "srgb"
    primaries: Primaries = "bt709"

    @property
    def peak(self) -> int:
        return (1 << self.depth) - 1

    @property
    def dtype(self) -> type[np.uint8 | np.uint16]:
        return np.uint8 if self.depth <= 8 else np.uint16

    @property
    def from_bt709(self) -> Floats:
        """3x3, from linear light in sRGB's primaries to linear light in this frame's."""
        return _FROM_BT709[self.primaries]

    @cached_property
    def to_bt709(self) -> Floats:
        return np.linalg.inv(self.from_bt709)

    @cached_property
    def to_codes(self) -> Floats:
        """4x4 affine, from R'G'B' in 0 to 1 to stored codes."""
        affine = np.eye(4)
        if self.matrix == "rgb":
            affine[:3] *= self.peak
            return affine
        red, blue = _LUMA[self.matrix]
        luma = np.array([red, 1 - red - blue, blue])
        affine[:3, :3] = (
            luma,
            ((0, 0, 1) - luma) / (2 - 2 * blue),
            ((1, 0, 0) - luma) / (2 - 2 * red),
        )
        step = 1 << (self.depth - 8)
        spans = [self.peak] * 3 if self.full_range else [219 * step, 224 * step, 224 * step]
        affine[:3] *= np.array(spans)[:, None]
        affine[:3, 3] = 0 if self.full_range else 16 * step, 128 * step, 128 * step
        return affine

    @cached_property
    def from_codes(self) -> Floats:
        return np.linalg.inv(self.to_codes)

    def decode(self, codes: Pixels) -> Pixels:
        """(H, W, 3) codes as 8-bit RGB for networks and previews, in the frame's own primaries."""
        if self == SRGB:
            return codes
        rgb = cv2.transform(codes, self.from_codes[:3] * 255)
        if self.depth > 8:
            rgb = cv2.convertScaleAbs(rgb)
        return rgb if self.transfer == "srgb" else cv2.LUT(rgb, self._tone_curve)

    def encode(self, rgb: Pixels) -> Pixels:
        """(H, W, 3) 8-bit sRGB as codes."""
        if (self.transfer, self.primaries) == ("srgb", "bt709"):
            matrix = self.to_codes[:3] / (255, 255, 255, 1)
            return cv2.transform(rgb.astype(self.dtype, copy=False), matrix)
        signal = to_signal(to_linear(rgb / np.float32(255)) @ self.from_bt709.T, self.transfer)
        codes: Pixels = np.rint(cv2.transform(signal, self.to_codes[:3])).clip(0, self.peak)
        return codes.astype(self.dtype)

    @cached_property
    def _tone_curve(self) -> Pixels:
        light = to_linear(np.linspace(0, 1, 256), self.transfer)
        rolled_off = light / (1 + light**3) ** (1 / 3)
        return np.rint(to_signal(rolled_off) * 255).astype(np.uint8)


SRGB = ColorSpec()
