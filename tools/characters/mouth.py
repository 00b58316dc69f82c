"""Lips, the inside of the mouth, teeth and tongue."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from arfx.geometry import Floats
from tools.characters.mesh import (
    FORWARD,
    Part,
    circle,
    loft,
    mix,
    ramp,
    rgb,
    spline,
    tube,
    turned,
    unit,
    vectors,
)
from tools.characters.sculpt import Clay
from tools.characters.skin import Patch

LOOP = 40
# From the throat outwards: share of the lip's height, a further margin, height over the clay,
# and the strength of the lip colour.
LIP_LOOPS = np.array(
    [
        (0.0, 0.0, 0.0, 1.0),
        (0.0, 1.2, -1.0, 1.0),
        (0.0, 1.0, -0.55, 1.0),
        (0.0, -0.07, -0.42, 2.8),  # overlapping, or the teeth would glint between closed lips
        (0.0, 0.0, -0.14, 2.6),
        (0.16, 0.05, 0.13, 1.25),
        (0.48, 0.09, 0.3, 0.95),
        (0.82, 0.15, 0.25, 0.85),
        (1.0, 0.26, 0.12, 0.12),
        (1.0, 0.52, 0.025, 0.0),
        (1.0, 0.9, 0.0, 0.0),
    ]
)
HIDDEN_LOOPS = 3
SEAM_LOOP = 4
UP = np.array([0.0, 1.0, 0.0])


@dataclass(frozen=True)
class Mouth:
    clay: Clay
    level: float  # of the middle of the line between the lips
    half_width: float
    rises: tuple[float, ...]  # of that line, from the middle to a corner
    upper_lip: float
    lower_lip: float
    fullness: float
    teeth: float  # how far the upper ones hang below the line
    fangs: float = 0.0

    def line(self, x: Floats) -> Floats:
        heights = spline([*self.rises[:0:-1], *self.rises], 201)
        rise: Floats = np.interp(x / self.half_width, np.linspace(-1, 1, 201), heights)
        return self.level + rise

    def lips(self, material: str, tint: ArrayLike) -> Patch:
        share, margin, height, strength = LIP_LOOPS.T[..., None]
        cos, sin = circle(LOOP).T
        bow = 1 - 0.22 * np.exp(-((cos / 0.16) ** 2))
        lip = np.where(sin > 0, self.upper_lip * bow, -self.lower_lip) * np.abs(sin) ** 1.6
        x = (self.half_width + 0.8 * margin) * cos
        y = self.line(self.half_width * cos) + share * lip + margin * sin
        points = self.clay.front(vectors(x, y))
        swell = self.fullness * sin**2
        swell = np.where(height < 0, 0.3 + 0.7 * np.abs(sin) ** 0.5, swell)
        swell[:HIDDEN_LOOPS] = 1
        normals = self.clay.normals(points)
        points += normals * (height * swell)[..., None]
        throat = np.array([0, self.level, 0.6])
        points[0] = throat
        points[1, :, 2] = np.minimum(points[1, :, 2], points[SEAM_LOOP, 0, 2]) - 1.2

        strength = strength * np.where(
            strength > 1.5, 1, np.maximum(np.abs(sin) ** 0.5, share < 0.2)
        )
        colors = np.asarray(tint) ** strength[..., None]
        lips = loft(material, points, colors)
        # The loops crowd together beyond the corners, where the mesh's own normals would pucker.
        flat = ramp(0.04, 0.2, margin) * ramp(0.12, 0.02, np.abs(height * swell))
        lips.normals = unit(mix(lips.normals, normals.reshape(-1, 3), flat.ravel()))
        return Patch(lips, LOOP)

    def anchors(self, lips: Patch) -> Floats:
        """Where each point of the lips takes its motion from: inner ones move with the seam."""
        anchors = lips.part.points.reshape(-1, LOOP, 3).copy()
        cos, sin = circle(LOOP).T
        x = anchors[..., 0]
        x[: SEAM_LOOP + 1] = self.half_width * cos
        share, margin = LIP_LOOPS.T[:2, :, None]
        lip = np.where(sin > 0, self.upper_lip, self.lower_lip) * np.abs(sin) ** 0.8
        gap = (share * lip + margin) * sin
        gap[: SEAM_LOOP + 1] = 1e-4 * sin
        anchors[..., 1] = self.line(x) + gap
        anchors[:SEAM_LOOP, :, 2] = anchors[SEAM_LOOP, :, 2]
        anchors[0] = (0, self.level, -20)  # the throat stays put
        return anchors.reshape(-1, 3)

    def split_lining(self, skin: Part) -> tuple[Part, Part]:
        """The skin, and the mouth's lining, whose colour must not change with the skin's."""
        inside = (skin.triangles < HIDDEN_LOOPS * LOOP).any(1)
        lining = skin.keeping(skin.triangles[inside])
        depth = np.arange(len(lining.points)) // LOOP / HIDDEN_LOOPS
        lining.material = "lining"
        lining.colors = mix(rgb("#2c0a0f"), rgb("#64202a"), depth**2)
        return skin.keeping(skin.triangles[~inside]), lining

    def jaw_moves(self, points: Floats) -> dict[str, Floats]:
        """Offsets for points that are fixed to the jaw."""
        hinge = (0, self.level + 3.5, -6)
        still = np.zeros_like(points)
        return {
            "jawOpen": turned(points, hinge, (13, 0, 0)) - points + 0.6 * FORWARD,
            "jawLeft": still + np.array([1.0, 0, 0]),
            "jawRight": still - np.array([1.0, 0, 0]),
            "jawForward": still + 0.7 * FORWARD,
        }

    def parts(self) -> list[Part]:
        upper = self._teeth(inset=0.8, root=1.1, edge=-self.teeth, fangs=self.fangs)
        lower = self._teeth(inset=1.2, root=-1.5, edge=self.teeth - 0.6, fangs=0)
        lower.morphs = self.jaw_moves(lower.points)
        tongue = loft("matte", self._tongue(0), self._tongue_colors())
        out = (self._tongue(1) - self._tongue(0)).reshape(-1, 3)
        tongue.morphs = self.jaw_moves(tongue.points) | {"tongueOut": out}
        # Rounded lips should frame a dark opening.
        for part, away in ((upper, UP), (lower, -UP), (tongue, -2 * UP - 4 * FORWARD)):
            for name in ("mouthFunnel", "mouthPucker"):
                part.morphs[name] = (
                    np.zeros_like(part.points) + 0.42 * away - (0.5 + self.fangs) * FORWARD
                )
        return [upper, lower, tongue]

    def _teeth(self, inset: float, root: float, edge: float, fangs: float) -> Part:
        """One smooth row: separate teeth look sinister on a cartoon."""
        along = np.linspace(-1, 1, 31)
        x = along * self.half_width * 1.15
        arch = self.clay.front(vectors(x, self.line(x)))
        inward = -unit(self.clay.normals(arch) * (1, 0, 1))
        arch += inward * inset - FORWARD * (0.7 * along**4)[:, None]
        arch[:, 1] = self.level + 0.6 * (arch[:, 1] - self.level)
        side = np.sign(root)
        bite = edge + side * 0.25 * along**2 - fangs * ramp(0.13, 0, abs(abs(along) - 7 / 15))
        profile = [(root, 0.25), (bite + side * 0.45, 0), (bite + side * 0.1, 0.02), (bite, 0.15)]
        profile.append((bite + side * 0.2, 0.45))
        rows = np.stack([arch + vectors(0, y, 0) + inward * depth for y, depth in profile])
        light = np.array([0.55, 0.95, 1, 0.9, 0.5])[:, None] * (
            1 - 0.7 * ramp(0.3, 1.1, abs(along))
        )
        colors = rgb("#fffaf0") * light[..., None]
        teeth = loft("eye", rows if side > 0 else rows[:, ::-1], colors, closed=False)
        teeth.normals = unit(teeth.normals + FORWARD + 0.4 * UP)
        return teeth

    def _tongue(self, out: float) -> Floats:
        front = self.clay.front(np.array([0, self.level]))[2]
        tucked = [(-1.0, -6), (-0.25, -4.2), (-0.3, -2.6), (-0.7, -1.55)]
        poked = [(-0.6, -4), (0.1, -1.2), (-0.15, 0.9), (-1.5, 1.9)]
        along = np.sin(np.linspace(0, np.pi / 2, 9))
        y, z = spline(mix(tucked, poked, out), 101)[np.rint(100 * along).astype(int)].T
        girth = (1 - along**5) ** 0.5
        path = vectors(0, self.level + y - 0.2, front + z)
        rings = tube(path, UP, 1.8 * girth, (0.55 - 0.2 * out) * girth, 12)
        rings[:, 9, 1] -= 0.12 * girth  # the groove down the middle
        return rings

    def _tongue_colors(self) -> Floats:
        return mix(rgb("#5a1820"), rgb("#d9666f"), ramp(0, 5, np.arange(9)))[:, None]
