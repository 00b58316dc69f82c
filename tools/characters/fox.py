"""A red fox, whose ears follow the wearer's brows."""

import numpy as np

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
    turned,
    vectors,
)
from tools.characters.mouth import Mouth
from tools.characters.sculpt import Clay, blend, cone, ellipsoid

FINISHES = COMMON_FINISHES | {
    "fur": Finish(roughness=0.85),
    "nose": Finish("#33232a", 0.35),
    "iris": Finish("#c98a2b", 0.5),
    "clothes": Finish("#3d6b8f", 0.9),
}
ORANGE, RUSSET, CREAM, DARK = map(rgb, ("#ee7f2d", "#d5601f", "#fff3e2", "#43271f"))
EAR_ROOT = (6.6, 11.0, -3.0)
EAR_TURNS = {
    "browOuterUpLeft": (4, 0, 7),
    "browDownLeft": (-8, 10, -14),
    "mouthFrownLeft": (0, 0, -12),
}


def head(p: Floats) -> Floats:
    shape = ellipsoid(p, (0, 4.2, -3.6), (10.6, 11.6, 10.9))
    shape = blend(shape, ellipsoid(p, (0, -3.2, -1.8), (10.8, 7.4, 8.4)), 3.0)
    shape += 0.6 * spot(p, (4.2, 2.6, 6.5), (2.7, 2.6, 4))  # eye socket
    muzzle = cone(p * (0.85, 1, 1), (0, -3.4, 4), (0, -2.7, 10.3), (4.0, 1.9))
    muzzle = blend(muzzle, ellipsoid(p, (0, -5.8, 4.6), (3.9, 4.0, 5.6)), 1.5)
    shape = blend(shape, muzzle, 3.2)
    for root, tip, radius in (
        ((8, -1.6, -1.5), (14.6, -1.4, -2.6), 3.4),
        ((7.5, -3.6, -1.0), (13.6, -5.4, -1.8), 3.0),
        ((6, -5.4, -1.0), (10.8, -8.6, -1.2), 2.6),
    ):
        shape = blend(shape, cone(p, root, tip, (radius, 0.3)), 1.0)
    return shape


def bib(points: Floats) -> Floats:
    """How far below the edge of the pale fur each point lies."""
    x, y, z = points.T
    edge = spline([-2.6, -2.0, -0.8, -0.2, 0.2, -0.2, -1.2], 60)
    below: Floats = np.interp(np.abs(x), np.linspace(0, 14, 60), edge) - y - 12 * ramp(-2, -14, z)
    return below


def coat(points: Floats) -> Floats:
    x, y, z = points.T
    fur = mix(
        ORANGE, RUSSET, np.maximum(ramp(6, 17, y), 0.6 * spot(vectors(x, y), (0, 0), (1.8, 5)))
    )
    mask = spot(vectors(np.abs(x), y, z), (4.8, 3.6, 6), (2.6, 3.0, 5))
    return mix(mix(fur, rgb("#ffb866"), 0.7 * mask), CREAM, ramp(-0.45, 0.45, bib(points)))


def spacing(points: Floats) -> Floats:
    coarse = 0.95 + 0.6 * ramp(-4, -9, points[:, 2])
    return coarse * (0.5 + 0.5 * ramp(0.4, 1.6, np.abs(bib(points))))


def build() -> Character:
    clay = Clay(head, (0, -2.8, -1.5))
    eye = Eye(clay, (4.6, 2.9), 2.2, 1.95, 1.5, slant=0.3, iris=1.56, lash=0.2, wing=0.6)
    mouth = Mouth(
        clay,
        -5.0,
        4.3,
        (0, -0.2, -0.1, 0.65),
        upper_lip=0.1,
        lower_lip=0.1,
        fullness=0.3,
        fangs=0.4,
    )
    face = build_face(
        "fur",
        eye,
        mouth,
        spacing=spacing,
        paint=coat,
        lid_tint=(0.6, 0.45, 0.4),
        lip_tint=(0.6, 0.5, 0.48),
    )
    brow = eye.brow("fur", [(2.6, 6.6, 0.5), (4.2, 7.1, 0.5), (6.1, 6.7, 0.2)], rgb("#7a3516"))
    nose = _nose()
    nose.morphs = lower_face(mouth, eye, nose.points, nose.points)
    parts = [*face, nose, *both_sides(brow, *_ear()), *_forelock()]
    return Character(parts, build_body("fur", CREAM), FINISHES)


def _nose() -> Part:
    latitude = np.linspace(0, np.pi, 9)[:, None]
    x, y = np.moveaxis(np.sin(latitude)[..., None] * circle(18), -1, 0)
    points = vectors(1.55 * x * (1 + 0.35 * y), 1.1 * y - 0.18 * y * y, 1.1 * np.cos(latitude))
    return loft("nose", points + np.array([0, -2.0, 11.8]))


def _ear() -> list[Part]:
    outline = [
        (4.2, -1),
        (3.3, 3.6),
        (0.9, 8.0),
        (0, 8.7),
        (-0.9, 7.9),
        (-3.4, 3.4),
        (-4, -1.5),
        (0, -4.5),
    ]
    profile = [
        (0, -1.2),
        (0.35, -0.9),
        (0.6, -0.1),
        (0.72, 0.8),
        (0.8, 1.15),
        (0.92, 1.05),
        (1, 0.3),
    ]
    profile += [(0.92, -0.9), (0.6, -2.4), (0, -3.2)]
    pink = rgb("#c9766a")
    colors = [0.6 * pink, pink, rgb("#f0b9a0"), CREAM, CREAM, *[ORANGE] * 2, *[RUSSET] * 3]
    place = np.array([7.6, 13.6, -2.4])
    shell = ear("fur", outline, profile, colors, place=place, turn=(0, 16, -24), count=32)
    outer = np.arange(len(shell.points)) // 32 >= 4
    shell.colors = mix(shell.colors, DARK, ramp(17.2, 19.6, shell.points[:, 1]) * outer)
    parts = [shell]
    for x, y in ((-0.2, 3.2), (1.4, 2.2), (2.3, 0.5)):
        path = place + spline(
            [(-1.6, -2.4, 0.6), (x / 2 - 0.8, y / 2 - 0.8, 1.0), (x + 0.6, y, 0.6)], 6
        )
        parts.append(lock("fur", path, FORWARD, 0.9, 0.5, CREAM))
    for part in parts:
        loose = ramp(10, 16, part.points[:, 1])[:, None]
        for name, turn in EAR_TURNS.items():
            part.morphs[name] = (turned(part.points, EAR_ROOT, turn) - part.points) * loose
    return parts


def _forelock() -> list[Part]:
    courses = (
        [(0.4, 12.6, 1.8), (0.3, 15.6, 1.2), (-0.6, 17.6, 0.6), (-2.2, 18.6, 0.4)],
        [(1.2, 13.0, 0.8), (1.7, 15.4, 0.2), (1.9, 16.9, -0.4), (1.3, 18.2, -0.8)],
        [(-0.4, 12.8, 1.2), (-1.2, 15.0, 0.8), (-2.3, 16.2, 0.6), (-3.6, 16.5, 0.4)],
    )
    paths = [spline(course, 9) for course in courses]
    return [lock("fur", path, FORWARD, 1.3, 1.0, coat(path)[:, None]) for path in paths]
