"""A person with a side-swept crop. Materials set the colours of skin, hair and irises."""

import numpy as np

from arfx.geometry import Floats
from tools.characters.body import build_body
from tools.characters.character import COMMON_FINISHES, Character, Finish
from tools.characters.ears import ear
from tools.characters.eyes import Eye
from tools.characters.face import build_face
from tools.characters.hair import cap, comb
from tools.characters.mesh import Part, both_sides, mix, ramp, spline, spot, vectors
from tools.characters.mouth import Mouth
from tools.characters.sculpt import Clay, blend, cone, ellipsoid

FINISHES = {
    "hair": Finish("#6b452d", 0.7),
    "skin": Finish("#f3ba98", 0.7),  # from 0.7 up the renderer uses a cheaper shader
    "iris": Finish("#9a6430"),
    "clothes": Finish("#3f8f9b", 0.9),
} | COMMON_FINISHES
# Elevations from the forehead round to the nape, every 15 degrees.
HAIRLINE = [42, 42, 39, 31, 16, -4, -6, -18, -30, -42, -47, -49, -50]
# Guides from the parting, as (azimuth, elevation, height over the scalp), front to back.
LONG_SIDE = [
    [(30, 42, 0.1), (17, 43, 1.4), (1, 36, 1.4), (-12, 28, 1.0), (-28, 22, 0.9)],
    [(31, 47, 0.3), (10, 51, 2.5), (-18, 41, 2.2), (-38, 27, 1.4), (-54, 17, 0.8)],
    [(35, 55, 0.6), (5, 63, 3.2), (-38, 52, 2.8), (-59, 28, 2.0), (-67, -6, 0.8)],
    [(48, 65, 0.9), (0, 79, 3.2), (-67, 58, 2.8), (-77, 29, 2.4), (-83, -1, 1.7)],
    [(85, 71, 0.9), (-170, 87, 2.8), (-100, 60, 2.4), (-99, 30, 2.3), (-106, -3, 1.8)],
    [(135, 69, 0.9), (-175, 71, 2.3), (-135, 51, 2.1), (-124, 23, 2.2), (-126, -9, 1.9)],
]
SHORT_SIDE = [
    [(27, 43, 0.1), (38, 42, 1.3), (51, 31, 1.4), (61, 16, 1.1), (66, -4, 0.6)],
    [(30, 52, 0.5), (48, 51, 2.2), (65, 39, 2.0), (75, 20, 2.1), (82, -1, 1.6)],
    [(42, 65, 0.9), (70, 61, 2.3), (88, 45, 2.1), (97, 23, 2.2), (104, -2, 1.8)],
    [(85, 74, 0.9), (110, 62, 2.2), (120, 44, 2.0), (124, 20, 2.2), (128, -9, 1.9)],
    [(120, 73, 0.9), (150, 61, 2.1), (162, 42, 2.0), (166, 18, 1.9), (167, -8, 1.8)],
    [(130, 70, 0.9), (178, 63, 2.1), (207, 44, 2.0), (216, 20, 1.9), (217, -6, 1.8)],
]
NAPE = [
    [(azimuth, 24, 0.5), (azimuth, 2, 1.5), (azimuth, tip / 2 - 6, 1.5), (azimuth, tip, 1.5)]
    for azimuth, tip in ((108, -40), (145, -52), (180, -55), (215, -52), (252, -40))
]
SIDEBURN = [
    [(74, 30, 0.7), (75, 16, 0.8), (76, 1, 0.6), (75, -16, 0.1)],
    [(88, 34, 1.0), (90, 22, 1.2), (95, 9, 1.1), (106, -4, 0.7)],
]
# Forehead, bridge of the nose, cheekbone, lower lip and chin.
HIGHLIGHTS = [
    ((0, 6.5, 7), (4.5, 2.6, 4)),
    ((0, -0.6, 8.5), (0.9, 2.2, 3)),
    ((4.6, -1.3, 6), (2.2, 1.2, 4)),
    ((0, -5.8, 7.5), (1.4, 0.4, 3)),
    ((0, -8.0, 6.5), (1.8, 1.1, 3)),
]


def skull(p: Floats) -> Floats:
    shape = ellipsoid(p, (0, 4.0, -3.4), (9.9, 11.0, 10.7))
    shape = blend(shape, ellipsoid(p, (0, -2.7, -0.9), (8.8, 7.6, 7.9)), 3.0)
    return blend(shape, ellipsoid(p, (0, -7.8, 2.9), (3.4, 2.6, 3.3)), 3.0)


