"""What replaces the room: a colour, a picture or a looping video, in the frame's own format."""

from dataclasses import replace
from pathlib import Path

import cv2

from arfx.errors import ArfxError
from arfx.geometry import Pixels
from arfx.media.reader import read_frames
from arfx.media.standard import flattened, to_srgb
from arfx.plugin import Color, Frame

_LONGEST_STEP = 1.0  # seconds; after a longer pause the video goes on from where it was


class Backdrop:
    def __init__(self, source: Path | Color) -> None:
        self._source = source
        self._fitted: tuple[object, Frame] | None = None
        self._now: float | None = None
        if isinstance(source, Path):
            self._rewind(source)

    def like(self, frame: Frame) -> Frame:
        """The backdrop at this frame's time, filling its size, on planes of its own."""
        source = self._source
        if isinstance(source, Color):
            return frame.filled(source)
        self._advance(source, frame.time)
        key = self._shown, frame.color, frame.alpha is None, [plane.shape for plane in frame.planes]
        if self._fitted is None or self._fitted[0] != key:
            self._fitted = key, _fit(self._shown, frame)
        return replace(self._fitted[1].copy(), time=frame.time)

    def close(self) -> None:
        if isinstance(self._source, Path):
            self._frames.close()

    def _rewind(self, path: Path) -> None:
        self._frames = read_frames(path)
        if (first := next(self._frames, None)) is None:
            raise ArfxError(f"{path}: it holds no picture")
        self._shown, self._next = first, next(self._frames, None)
        self._position = first.time or 0.0
        # How long the last picture stays before the loop; a lone one stays for good.
        self._step = float("inf")

    def _advance(self, path: Path, now: float | None) -> None:
        before, self._now = self._now, now
        if now is not None and before is not None and 0 < now - before < _LONGEST_STEP:
            self._position += now - before
        while self._next and (self._next.time or 0.0) <= self._position + 1e-3:
            self._step = (self._next.time or 0.0) - (self._shown.time or 0.0)
            self._shown, self._next = self._next, next(self._frames, None)
        late = self._position - (self._shown.time or 0.0) - self._step
        if self._next is None and late > -1e-3:
            self._rewind(path)
            self._position += late


def _fit(picture: Frame, frame: Frame) -> Frame:
    """Cropped to the frame's shape about its middle, and scaled to fill it."""
    scale = max(frame.width / picture.width, frame.height / picture.height)
    kept = frame.height / scale / picture.height, frame.width / scale / picture.width

    def fill(plane: Pixels, like: Pixels) -> Pixels:
        rows, columns = plane.shape[:2]
        top, left = int(rows * (1 - kept[0]) / 2), int(columns * (1 - kept[1]) / 2)
        middle = plane[top : rows - top, left : columns - left]
        method = cv2.INTER_AREA if scale <= 0.5 else cv2.INTER_LINEAR
        return cv2.resize(middle, like.shape[1::-1], interpolation=method)

    picture = flattened(picture, (0, 0, 0))
    if picture.color == frame.color and frame.alpha is None:
        return replace(picture, planes=tuple(map(fill, picture.planes, frame.planes)))
    plain = (picture.color.transfer, picture.color.primaries) == ("srgb", "bt709")
    rgb = picture.to_rgb() if plain else to_srgb(picture).planes[0]
    return frame.showing(fill(rgb, frame.planes[0]))
