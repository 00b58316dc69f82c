"""Between FFmpeg's frames and ours."""

import re
from dataclasses import replace
from functools import cache
from typing import NamedTuple, Self

import av
import cv2
import numpy as np
from av.video.reformatter import ColorRange

from arfx.geometry import Pixels
from arfx.media.color import ColorSpec, Matrix, Primaries, Transfer
from arfx.media.frame import Frame

# Code points of ITU-T H.273, which FFmpeg uses. The first of each is the one written.
_MATRICES: dict[Matrix, tuple[int, ...]] = {
    "rgb": (0,),
    "bt709": (1, 7),
    "bt601": (6, 5, 4),
    "bt2020": (9, 10),
}
_PRIMARIES: dict[Primaries, tuple[int, ...]] = {"bt709": (1,), "bt2020": (9,), "p3": (12, 11)}
_TRANSFERS: dict[Transfer, tuple[int, ...]] = {"srgb": (1,), "pq": (16,), "hlg": (18,)}
_SAMPLING = {(2, 2): "420", (2, 1): "422", (1, 1): "444", (1, 2): "440"}
_PLANAR = re.compile(r"yuv[aj]?(420|422|444)p(1[026]le)?")


class ColorTags(NamedTuple):
    """What a file says of its colour. It is finer than ColorSpec, and may say "unspecified"."""

    matrix: int
    primaries: int
    transfer: int

    @classmethod
    def of(cls, color: ColorSpec) -> Self:
        return cls(
            _MATRICES[color.matrix][0],
            _PRIMARIES[color.primaries][0],
            _TRANSFERS[color.transfer][0],
        )

    def describe(self, color: ColorSpec) -> ColorSpec:
        """`color`, changed wherever these tags know better."""
        if color.matrix != "rgb":
            known = (name for name, codes in _MATRICES.items() if self.matrix in codes)
            color = replace(
                color, matrix=next(known, color.matrix) if self.matrix else color.matrix
            )
        primaries = (name for name, codes in _PRIMARIES.items() if self.primaries in codes)
        transfers = (name for name, codes in _TRANSFERS.items() if self.transfer in codes)
        return replace(
            color,
            primaries=next(primaries, color.primaries),
            transfer=next(transfers, color.transfer),
        )


class Orientation(NamedTuple):
    """How to stand a stored picture upright: transpose first, then flip."""

    transpose: bool = False
    flip_across: bool = False
    flip_down: bool = False

    @classmethod
    def of(cls, picture: av.VideoFrame) -> Self:
        """From the display matrix, to the nearest quarter turn."""
        matrix = picture.side_data.get("DISPLAYMATRIX")
        if matrix is None:
            return cls()
        # A stored (x, y) is shown at (ax + cy, bx + dy).
        a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
        return cls(True, c < 0, b < 0) if abs(b) > abs(a) else cls(False, a < 0, d < 0)

    def apply(self, frame: Frame) -> Frame:
        if self.transpose:
            frame = frame.map(cv2.transpose)
        if self.flip_across or self.flip_down:
            axis = -1 if self.flip_across and self.flip_down else int(self.flip_across)
            frame = frame.map(lambda plane: cv2.flip(plane, axis))
        return frame


@cache
def native_format(name: str) -> str:
    """The nearest pixel format that a Frame can hold without loss."""
    if _PLANAR.fullmatch(name):
        return name
    layout = av.VideoFormat(name, 16, 16)
    depth = max(component.bits for component in layout.components)
    alpha = layout.has_palette or any(component.is_alpha for component in layout.components)
    if layout.is_rgb or layout.has_palette or name.startswith(("gray", "ya", "mono", "xyz")):
        return [["rgb24", "rgba"], ["rgb48le", "rgba64le"]][depth > 8][alpha]
    across, down = layout.chroma_width() < 16, layout.chroma_height() < 16
    sampling = "444" if alpha or not across else "420" if down else "422"
    bits = "" if depth <= 8 else "10le" if depth <= 10 else "16le"
    return f"yuv{'a' * alpha}{sampling}p{bits}"