def head(p: Floats) -> Floats:
    shape = skull(p)
    shape += 0.55 * spot(p, (3.9, 1.9, 6.5), (2.6, 2.3, 4))  # eye socket
    shape -= 0.45 * spot(p, (5.2, -2.6, 5.2), (2.4, 2.2, 4))  # cheek
    shape -= 0.5 * spot(p, (0, -4.9, 7), (3.2, 2.2, 4))  # over the teeth
    nose = cone(p, (0, 1.2, 5.9), (0, -1.5, 7.5), (0.7, 0.95))
    nose = blend(nose, ellipsoid(p, (0, -1.65, 7.95), (1.15, 1.0, 1.15)), 0.7)
    nose = blend(nose, ellipsoid(p, (0.95, -1.95, 7.3), (0.72, 0.62, 0.8)), 0.65)
    return blend(shape, nose, 1.0)


def complexion(points: Floats) -> Floats:
    """Tints that multiply any skin colour. The highlights give dark skin its form."""
    p = vectors(np.abs(points[:, 0]), points[:, 1], points[:, 2])
    blush = 0.8 * spot(p, (5.4, -2.4, 5.5), (2.2, 1.7, 4)) + 0.6 * spot(p, (0, -1.7, 9), 1.6)
    nostril = spot(p, (0.78, -2.55, 7.85), (0.36, 0.25, 0.45))
    shine = sum(spot(p, centre, radii) for centre, radii in HIGHLIGHTS)
    return (
        mix((0.88, 0.84, 0.82), 1, np.minimum(shine, 1))
        * mix(1, (1, 0.72, 0.74), blush)
        * mix(1, (0.5, 0.32, 0.3), nostril)
    )


def build() -> Character:
    clay = Clay(head, (0, -1.2, -2))
    eye = Eye(clay, (4.15, 1.6), 2.2, 1.7, 1.36, slant=0.14, iris=1.47, lash=0.17)
    mouth = Mouth(
        clay, -5.3, 2.8, (0, 0.1, 0.45), upper_lip=0.56, lower_lip=0.7, fullness=1.1, teeth=0.36
    )
    face = build_face(
        "skin",
        eye,
        mouth,
        coarseness=lambda p: 1 + 1.4 * np.maximum(ramp(-4, -9, p[:, 2]), ramp(10, 13, p[:, 1])),
        lid_tint=(0.8, 0.66, 0.64),
        lip_tint=(0.85, 0.55, 0.62),
    )
    face[0].colors *= complexion(face[0].points)
    brow = eye.brow(
        "hair",
        [(1.9, 4.95, 0.42), (3.5, 5.35, 0.44), (5.2, 5.25, 0.35), (6.6, 4.5, 0.17)],
        (0.42, 0.36, 0.34),
    )
    return Character([*face, *both_sides(brow, _ear()), *_hair()], build_body("skin"), FINISHES)


def _ear() -> Part:
    outline = [(1.7, 0.5), (1.0, 2.2), (-0.6, 2.0), (-1.7, 0), (-1.1, -2.1), (0.3, -1.9)]
    profile = [(0, -0.3), (0.3, -0.2), (0.48, 0.2), (0.6, 0.15), (0.72, 0.5), (0.88, 0.55)]
    profile += [(1, 0.2), (0.96, -0.3), (0.6, -1.3)]
    tint = mix(1, (0.9, 0.6, 0.58), [1, 0.9, 0.45, 0.7, 0.3, 0.2, 0.2, 0.1, 0])
    return ear("skin", outline, profile, tint, place=(10.3, -0.3, -2.2), turn=(0, 38, -8), count=24)


def _hair() -> list[Part]:
    scalp = Clay(skull, (0, 3, -3))
    hairline = spline([*HAIRLINE, *HAIRLINE[-2:0:-1]], 36, closed=True)
    return [
        cap(scalp, hairline),
        *comb(scalp, LONG_SIDE, 13, 1.75, 15),
        *comb(scalp, SHORT_SIDE, 15, 1.8, 11),
        *comb(scalp, NAPE, 12, 1.9, 8),
        *both_sides(*comb(scalp, SIDEBURN, 2, 1.4, 7)),
    ]
