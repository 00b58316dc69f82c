"""A picture painted through masks, in millimetres with y up."""

import io
from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import ArrayLike
from PIL import Image, ImageColor

from arfx.geometry import Floats, Ints, Pixels
from tools.characters.mesh import spline, unit

Points = Sequence[tuple[float, float]] | Floats
_BITS = 4  # of OpenCV's fixed-point coordinates


def ink(code: str) -> Floats:
    return np.array(ImageColor.getrgb(code), np.float32) / 255


def symmetric(half: Points) -> Floats:
    """A whole outline from its +x half, which starts and ends on the axis."""
    points = np.asarray(half, float)
    return np.vstack([points, points[-2:0:-1] * (-1, 1)])


def star_outline(x: float, y: float, radius: float, turn: float = 0, tips: int = 5) -> Floats:
    angles = np.arange(2 * tips) * np.pi / tips + turn
    radii = radius * np.tile([1, 0.1 * tips - 0.04], tips)
    return np.column_stack([x + radii * np.sin(angles), y + radii * np.cos(angles)])


class Sheet:
    """Holds premultiplied sRGB, as an image editor blends it."""

    def __init__(self, left: int, bottom: int, right: int, top: int, density: int = 6) -> None:
        self.density, self._corner = density, (left, top)
        rows, columns = np.indices(((top - bottom) * density, (right - left) * density), np.float32)
        self.x, self.y = left + (columns + 0.5) / density, top - (rows + 0.5) / density
        self.rgba: Floats = np.zeros((*rows.shape, 4), np.float32)

    def pixels(self, points: Points) -> Floats:
        places: Floats = (np.asarray(points, float) - self._corner) * (1, -1) * self.density
        return places - 0.5

    def polygon(self, points: Points) -> Floats:
        mask = np.zeros(self.x.shape, np.uint8)
        cv2.fillPoly(mask, [self._fixed(points)], 255, cv2.LINE_AA, _BITS)
        return mask / np.float32(255)

    def blob(self, points: Points) -> Floats:
        """Inside a smooth loop through the points."""
        return self.polygon(spline(points, 200, closed=True))

    def stroke(self, points: Points, widths: Sequence[float]) -> Floats:
        """A brush along a smooth curve, passing evenly through these widths."""
        path = spline(points, 60)
        half = spline(widths, 60).clip(0)[:, None] / 2
        across = unit(np.gradient(path, axis=0))[:, ::-1] * (1, -1) * half
        return self.polygon(np.vstack([path + across, (path - across)[::-1]]))

    def disc(self, x: float, y: float, radius: float) -> Floats:
        inside: Floats = (radius - np.hypot(self.x - x, self.y - y)) * self.density + 0.5
        return inside.clip(0, 1)

    def glow(self, x: float, y: float, wide: float, high: float) -> Floats:
        falling: Floats = np.exp(-(((self.x - x) / wide) ** 2) - ((self.y - y) / high) ** 2)
        return falling

    def soft(self, mask: Floats, blur: float) -> Floats:
        blurred: Pixels = cv2.GaussianBlur(mask, (0, 0), blur * self.density)
        return blurred

    def depth(self, mask: Floats) -> Floats:
        """Millimetres in from the mask's edge."""
        inside = (mask > 0.5).astype(np.uint8)
        return cv2.distanceTransform(inside, cv2.DIST_L2, cv2.DIST_MASK_PRECISE) / self.density

    def relief(self, mask: Floats, roundness: float) -> Floats:
        """From -1 to 1: how a cushion of this shape faces a light above and to the left."""
        height = self.soft(mask, roundness) * roundness * self.density * 2.5
        facing: Floats = 0.9 * np.gradient(height, axis=0) + 0.4 * np.gradient(height, axis=1)
        return facing

    def paint(self, mask: Floats, color: str | ArrayLike) -> None:
        cover = mask.clip(0, 1)[..., None]
        self.rgba *= 1 - cover
        self.rgba[..., :3] += cover * (ink(color) if isinstance(color, str) else np.asarray(color))
        self.rgba[..., 3:] += cover

    def glaze(self, mask: Floats, color: str) -> None:
        """Paint only over what is already painted."""
        colors = self.rgba[..., :3]
        colors += mask.clip(0, 1)[..., None] * (ink(color) * self.rgba[..., 3:] - colors)

    def mirror(self) -> None:
        """Copy the +x half over the other."""
        self.rgba = np.where(self.x[..., None] > 0, self.rgba, self.rgba[:, ::-1])

    def fur(
        self, mask: Floats, heading: Floats, length: float, count: int, color: str | None = None
    ) -> None:
        """Hairs rooted in the mask, `heading` radians clockwise from up at each place. Unless
        they have a colour, they take that of their roots."""
        random = np.random.default_rng(count)
        roots = random.choice(
            mask.size, count, p=mask.ravel().astype(float) / mask.sum(dtype=float)
        )
        under = self.rgba.reshape(-1, 4)[roots]
        colors = under[:, :3] / np.maximum(under[:, 3:], 1e-3) if color is None else ink(color)
        colors = (colors * random.normal(1, 0.06, (count, 1))).clip(0, 1)
        angles = heading.ravel()[roots] + random.normal(0, 0.16, count)
        steps = (angles[:, None] + random.normal(0, 0.1, (count, 1)) * np.arange(4))[..., None]
        steps = np.dstack([np.sin(steps), np.cos(steps)]) * random.uniform(0.5, 1, (count, 1, 1))
        starts = np.column_stack([self.x.ravel()[roots], self.y.ravel()[roots]])
        hairs = self._fixed(starts[:, None] + (steps.cumsum(axis=1) - steps) * length / 3)
        coat = np.rint(self.rgba * 255).astype(np.uint8)
        for hair, shade in zip(hairs, colors * 255, strict=True):
            cv2.polylines(coat, [hair], False, (*shade.tolist(), 255), 1, cv2.LINE_AA, _BITS)
        self.rgba = coat / np.float32(255)

    def png(self, width: int) -> bytes:
        height = round(width * self.x.shape[0] / self.x.shape[1])
        return to_png(cv2.resize(self.rgba, (width, height), interpolation=cv2.INTER_AREA))

    def _fixed(self, points: Points) -> Ints:
        return np.asarray(np.rint(self.pixels(points) * 2**_BITS), np.int32)


def to_png(premultiplied: Pixels) -> bytes:
    alpha = premultiplied[..., 3:]
    straight = np.dstack([premultiplied[..., :3] / np.maximum(alpha, 1e-3), alpha])
    codes = np.rint(straight.clip(0, 1) * 255).astype(np.uint8)
    Image.fromarray(codes * (codes[..., 3:] > 0)).save(file := io.BytesIO(), "PNG", optimize=True)
    return file.getvalue()
