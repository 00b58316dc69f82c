"""A red fox, whose ears follow the wearer's brows."""

import numpy as np
from numpy.typing import ArrayLike

from arfx.geometry import Floats
from tools.characters.body import build_body
from tools.characters.character import COMMON_FINISHES, Character, Finish
from tools.characters.ears import ear
from tools.characters.expressions import lower_face
from tools.characters.eyes import Eye
from tools.characters.face import build_face
from tools.characters.hair import lock
from tools.characters.mesh import (
    FORWARD,
    Part,
    both_sides,
    circle,
    loft,
    mix,
    ramp,
    rgb,
    spline,
    spot,
    tube,
    turned,
    unit,
    vectors,
)
from tools.characters.mouth import Mouth
from tools.characters.sculpt import Clay, blend, ellipsoid

FINISHES = {
    "fur": Finish(roughness=0.85),
    "nose": Finish("#33232a", 0.42),
    "iris": Finish("#7fb069", 0.8),
    "clothes": Finish("#3d6b8f", 0.9),
} | COMMON_FINISHES
ORANGE, RUSSET, CREAM, DARK = map(rgb, ("#ee7f2d", "#d5601f", "#fff6ea", "#43271f"))
BIB_EDGE = 0.22
NOSE = np.array([0, -1.9, 11.0])
EAR_ROOT = (6.6, 11.0, -3.0)
EAR_TURNS = {
    "browOuterUpLeft": (4, 0, 7),
    "browDownLeft": (-6, 8, -11),
    "mouthFrownLeft": (0, 0, -9),
}
# Each tuft's half-width and its course from the root.
CHEEK_TUFTS = [
    (3.0, [(7.5, -2.0, -1.4), (11.4, -2.3, -1.6), (14.4, -2.3, -2.8), (16.8, -1.4, -4.6)]),
    (3.0, [(7.0, -3.0, -0.6), (10.6, -4.2, -1.0), (13.4, -5.2, -2.2), (16.0, -5.2, -4.0)]),
    (2.6, [(5.0, -5.0, -0.8), (8.2, -6.4, -1.0), (10.8, -7.8, -1.8), (13.2, -8.5, -3.2)]),
]
FORELOCK = [
    (2.2, [(0.8, 11.0, 1.6), (0.6, 14.4, 0.8), (-0.5, 16.6, 0.3), (-2.4, 17.8, 0.2)]),
    (1.7, [(1.6, 11.6, 0.4), (2.1, 14.3, -0.4), (2.0, 16.0, -0.8), (1.1, 17.4, -1.0)]),
    (1.7, [(-0.2, 11.6, 1.0), (-1.2, 14.0, 0.4), (-2.5, 15.3, 0.2), (-4.1, 15.7, 0.1)]),
]


def head(p: Floats) -> Floats:
    shape = ellipsoid(p, (0, 4.0, -4.0), (11.5, 11.5, 11.4))
    shape = blend(shape, ellipsoid(p, (0, -3.0, -1.8), (10.2, 7.5, 8.2)), 3.0)
    shape = blend(shape, ellipsoid(p, (0, -2.6, -1.6), (12.7, 5.6, 7.0)), 3.0)
    shape += 0.55 * spot(p, (4.4, 2.4, 6.5), (2.9, 2.8, 4))  # eye socket
    muzzle = ellipsoid(p, (0, -4.5, 4.0), (4.9, 4.5, 6.4))
    muzzle = blend(muzzle, ellipsoid(p, (0, -2.9, 7.0), (3.0, 2.1, 4.2)), 2.5)
    muzzle = blend(muzzle, ellipsoid(p, (0, -7.0, 2.4), (4.2, 3.2, 4.6)), 2.5)  # chin
    return blend(shape, muzzle, 3.5)


def bib(points: Floats) -> Floats:
    """How far below the edge of the pale fur each point lies."""
    x, y, z = points.T
    edge = spline([-2.2, -2.0, -1.2, -0.9, -0.5, 0.2, 0.6, 0.4], 60)
    below: Floats = np.interp(np.abs(x), np.linspace(0, 15, 60), edge) - y - 12 * ramp(-2, -14, z)
    return below


def coat(points: Floats) -> Floats:
    x, y, z = points.T
    blaze = 0.6 * spot(vectors(x, y), (0, 0), (1.8, 5))
    fur = mix(ORANGE, RUSSET, np.maximum(ramp(6, 17, y), blaze))
    mask = spot(vectors(np.abs(x), y, z), (5.0, 3.4, 6), (2.8, 3.2, 5))
    return mix(mix(fur, rgb("#ffb866"), 0.7 * mask), CREAM, ramp(-BIB_EDGE, BIB_EDGE, bib(points)))


