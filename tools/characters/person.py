"""A friendly person with a side-swept crop. Skin, hair and irises take their colour from materials."""

import numpy as np

from arfx.geometry import Floats
from tools.characters.body import build_body
from tools.characters.character import COMMON_FINISHES, Character, Finish
from tools.characters.ears import ear
from tools.characters.eyes import Eye
from tools.characters.face import build_face
from tools.characters.hair import cap, combed_lock
from tools.characters.mesh import Part, both_sides, mix, ramp, spline, spot, vectors
from tools.characters.mouth import Mouth
from tools.characters.sculpt import Clay, blend, cone, ellipsoid

FINISHES = COMMON_FINISHES | {
    "skin": Finish("#e3a983", 0.62),
    "hair": Finish("#5b3a28", 0.5),
    "iris": Finish("#8a5a2e", 0.5),
    "clothes": Finish("#3f8f9b", 0.9),
}
# Elevations from the forehead round to the nape, every 15 degrees.
HAIRLINE = [42, 42, 39, 31, 16, -6, 2, -8, -30, -42, -47, -49, -50]
# Each lock's half-width, then its course as (azimuth, elevation, height) from the parting.
FRINGE = [
    (2.5, [(30, 44, 0.2), (12, 45, 2.0), (-12, 37, 1.7), (-33, 25, 0.9), (-50, 17, 0.7)]),
    (2.8, [(33, 50, 0.5), (8, 56, 2.9), (-28, 47, 2.6), (-52, 28, 1.7), (-66, 6, 0.8)]),
    (2.9, [(40, 60, 0.6), (4, 70, 3.2), (-48, 58, 2.9), (-68, 36, 2.2), (-82, 14, 2.0)]),
    (2.9, [(62, 70, 0.6), (0, 86, 3.0), (-80, 64, 2.7), (-90, 42, 2.1), (-100, 20, 2.1)]),
    (2.8, [(115, 72, 0.6), (-170, 80, 2.5), (-118, 58, 2.3), (-114, 36, 1.9), (-120, 12, 1.8)]),
    (1.5, [(28, 44, 0.2), (18, 41, 1.4), (6, 33, 1.2), (-8, 27, 0.7), (-20, 25, 0.5)]),
    (2.0, [(28, 46, 0.2), (42, 42, 1.7), (55, 30, 1.5), (64, 15, 1.0), (68, -2, 0.5)]),
    (2.5, [(33, 55, 0.4), (56, 51, 2.2), (72, 38, 2.0), (82, 23, 1.7), (90, 8, 1.9)]),
    (2.6, [(46, 68, 0.4), (84, 60, 2.2), (98, 45, 2.0), (106, 28, 1.7), (114, 10, 1.8)]),
    (1.0, [(130, 70, 1.0), (110, 74, 3.0), (80, 73, 4.2), (62, 68, 4.5)]),
]


def skull(p: Floats) -> Floats:
    shape = ellipsoid(p, (0, 4.0, -3.4), (9.9, 11.0, 10.7))
    shape = blend(shape, ellipsoid(p, (0, -3.0, -0.9), (8.5, 7.7, 7.9)), 3.0)
    return blend(shape, ellipsoid(p, (0, -8.3, 2.6), (3.2, 2.7, 3.1)), 3.0)


def head(p: Floats) -> Floats:
    shape = skull(p)
    shape += 0.55 * spot(p, (3.9, 1.9, 6.5), (2.6, 2.3, 4))  # eye socket
    shape -= 0.45 * spot(p, (5.2, -2.6, 5.2), (2.4, 2.2, 4))  # cheek
    shape -= 0.3 * spot(p, (0, -5.0, 7), (3.0, 2.0, 4))  # over the teeth
    nose = cone(p, (0, 1.6, 6.2), (0, -1.5, 7.7), (0.6, 0.9))
    nose = blend(nose, ellipsoid(p, (0, -1.75, 8.0), (1.25, 1.08, 1.2)), 0.7)
    nose = blend(nose, ellipsoid(p, (1.08, -2.1, 7.35), (0.78, 0.68, 0.8)), 0.5)
    return blend(shape, nose, 0.9)


