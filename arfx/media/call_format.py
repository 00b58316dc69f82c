"""The one format that every call app reads alike: 8-bit 4:2:0, BT.601, limited range."""

from dataclasses import replace

import cv2
import numpy as np

from arfx.geometry import Box, Pixels
from arfx.media.color import ColorSpec
from arfx.media.convert import resized
from arfx.media.frame import Frame
from arfx.media.standard import flattened

# Virtual cameras carry no colour tags, and their readers assume a webcam's.
CALL_COLOR = ColorSpec("bt601", full_range=False)
KEY_COLOR = (0, 255, 0)


def for_calls(frame: Frame) -> Frame:
    """Opaque and of even size, with the key colour where it was transparent."""
    frame = flattened(frame, KEY_COLOR)
    width, height = max(frame.width // 2 * 2, 2), max(frame.height // 2 * 2, 2)
    frame = resized(frame, width, height)
    if len(frame.planes) == 1 or frame.color.depth > 8 or frame.color.transfer != "srgb":
        frame = Frame(tuple(cv2.split(CALL_COLOR.encode(frame.to_rgb()))), CALL_COLOR, frame.time)
    luma, *chroma = frame.planes
    if frame.subsampling != (2, 2):
        half = (width // 2, height // 2)
        chroma = [cv2.resize(plane, half, interpolation=cv2.INTER_LINEAR) for plane in chroma]
    if frame.color != CALL_COLOR:
        luma, *chroma = _recoded(luma, chroma[0], chroma[1], frame.color)
    return Frame((luma, *chroma), CALL_COLOR, frame.time)


def _recoded(luma: Pixels, blue: Pixels, red: Pixels, color: ColorSpec) -> list[Pixels]:
    """Between two YUV matrices, new chroma needs no luma, so it stays at its own size."""
    to_luma, *to_chroma = (CALL_COLOR.to_codes @ color.from_codes)[:3].tolist()
    chroma = [cv2.addWeighted(blue, row[1], red, row[2], row[3]) for row in to_chroma]
    if color.matrix == CALL_COLOR.matrix:
        return [cv2.convertScaleAbs(luma, alpha=to_luma[0], beta=to_luma[3]), *chroma]
    # What chroma adds to luma is small and signed: hold it in 8 bits as 128 + twice the value.
    gain, from_blue, from_red, offset = to_luma
    centre = 128 * (from_blue + from_red)
    share = cv2.addWeighted(blue, 2 * from_blue, red, 2 * from_red, 128 - 2 * centre)
    share = cv2.resize(share, luma.shape[::-1], interpolation=cv2.INTER_NEAREST)
    return [cv2.addWeighted(luma, gain, share, 0.5, offset + centre - 64), *chroma]


def fitted(frame: Frame, width: int, height: int) -> Frame:
    """A frame for calls, whole, between black bars where the even size has another shape."""
    scale = min(width / frame.width, height / frame.height)
    inner = [max(round(side * scale / 2) * 2, 2) for side in (frame.width, frame.height)]
    frame = resized(frame, *inner)
    if inner == [width, height]:
        return frame
    left, top = (width - frame.width) // 4 * 2, (height - frame.height) // 4 * 2
    whole = Box(left, top, left + frame.width, top + frame.height)
    half = Box(*(edge // 2 for edge in whole))
    planes = (
        np.full((height, width), 16, np.uint8),
        *np.full((2, height // 2, width // 2), 128, np.uint8),
    )
    for plane, picture, box in zip(planes, frame.planes, (whole, half, half), strict=True):
        plane[box.slices] = picture
    return replace(frame, planes=planes)
