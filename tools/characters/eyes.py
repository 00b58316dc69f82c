"""The left eye: lids, lashes, eyeball and brow.

The eyeball is a shallow paraboloid. Morphs move in straight lines, so on a full sphere a closing
lid would cut through the eye; and on a paraboloid, looking up and looking sideways add exactly.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from arfx.geometry import Floats
from tools.characters.mesh import (
    FORWARD,
    Part,
    circle,
    loft,
    mix,
    morphs_of,
    ramp,
    rgb,
    spline,
    tube,
    unit,
    vectors,
)
from tools.characters.sculpt import Clay, blend
from tools.characters.skin import Patch


class Look(NamedTuple):
    closed: float = 0.0  # the upper lid's share of the way down
    raised: float = 0.0  # the lower lid's share of the way up
    gaze: tuple[float, float] = (0.0, 0.0)
    shut: float = 0.0


LOOKS = {
    "eyeBlinkLeft": Look(closed=0.8, raised=0.26, shut=1),
    "eyeSquintLeft": Look(closed=0.04, raised=0.13),
    "eyeWideLeft": Look(closed=-0.14, raised=-0.02),
    "eyeLookUpLeft": Look(closed=-0.04, raised=0.03, gaze=(0, 0.6)),
    "eyeLookDownLeft": Look(closed=0.14, gaze=(0, -0.65)),
    "eyeLookInLeft": Look(gaze=(-0.85, 0)),
    "eyeLookOutLeft": Look(gaze=(0.95, 0)),
    "cheekSquintLeft": Look(raised=0.08),
    "mouthSmileLeft": Look(raised=0.09),
    "browDownLeft": Look(closed=0.09),
}
LOOP = 28
BULGE_RADIUS = 4.6
# From under the lid outwards: distance from the lid's edge, height over the eyeball, how far the
# loop has settled onto the clay, and how far it follows the edge.
LID_LOOPS = np.array(
    [
        (0.04, -0.25, 0.0, 1.0),
        (0.00, 0.17, 0.0, 1.0),
        (0.12, 0.29, 0.1, 0.97),
        (0.30, 0.34, 0.35, 0.68),
        (0.50, 0.33, 0.65, 0.34),
        (0.72, 0.33, 0.92, 0.08),
        (1.00, 0.33, 1.0, 0.0),
    ]
)
# Radius, then brightness at the top and at the bottom, where light gathers in a real iris.
IRIS_LOOPS = np.array(
    [(0, 0, 0), (0.5, 0, 0), (0.54, 0.2, 0.7), (0.74, 0.3, 1), (0.88, 0.16, 0.55), (1, 0.04, 0.09)]
)
# Offsets (x, y) of a brow's inner end, middle and outer end.
BROW_MOVES: dict[str, list[tuple[float, float]]] = {
    "browInnerUp": [(-0.05, 1.35), (0, 0.6), (0, 0.05)],
    "browOuterUpLeft": [(0, 0.2), (0, 0.85), (-0.05, 1.0)],
    "browDownLeft": [(-0.45, -1.15), (-0.3, -0.65), (-0.15, -0.05)],
    "eyeBlinkLeft": [(0, -0.15), (0, -0.25), (0, -0.15)],
    "eyeWideLeft": [(0, 0.2), (0, 0.25), (0, 0.15)],
    "noseSneerLeft": [(-0.1, -0.3), (0, -0.1), (0, 0)],
}


@dataclass(frozen=True)
class Eye:
    clay: Clay
    centre: tuple[float, float]
    half_width: float
    above: float
    below: float
    slant: float  # the outer corner's rise over the centre
    iris: float
    lash: float

    def lids(self, material: str, shadow: ArrayLike) -> Patch:
        upper = ramp(-0.3, 0.5, circle(LOOP)[:, 1])
        depth = np.array([1.6, 1.3, 0.5, 0.3, 0.6, 0.2, 0])[:, None]
        shade = depth * np.maximum(upper, np.array([1, 0.9, 0.6, 0.3, 0.1, 0, 0])[:, None])
        part = loft(material, self._lids(Look()), np.asarray(shadow) ** shade[..., None])
        part.morphs = morphs_of(self._lids, Look(), LOOKS)
        return Patch(part, LOOP)

    def parts(self) -> list[Part]:
        lashes = loft("matte", self._lashes(Look()), rgb("#241614"))
        lashes.morphs = morphs_of(self._lashes, Look(), LOOKS)
        return [lashes, self._white(), self._iris()]

    def catchlights(self) -> list[Part]:
        """For both eyes, since the light comes from the same side in each."""
        lights = []
        for side in (1, -1):
            for x, y, radius in ((-0.33, 0.36, 0.19), (0.4, -0.36, 0.075)):
                places = np.array([0, radius])[:, None, None] * circle(14) + (x * side, y)
                light = self._disc("catchlight", places * self.iris, 1.0, height=0.12, follow=0.8)
                lights.append(light if side == 1 else light.mirrored())
        return lights

    def brow(self, material: str, line: ArrayLike, color: ArrayLike = 1.0) -> Part:
        """`line` holds (x, y, half-height) from the nose outwards."""
        along = np.sin(np.linspace(-np.pi / 2, np.pi / 2, 15))
        stations = spline(line, 101)[np.rint(50 + 50 * along).astype(int)]
        radius = stations[:, 2] * (1 - along**8) ** 0.5

        def shape(moves: list[tuple[float, float]]) -> Floats:
            offsets = spline(moves, 101)[np.rint(50 + 50 * along).astype(int)]
            path = self.clay.front(stations[:, :2] + offsets)
            up = self.clay.normals(path)
            return tube(path + 0.1 * up, up, radius, 0.42 * radius)

        rest = [(0.0, 0.0)] * 3
        brow = loft(material, shape(rest), color)
        brow.morphs = morphs_of(shape, rest, BROW_MOVES)
        brow.baked = False
        return brow

    @cached_property
    def _plane(self) -> Floats:
        """Sets the eyeball so that the lids' edges lie level with the clay around them."""
        edge = self._edge(Look())
        depth = self.clay.front(edge + self.centre)[:, 2] + (edge**2).sum(-1) / BULGE_RADIUS / 2
        return np.asarray(np.linalg.lstsq(vectors(*edge.T, 1), depth - 0.36)[0], float)

    def _ball(self, places: Floats, height: ArrayLike = 0.0) -> Floats:
        x, y = places[..., 0], places[..., 1]
        z = vectors(x, y, 1) @ self._plane - (x * x + y * y) / BULGE_RADIUS / 2
        return vectors(x + self.centre[0], y + self.centre[1], z + np.asarray(height))

    def _edge(self, look: Look) -> Floats:
        x, y = circle(LOOP).T
        top = self.above * np.abs(y) ** 1.05 * (1 - 0.08 * x)
        bottom = -self.below * np.abs(y) ** 1.15 * (1 + 0.1 * x)
        gap = top - bottom
        height = np.where(y > 0, top - look.closed * gap, bottom + look.raised * gap)
        return vectors(x * self.half_width, height + self.slant * x - 0.25 * x * x)

    def _lids(self, look: Look) -> Floats:
        distance, height, settled, follow = LID_LOOPS.T[..., None]
        upper = np.maximum(circle(LOOP)[:, 1], 0)
        rest = self._edge(Look())
        places = rest + distance[..., None] * circle(LOOP) * (0.8, 1.15)
        places += (self._edge(look) - rest) * follow[..., None]
        # The upper lid passes in front of the lower one when other morphs push them further.
        lower = np.maximum(-circle(LOOP)[:, 1], 0) ** 0.5
        layer = upper * (0.05 + 0.1 * look.shut) - lower * (0.12 * look.shut + 0.15 * look.raised)
        points = self._ball(places, height + layer * follow)
        skin = self.clay.front(points[..., :2])[..., 2]
        draped = -blend(-skin, -points[..., 2], 0.2)
        skin += (draped - skin) * ramp(0, 0.3, follow) * look.shut * upper**0.5
        points[..., 2] += (skin - points[..., 2]) * settled
        return points

    def _lashes(self, look: Look) -> Floats:
        edge = self._lids(look)[1, : LOOP // 2 + 1]
        radius = self.lash * spline([0.9, 1.25, 1.05, 0.7, 0.2], len(edge))
        radius[[0, -1]] = 0
        outwards = circle(LOOP)[: len(edge)] * 0.55 * radius[:, None]
        path = edge + vectors(*outwards.T, 0.12)
        path[0, 0] += 0.12
        return tube(path, FORWARD, radius, 0.8 * radius, 6)

    def _white(self) -> Part:
        scales = np.array([0, 0.45, 0.75, 1.0, 1.3])[:, None]
        places = scales[..., None] * self._edge(Look())
        shadow = ramp(0.45, 1.1, scales) * (0.45 + 0.5 * ramp(-0.4, 0.6, circle(LOOP)[:, 1]))
        white = loft("eye", self._ball(places), mix(rgb("#fffdfa"), rgb("#b9adb0"), shadow))
        white.normals = unit(white.normals + FORWARD)
        white.morphs = {"eyeBlinkLeft": np.zeros_like(white.points) - 0.22 * FORWARD}
        return white

    def _iris(self) -> Part:
        radius, top, bottom = IRIS_LOOPS.T[..., None]
        light = top + (bottom - top) * ramp(0.7, -0.9, circle(LOOP)[:, 1])
        places = radius[..., None] * circle(LOOP) * self.iris
        return self._disc("iris", places, light[..., None] + 0.004, height=0.06, follow=1)

    def _disc(
        self, material: str, places: Floats, colors: ArrayLike, height: float, follow: float
    ) -> Part:
        def shape(look: Look) -> Floats:
            # Irises set dead centre in eyes this far apart would seem to look outwards.
            moved = places + np.array([-0.16, 0.14]) + np.multiply(look.gaze, follow)
            return self._ball(moved, height - 0.22 * look.shut)

        disc = loft(material, shape(Look()), colors)
        disc.morphs = morphs_of(shape, Look(), LOOKS)
        return disc