def complexion(points: Floats) -> Floats:
    """Tints that suit any skin colour, because they only take away green and blue."""
    p = vectors(np.abs(points[:, 0]), points[:, 1], points[:, 2])
    blush = 0.8 * spot(p, (5.4, -2.4, 5.5), (2.2, 1.7, 4)) + 0.6 * spot(p, (0, -1.7, 9), 1.6)
    nostril = spot(p, (0.8, -2.7, 7.9), (0.42, 0.25, 0.5))
    return mix(1, (1, 0.7, 0.72), blush) * mix(1, (0.5, 0.32, 0.3), nostril)


def build() -> Character:
    clay = Clay(head, (0, -1.2, -2))
    eye = Eye(clay, (4.15, 1.75), 2.15, 1.65, 1.3, slant=0.12, iris=1.36, lash=0.16, wing=0.3)
    mouth = Mouth(clay, -5.55, 2.75, (0, 0.1, 0.42), upper_lip=0.5, lower_lip=0.75, fullness=1)
    face = build_face(
        "skin",
        eye,
        mouth,
        spacing=lambda p: 0.8 + 1.6 * np.maximum(ramp(-2, -8, p[:, 2]), ramp(10, 13, p[:, 1])),
        paint=complexion,
        lid_tint=(0.8, 0.66, 0.64),
        lip_tint=(0.86, 0.48, 0.54),
    )
    brow = eye.brow(
        "hair", [(1.9, 4.95, 0.46), (3.5, 5.4, 0.46), (5.2, 5.4, 0.36), (6.6, 4.7, 0.17)], 0.6
    )
    return Character([*face, *both_sides(brow, _ear()), *_hair()], build_body("skin", 1), FINISHES)


def _ear() -> Part:
    outline = [(1.7, 0.5), (1.0, 2.2), (-0.6, 2.0), (-1.7, 0), (-1.1, -2.1), (0.3, -1.9)]
    profile = [(0, -0.3), (0.3, -0.2), (0.48, 0.2), (0.6, 0.15), (0.72, 0.5), (0.88, 0.55)]
    profile += [(1, 0.2), (0.96, -0.3), (0.6, -1.3)]
    tint = mix(1, (0.9, 0.6, 0.58), [1, 0.9, 0.45, 0.7, 0.3, 0.2, 0.2, 0.1, 0])
    return ear("skin", outline, profile, tint, place=(10.3, -0.3, -2.2), turn=(0, 38, -8), count=18)


def _hair() -> list[Part]:
    scalp = Clay(skull, (0, 3, -3))
    hairline = spline([*HAIRLINE, *HAIRLINE[-2:0:-1]], 36, closed=True)
    locks = list(FRINGE)
    for a in (135, 162, 190, 217):
        locks.append((3.0, [(150, 72, 0.8), (a, 50, 2.0), (a, 22, 1.9), (a + 5, -8, 1.8)]))
    for a in (120, 146, 170, -166, -142, -118):
        tip = -46 + 0.35 * (180 - abs(a))
        locks.append((2.6, [(a, 30, 0.6), (a, 6, 1.3), (a, tip / 2 - 4, 1.2), (a, tip - 4, 0.7)]))
    locks.append((1.8, [(-75, 40, 0.6), (-74, 22, 1.1), (-76, 5, 0.9), (-75, -14, 0.3)]))
    locks.append((1.6, [(72, 36, 0.6), (75, 20, 1.0), (77, 4, 0.9), (75, -14, 0.3)]))
    return [cap(scalp, hairline, 1.0)] + [
        combed_lock(scalp, course, width, 14 if len(course) > 4 else 9, 1 - 0.08 * (index % 3))
        for index, (width, course) in enumerate(locks)
    ]