def pixel_format(frame: Frame) -> str:
    """FFmpeg's name for the layout of this frame."""
    depth, alpha = frame.color.depth, frame.alpha is not None
    if len(frame.planes) == 1:
        return [["rgb24", "rgba"], ["rgb48le", "rgba64le"]][depth > 8][alpha]
    return f"yuv{'a' * alpha}{_SAMPLING[frame.subsampling]}p{f'{depth}le' * (depth > 8)}"


def from_av(
    picture: av.VideoFrame, time: float | None = None, *, orientation: Orientation | None = None
) -> Frame:
    """Upright planar YUV and packed RGB share the picture's memory; the rest is converted."""
    orientation = orientation or Orientation.of(picture)
    name = native_format(picture.format.name)
    if orientation.transpose:
        name = name.replace("422", "444")  # on its side it would be 4:4:0, which few codecs hold
    full_range = picture.color_range == ColorRange.JPEG or "yuvj" in picture.format.name
    tags = ColorTags(picture.colorspace, picture.color_primaries, picture.color_trc)
    if name != picture.format.name:
        picture = picture.reformat(format=name)
    depth = picture.format.components[0].bits
    arrays = _arrays(picture)
    if picture.format.is_rgb:
        color = ColorSpec(depth=depth)
        if arrays[0].shape[2] == 4:
            arrays = [cv2.cvtColor(arrays[0], cv2.COLOR_RGBA2RGB), arrays[0][..., 3].copy()]
    else:
        # Players take untagged video for BT.709 from 720p up.
        high_definition = picture.width >= 1280 or picture.height > 576
        color = ColorSpec("bt709" if high_definition else "bt601", full_range, depth)
    alpha = arrays.pop() if len(arrays) % 2 == 0 else None
    return orientation.apply(Frame(tuple(arrays), tags.describe(color), time, alpha))


def to_av(frame: Frame) -> av.VideoFrame:
    """A copy with its colour tags, since FFmpeg wants aligned and padded rows."""
    if len(frame.planes) == 3 and frame.subsampling == (1, 2):
        frame = full_chroma(frame)
    elif len(frame.planes) == 1 and 8 < frame.color.depth < 16:  # packed RGB has 8 bits or 16
        scale = np.float32(0xFFFF / frame.color.peak)
        frame = frame.map(lambda plane: np.rint(plane * scale).astype(np.uint16))
    picture = av.VideoFrame(frame.width, frame.height, pixel_format(frame))
    sources = [*frame.planes] if frame.alpha is None else [*frame.planes, frame.alpha]
    if len(sources) == 2:
        sources = [np.dstack(sources)]
    for target, source in zip(_arrays(picture), sources, strict=True):
        target[:] = source
    picture.colorspace, picture.color_primaries, picture.color_trc = ColorTags.of(frame.color)
    picture.color_range = ColorRange.JPEG if frame.color.full_range else ColorRange.MPEG
    return picture


def full_chroma(frame: Frame) -> Frame:
    """YUV as 4:4:4, each chroma sample repeated."""
    return replace(frame, planes=tuple(cv2.split(frame.read(frame.box))))


def resized(frame: Frame, width: int, height: int) -> Frame:
    """The same format at another size."""
    if (width, height) == (frame.width, frame.height):
        return frame
    shrinking = width * height < frame.width * frame.height
    method = cv2.INTER_AREA if shrinking else cv2.INTER_LINEAR
    across, down = frame.subsampling
    whole, chroma = (width, height), (-(-width // across), -(-height // down))

    def resize(plane: Pixels) -> Pixels:
        size = whole if plane.shape[:2] == (frame.height, frame.width) else chroma
        return cv2.resize(plane, size, interpolation=method)

    return frame.map(resize)


def _arrays(picture: av.VideoFrame) -> list[Pixels]:
    """Views of the planes of a native format, without the padding of their rows."""
    if picture.format.is_rgb:
        return [picture.to_ndarray()]
    dtype = np.uint8 if picture.format.components[0].bits <= 8 else np.uint16
    arrays = []
    for plane in picture.planes:
        rows = np.frombuffer(memoryview(plane), dtype).reshape(plane.height, -1)
        arrays.append(rows[:: 1 if plane.line_size > 0 else -1, : plane.width])
    return arrays