def build() -> Character:
    clay = Clay(head, (0, -2.8, -1.5))
    eye = Eye(clay, (4.9, 2.7), 2.45, 2.08, 1.68, slant=0.3, iris=1.9, lash=0.21)
    mouth = Mouth(
        clay, -4.9, 3.9, (0.1, -0.25, -0.05, 0.8), 0.1, 0.1, fullness=0.3, teeth=0.0, fangs=0.4
    )
    skin, *features = build_face(
        "fur",
        eye,
        mouth,
        coarseness=lambda p: 1.05 + 0.4 * ramp(-4, -9, p[:, 2]),
        lid_tint=(0.6, 0.45, 0.4),
        lip_tint=(0.42, 0.3, 0.28),
    )
    for level in (-BIB_EDGE, BIB_EDGE):
        skin = skin.cut(bib(skin.points) - level)
    skin.colors *= coat(skin.points)
    brow = eye.brow("fur", [(2.8, 6.7, 0.5), (4.5, 7.1, 0.52), (6.5, 6.5, 0.22)], rgb("#6a2c12"))
    nose, philtrum = _nose(), _philtrum(mouth)
    anchor = np.full_like(nose.points, NOSE - (0, 0.8, 0))  # one for all, so it keeps its shape
    nose.morphs = lower_face(mouth, eye, nose.points, anchor)
    philtrum.morphs = lower_face(mouth, eye, philtrum.points, philtrum.points)
    pairs = both_sides(brow, *_ear(), *(_tuft(clay, *tuft) for tuft in CHEEK_TUFTS))
    parts = [skin, *features, nose, philtrum, *pairs, *(_tuft(clay, *tuft) for tuft in FORELOCK)]
    neck, *clothes = build_body("fur")
    neck.colors = mix(ORANGE, CREAM, ramp(-4.2, -2.6, neck.points[:, 2]))
    return Character(parts, [neck, *clothes], FINISHES)


def _nose() -> Part:
    latitude = np.linspace(0, np.pi, 9)[:, None]
    x, y = np.moveaxis(np.sin(latitude)[..., None] * circle(20), -1, 0)
    points = vectors(1.7 * x * (1 + 0.35 * y), 1.2 * y - 0.2 * y * y, 1.15 * np.cos(latitude))
    return loft("nose", points + NOSE)


def _philtrum(mouth: Mouth) -> Part:
    path = mouth.clay.front(vectors(0, np.linspace(-2.2, mouth.level + 0.16, 6)))
    radius = np.full(len(path), 0.09)
    return loft("matte", tube(path + 0.03 * FORWARD, FORWARD, radius, radius, 4), rgb("#7c5a50"))


def _ear() -> list[Part]:
    outline = [(4.7, -1.5), (3.9, 3.4), (1.1, 8.0), (0, 8.7), (-1.1, 7.9), (-3.8, 3.2)]
    outline += [(-4.6, -2), (0, -5)]
    profile = [(0, -1.2), (0.35, -0.8), (0.56, 0), (0.68, 0.8), (0.75, 1.15), (0.82, 1.25)]
    profile += [(0.94, 0.95), (1, 0.1), (0.92, -1.2), (0.6, -3.0), (0, -4.0)]
    pink = rgb("#e08d80")
    colors = [0.7 * pink, pink, rgb("#f5c0aa"), CREAM, CREAM, *[ORANGE] * 3, *[RUSSET] * 3]
    place = np.array([7.9, 12.3, -2.2])
    shell = ear("fur", outline, profile, colors, place=place, turn=(0, 16, -27), count=32)
    outer = np.arange(len(shell.points)) // 32 >= 5
    shell.colors = mix(shell.colors, DARK, ramp(15.2, 18.2, shell.points[:, 1]) * outer)
    parts = [shell]
    for x, y in ((0.4, 3.4), (1.9, 2.3), (2.7, 0.6)):
        course = [(-1.6, -2.0, 0.4), (x / 2 - 1.0, y / 2 - 0.5, 0.9), (x, y, 0.5)]
        parts.append(lock("fur", place + spline(course, 6), FORWARD, (1.0, 0.45), taper=2.4))
        parts[-1].colors *= CREAM
        parts[-1].baked = False
    for part in parts:
        loose = ramp(8, 15, part.points[:, 1])[:, None]
        for name, turn in EAR_TURNS.items():
            part.morphs[name] = (turned(part.points, EAR_ROOT, turn) - part.points) * loose
    return parts


def _tuft(clay: Clay, width: float, course: ArrayLike) -> Part:
    """Shaded like the head where it leaves it, so that it seems to grow from the coat."""
    path = spline(course, 9)
    tuft = lock("fur", path, FORWARD, (width, 0.8 * width), taper=1.8)
    tuft.colors *= coat(path[3:4])
    lean = 0.45 if path[0, 1] < 0 else 0  # pale fur that faces away from the light looks grey
    free = ramp(0, 2.5, clay.distance(tuft.points))
    tuft.normals = unit(
        mix(clay.normals(tuft.points), tuft.normals, 0.15 + 0.7 * free) + lean * FORWARD
    )
    tuft.baked = False
    return tuft
