"""Face paints, drawn on the left half of the canonical face as seen from the front."""

import cv2
import numpy as np

from arfx import canonical
from arfx.geometry import Floats
from tools.art.sheet import Points, Sheet, ink, star_outline, symmetric, to_png
from tools.characters.mesh import mix, ramp

SIDE = 1024
BLACK, WHITE = "#17131a", "#fbf8f4"
EYE = 32, 27


def tiger(sheet: Sheet) -> None:
    face = _whole_face(sheet)
    sheet.paint(0.9 * face, mix(ink("#ffb62e"), ink("#f26a12"), ramp(5, 55, sheet.x)))
    brow = sheet.blob([(13, 26), (15, 44), (32, 58), (58, 62), (53, 40), (46, 21), (29, 15)])
    muzzle = sheet.blob(symmetric([(0, -16), (17, -15), (33, -28), (35, -44), (22, -68), (0, -80)]))
    sheet.paint(0.95 * sheet.soft(np.maximum(brow, muzzle), 2), WHITE)
    stripes: list[tuple[Points, float]] = [
        ([(-1, 67), (9, 69), (18, 74), (30, 73)], 5),
        ([(-1, 56), (7, 58), (14, 64), (24, 65)], 4.5),
        ([(-1, 44), (5, 48), (11, 55)], 3.5),
        ([(19, 42), (31, 54), (46, 58), (60, 66)], 3.5),
        ([(80, 30), (65, 22), (55, 10), (40, 6)], 7),
        ([(84, 6), (67, 0), (54, -9), (35, -8)], 8),
        ([(80, -20), (64, -20), (54, -27), (42, -25)], 7),
        ([(68, -46), (55, -41), (47, -46), (39, -44)], 5.5),
        ([(48, -68), (39, -61), (30, -63)], 4),
    ]
    for points, width in stripes:
        sheet.paint(sheet.stroke(points, [0.7 * width, width, 0.7 * width, 0]), BLACK)
    sheet.paint(
        sheet.stroke([(15, 20), (21, 28), (32, 32), (44, 30), (56, 38)], [0, 3.5, 4, 0]), BLACK
    )
    _cat_nose(sheet)
    for x, y in (11, -25), (17, -24), (23, -27), (14, -30), (20, -31):
        sheet.paint(sheet.disc(x, y, 0.9), BLACK)


def butterfly(sheet: Sheet) -> None:
    upper = sheet.blob(
        [(6, 29), (16, 52), (40, 68), (64, 70), (66, 50), (62, 29), (42, 17), (18, 19)]
    )
    lower = sheet.blob([(9, 19), (34, 20), (60, 17), (64, -2), (54, -24), (38, -20), (22, -1)])
    out_by = np.hypot(sheet.x - 6, sheet.y - 24)
    for wing, inner, outer in (lower, "#5ee0e6", "#6a48d8"), (upper, "#ffd45e", "#ee3d96"):
        sheet.paint(0.88 * wing, mix(ink(inner), ink(outer), ramp(18, 55, out_by)))
        border = 0.7 + 5.5 * ramp(35, 68, out_by)
        sheet.paint(wing * ramp(0.2, -0.2, sheet.depth(wing) - border), "#24143c")
    veins: list[Points] = [
        [(20, 38), (30, 53), (43, 66)], [(34, 38), (47, 52), (61, 65)],
        [(45, 31), (55, 38), (64, 48)], [(26, 14), (44, 8), (62, 2)],
        [(22, 11), (39, -2), (54, -19)], [(20, 7), (30, -5), (39, -18)],
    ]  # fmt: skip
    for vein in veins:
        sheet.paint(sheet.stroke(vein, [0, 0.7, 1.8]), "#24143c")
    spots = [(46, 67), (53, 68), (60, 67.5), (63.5, 61), (63.5, 54), (62.5, 46)]
    spots += [(61.5, -3), (59, -11), (54.5, -19), (47, -22)]
    for x, y in spots:
        sheet.paint(sheet.disc(x, y, 1.3), WHITE)
    sheet.paint(sheet.stroke([(0, 41), (0, 4)], [4, 6.5, 4, 0.5]), "#24143c")
    sheet.paint(sheet.stroke([(0, 44), (4, 58), (11, 68), (16, 67)], [1.2, 0.8, 1]), "#24143c")
    sheet.paint(sheet.disc(0, 43, 3.6) + sheet.disc(16, 66, 1.9), "#24143c")


def skull(sheet: Sheet) -> None:
    sheet.paint(0.9 * _whole_face(sheet), WHITE)
    _flower(sheet, EYE[0] + 1, EYE[1] + 3, 21, 4.3, 15, "#e5306f")
    sheet.paint(sheet.disc(EYE[0] + 1, EYE[1] + 3, 20.5), "#19b8bd")
    sheet.paint(0.97 * sheet.disc(EYE[0] + 1, EYE[1] + 3, 18.7), BLACK)
    _flower(sheet, 0, 64, 6.5, 3.6, 8, "#ff9d1c")
    _flower(sheet, 0, -72, 5, 3, 6, "#e5306f")
    for y in (64, -72):
        sheet.paint(sheet.disc(0, y, 3.6), "#19b8bd")
    nose = symmetric([(0, 13), (4, 7), (12, -5), (12, -13), (5, -14), (0, -11)])
    sheet.paint(sheet.blob(nose), BLACK)
    mouth = [(-3, -42.5), (24, -43), (40, -37), (53, -24)]
    sheet.paint(sheet.stroke(mouth, [2.5, 2.2, 1.8, 0.3]), BLACK)
    for x, y, half in (
        (4, -43, 11),
        (12, -43, 10),
        (20, -43, 8),
        (29, -42, 6),
        (37, -39, 5),
        (44, -34, 4),
    ):
        lean = x / 90 * half
        sheet.paint(
            sheet.stroke([(x - lean, y + half), (x + lean, y - half)], [0.2, 1.4, 0.2]), BLACK
        )
    curl = [(13, 62), (22, 61), (32, 66), (30, 72), (25, 70), (27, 67)]
    sheet.paint(sheet.stroke(curl, [0, 1.8, 1.4, 0.5]), BLACK)
    for x, y, radius in (32, -9, 2.2), (40, -8, 1.8), (47, -5, 1.4), (53, -1, 1):
        sheet.paint(sheet.disc(x, y, radius), "#19b8bd")


