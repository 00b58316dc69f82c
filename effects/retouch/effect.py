"""Evens out a small copy of the face and adds only the difference back to the picture.

Pores are finer than that copy's pixels, so they pass through untouched.
"""

import cv2
import numpy as np

from arfx import canonical
from arfx.geometry import Floats, Pixels
from arfx.plugin import Box, Effect, Face, Frame, Scene

_SAMPLE = 1.0  # millimetres: the small copy's pixel
_REACH = 4.5  # millimetres: the largest blemish
_FOREHEAD = 0.14  # how far skin goes on above the mesh, in lengths of the face
_SKIN = [50, 101, 118, 205, 280, 330, 347, 425, 197, 151, 108, 337]
_KEPT = [
    canonical.UPPER_LIP_OUTER + canonical.LOWER_LIP_OUTER[::-1],
    [98, 64, 1, 294, 327, 2],  # the nostrils
    *(canonical.UPPER_LID[s] + canonical.LOWER_LID[s][::-1] for s in ("left", "right")),
    *(canonical.BROW_TOP[s] + canonical.BROW_BOTTOM[s][::-1] for s in ("left", "right")),
]
_RISE = _FOREHEAD * ((canonical.VERTICES[canonical.OVAL, 1:2] - 0.04) / 0.043).clip(0, 1)


class _Step:
    """Pixels to each of the copy's. It holds on to a value, or the texture would flicker."""

    value = 1

    def near(self, wanted: float) -> int:
        if abs(wanted - self.value) > 0.7:
            self.value = max(round(wanted), 1)
        return self.value


class Retouch(Effect):
    def process(self, frame: Frame, scene: Scene) -> tuple[Frame, Scene]:
        if not (self.params.smooth and scene.faces):
            return frame, scene
        result = frame.copy()
        for face in scene.faces:
            self._smooth(result, face)
        return result, scene

    def _smooth(self, frame: Frame, face: Face) -> None:
        points = face.landmarks[:, :2]
        outline = points[canonical.OVAL] + _RISE * (points[10] - points[152])
        millimetre = self.canvas.camera.millimetre(face.pose)
        step = self.state(face, _Step).near(_SAMPLE * millimetre)
        # On a fixed grid, so that the copy does not shimmer as the face moves.
        whole = Box(0, 0, *(side - side % (2 * step) for side in self.canvas.camera))
        box = Box.around(outline).aligned(2 * step) & whole
        if min(box.width, box.height) < 8 * step:
            return
        size = box.width // step, box.height // step
        across, down = frame.subsampling
        chroma = Box(box.left // across, box.top // down, box.right // across, box.bottom // down)
        windows = [frame.planes[0][box.slices], *(p[chroma.slices] for p in frame.planes[1:])]
        small = cv2.merge([_shrunk(window, size) for window in windows]).astype(np.float32)
        signal = cv2.transform(small, frame.color.from_codes[:3])

        def to_small(places: Floats) -> Floats:
            return (places - box[:2]) / step - 0.5

        reach = _REACH * millimetre / step
        area = _area(size, to_small(outline), to_small(points), reach)
        share = _share(signal, to_small(points[_SKIN]), area, reach, self.params.smooth)
        change = cv2.multiply(_blurred(small, reach) - small, cv2.merge([share] * 3))
        changes = [change] if len(windows) == 1 else cv2.split(change)
        for window, values in zip(windows, changes, strict=True):
            enlarged = cv2.resize(values, window.shape[1::-1])
            cv2.add(
                window, enlarged, window, dtype=cv2.CV_8U if window.itemsize == 1 else cv2.CV_16U
            )


def _shrunk(plane: Pixels, size: tuple[int, int]) -> Pixels:
    """INTER_AREA takes several times as long, except when halving."""
    step = round(plane.shape[1] / size[0])
    return cv2.resize(cv2.blur(plane, (step | 1,) * 2) if step > 2 else plane, size)


def _blurred(picture: Floats, reach: float) -> Floats:
    side = 2 * max(round(reach / 1.6), 1) + 1
    blurred: Pixels = cv2.blur(cv2.blur(picture, (side, side)), (side, side))
    return blurred


def _area(size: tuple[int, int], outline: Floats, points: Floats, reach: float) -> Floats:
    """1 on the face, falling to 0 at its outline and its features."""
    mask = np.zeros(size[::-1], np.uint8)
    cv2.fillPoly(mask, [(16 * outline).astype(np.int32)], 255, shift=4)
    cv2.fillPoly(mask, [(16 * points[line]).astype(np.int32) for line in _KEPT], 0, shift=4)
    side = 2 * round(reach * 0.7) + 1
    soft = cv2.blur(mask, (side, side), borderType=cv2.BORDER_CONSTANT)
    return cv2.subtract(soft, np.array([128.0])) * np.float32(1 / 127)


def _share(signal: Pixels, skin: Floats, area: Floats, reach: float, strength: float) -> Floats:
    """How much of the blur each pixel takes. Contrast is measured against the skin's own
    brightness, so dark and light skin get the same treatment."""
    x, y = skin.astype(int).clip(0, np.subtract(area.shape[::-1], 1)).T
    usual = np.sort(signal[y, x], axis=0)[2:-2].mean(axis=0) + 0.02
    red, green, blue = cv2.split(signal)
    level = green * (1 / usual[1])
    mean = _blurred(level, reach)
    # Lee's filter: where the neighbourhood varies much, there is an edge or hair, and it stays.
    variance = _blurred((level - mean) ** 2, 0.6 * reach) * (1 / (0.05 + 0.04 * strength) ** 2)
    off_color = (red * (1 / usual[0]) + blue * (1 / usual[2]) - 2 * level) * 2
    is_skin = (mean * 4 - 1.4).clip(0, 1)
    share: Floats = area * is_skin * strength / (1 + variance**2 + np.square(off_color**2))
    return share
