"""One picture in its own pixel format, with its time."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from arfx.errors import ArfxError
from arfx.geometry import Box, Floats, Pixels, transform
from arfx.media.color import SRGB, ColorSpec, to_linear
from arfx.media.tuning import tune_process

tune_process()  # here, since all work on pictures begins with a Frame


@dataclass(frozen=True, eq=False)
class Frame:
    """Either one (H, W, 3) RGB array, or Y, U and V planes.

    The planes may belong to a decoder or a caller: `copy` before `write`.
    """

    planes: tuple[Pixels, ...]
    color: ColorSpec = SRGB
    time: float | None = None  # seconds; None for a still
    alpha: Pixels | None = None  # (H, W), straight, 0 to color.peak

    @classmethod
    def of(cls, picture: "Frame | Pixels", time: float | None = None) -> "Frame":
        """What the library accepts, a Frame or 8-bit RGB, as a Frame."""
        # A Fraction, as PyAV gives, or a NumPy scalar would spread through the trackers' sums.
        if time is not None and not np.isfinite(time := float(time)):
            raise ArfxError(f"time must be a finite number of seconds, not {time}")
        if isinstance(picture, Frame):
            return picture if time is None else replace(picture, time=time)
        rgb = np.asarray(picture)
        if rgb.dtype != np.uint8 or rgb.ndim != 3 or rgb.shape[2] != 3 or not rgb.size:
            raise ArfxError(
                f"expected an H x W x 3 uint8 RGB array, not {rgb.dtype} of shape {rgb.shape}"
            )
        return cls((np.ascontiguousarray(rgb),), SRGB, time)

    @property
    def width(self) -> int:
        return int(self.planes[0].shape[1])

    @property
    def height(self) -> int:
        return int(self.planes[0].shape[0])

    @property
    def box(self) -> Box:
        return Box(0, 0, self.width, self.height)

    @cached_property
    def subsampling(self) -> tuple[int, int]:
        """Pixels for each chroma sample, across and down: 1 or 2."""
        rows, columns = self.planes[-1].shape[:2]
        return 1 + (columns < self.width), 1 + (rows < self.height)

    def read(self, box: Box, *, alpha: bool = False) -> Pixels:
        """The (h, w, 3) codes in a box whose top-left corner is even, chroma repeated.

        With `alpha` there is a fourth channel, at its type's maximum if the frame is opaque.
        """
        codes = self.planes[0][box.slices]
        if len(self.planes) == 3:
            across, down = self.subsampling
            u, v = (plane[self._chroma_window(box)] for plane in self.planes[1:])
            opaque = [np.full_like(u, np.iinfo(u.dtype).max)] if alpha else []
            packed = cv2.merge([u, u, v, *opaque])
            packed = cv2.resize(packed, None, fx=across, fy=down, interpolation=cv2.INTER_NEAREST)
            packed = np.ascontiguousarray(packed[: box.height, : box.width])
            codes = cv2.insertChannel(codes, packed, 0)
        elif alpha:
            codes = cv2.cvtColor(codes, cv2.COLOR_RGB2RGBA)
        if alpha and self.alpha is not None:
            codes[..., 3] = self.alpha[box.slices]
        return codes

    def write(self, box: Box, codes: Pixels) -> None:
        """Store three or four channels in place. Writing what `read` gave changes no bit."""
        has_alpha = codes.shape[2] == 4
        if has_alpha and self.alpha is not None:
            self.alpha[box.slices] = codes[..., 3]
        if len(self.planes) == 1:
            rgb = cv2.cvtColor(codes, cv2.COLOR_RGBA2RGB) if has_alpha else codes
            self.planes[0][box.slices] = rgb
            return
        across, down = self.subsampling
        self.planes[0][box.slices] = cv2.extractChannel(codes, 0)
        if box.width % across or box.height % down:
            extra = (0, box.height % down, 0, box.width % across)
            codes = cv2.copyMakeBorder(codes, *extra, cv2.BORDER_REPLICATE)
        codes = cv2.resize(codes, None, fx=1 / across, fy=1 / down, interpolation=cv2.INTER_AREA)
        for channel in (1, 2):
            self.planes[channel][self._chroma_window(box)] = cv2.extractChannel(codes, channel)

    def _chroma_window(self, box: Box) -> tuple[slice, slice]:
        across, down = self.subsampling
        return (
            slice(box.top // down, -(-box.bottom // down)),
            slice(box.left // across, -(-box.right // across)),
        )

    def to_rgb(self) -> Pixels:
        """The whole picture as (H, W, 3) 8-bit RGB."""
        return self.color.decode(self.read(self.box))

    def light_at(self, points: Floats) -> Floats:
        """The (N, 3) linear light at (N, 2) pixels; outside the frame, at its nearest edge."""
        x, y = points[:, :2].astype(np.intp).clip(0, (self.width - 1, self.height - 1)).T
        across, down = self.subsampling
        chroma = (plane[y // down, x // across] for plane in self.planes[1:])
        codes = np.column_stack([self.planes[0][y, x], *chroma])
        light = to_linear(transform(self.color.from_codes, codes), self.color.transfer)
        return light @ self.color.to_bt709.T

    def map(self, change: Callable[[Pixels], Pixels]) -> "Frame":
        """A frame made by passing each plane, alpha too, through `change`."""
        alpha = None if self.alpha is None else change(self.alpha)
        return replace(self, planes=tuple(map(change, self.planes)), alpha=alpha)

    def copy(self) -> "Frame":
        return self.map(np.ndarray.copy)

    def showing(self, rgb: Pixels) -> "Frame":
        """An opaque frame of this format and time, showing 8-bit sRGB of the same size."""
        frame = self.map(lambda plane: np.full(plane.shape, self.color.peak, plane.dtype))
        frame.write(self.box, self.color.encode(rgb))
        return frame

    def filled(self, rgb: tuple[int, int, int]) -> "Frame":
        """An opaque frame of this format and time, in one 8-bit sRGB colour."""
        codes = self.color.encode(np.array([[rgb]], np.uint8))[0, 0]
        values = [codes] if len(self.planes) == 1 else codes
        planes = tuple(
            np.tile(np.full_like(plane[:1], value), (len(plane),) + (1,) * (plane.ndim - 1))
            for plane, value in zip(self.planes, values, strict=True)
        )
        alpha = None if self.alpha is None else np.full_like(self.alpha, self.color.peak)
        return replace(self, planes=planes, alpha=alpha)