def stars(sheet: Sheet) -> None:
    sweep = sheet.stroke([(24, 6), (44, 6), (59, 22), (58, 50)], [4, 18, 14, 4])
    sheet.paint(
        0.4 * sheet.soft(sweep, 4), mix(ink("#ff6fb1"), ink("#9a6bff"), ramp(0, 40, sheet.y))
    )
    random = np.random.default_rng(3)
    for row, column in random.permutation(np.argwhere(sweep > 0.5))[:60]:
        dot = sheet.disc(sheet.x[row, column], sheet.y[row, column], random.uniform(0.3, 0.75))
        sheet.paint(dot, WHITE)
    for x, y, radius in (
        (46, 5, 7.5),
        (58, 21, 5),
        (32, 5, 4),
        (59, 37, 3.6),
        (55, -4, 3),
        (23, 8, 2.3),
    ):
        shape = sheet.polygon(star_outline(x, y, radius, x + y))
        sheet.paint(0.5 * sheet.soft(shape, 0.5), "#8a4a10")
        sheet.paint(shape, mix(ink("#ffbe2e"), ink("#fff3b0"), ramp(-radius, radius, sheet.y - y)))


def stripes(sheet: Sheet) -> None:
    """White, to be tinted in a team's colour."""
    streaks = np.random.default_rng(0).random((160, 12), np.float32)
    bristles = cv2.resize(streaks, sheet.x.shape[::-1], interpolation=cv2.INTER_CUBIC)
    for y in (7, -5):
        band = sheet.stroke([(22 - y / 4, y), (42, y - 2), (66, y + 1)], [7, 8.5, 8, 6])
        sheet.paint(ramp(0.25, 0.5, sheet.soft(band, 1.2) - 0.25 * bristles) * 0.95, "white")


def _whole_face(sheet: Sheet) -> Floats:
    half = [(0, 80), (34, 77), (62, 61), (79, 25), (80, -15), (60, -58), (30, -84), (0, -92)]
    return sheet.soft(sheet.blob(symmetric(half)), 2.5)


def _cat_nose(sheet: Sheet) -> None:
    sheet.paint(sheet.blob(symmetric([(0, -3), (9, -2), (17, -6), (11, -15), (0, -21)])), BLACK)
    sheet.paint(sheet.stroke([(0, -19), (0, -36)], [1.8, 1.8]), BLACK)
    lip = [(-3, -37.5), (9, -37.5), (24, -42), (33, -38)]
    sheet.paint(sheet.stroke(lip, [6, 6, 3, 0]), BLACK)


def _flower(
    sheet: Sheet, x: float, y: float, radius: float, petal: float, count: int, color: str
) -> None:
    for grown, shade in (0.6, BLACK), (0, color):
        for angle in np.arange(count) * 2 * np.pi / count:
            place = x + radius * np.sin(angle), y + radius * np.cos(angle)
            sheet.paint(sheet.disc(*place, petal + grown), shade)


def _layout(sheet: Sheet) -> Floats:
    """For each texel of the UV layout, its pixel on the sheet."""
    x, y, z = canonical.VERTICES.T * 1000
    # The sides of the face are spread out, or paint there would be stretched.
    front = sheet.pixels(np.column_stack([x + np.sign(x) * 0.4 * np.maximum(20 - z, 0), y]))
    texels = canonical.UV * SIDE - 0.5
    owner = np.full((SIDE, SIDE), len(canonical.TRIANGLES), np.int32)
    for index, corners in enumerate(texels[canonical.TRIANGLES]):
        cv2.fillConvexPoly(owner, np.rint(corners).astype(np.int32), index)
    affines = np.linalg.solve(
        np.insert(texels, 2, 1, axis=1)[canonical.TRIANGLES], front[canonical.TRIANGLES]
    )
    affines = np.concatenate([affines, np.zeros((1, 3, 2))])
    rows, columns = np.indices(owner.shape)
    places = np.einsum("yxi,yxij->yxj", np.dstack([columns, rows, rows * 0 + 1]), affines[owner])
    return np.asarray(places, np.float32)


def files() -> dict[str, bytes]:
    made = {}
    for design in tiger, butterfly, skull, stars, stripes:
        design(sheet := Sheet(-100, -100, 100, 90, density=5))
        sheet.mirror()
        across, down = cv2.split(_layout(sheet))
        made[f"{design.__name__}.png"] = to_png(
            cv2.remap(sheet.rgba, across, down, cv2.INTER_LINEAR)
        )
    return made
