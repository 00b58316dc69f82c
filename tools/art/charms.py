"""Small pictures for particles."""

import numpy as np

from arfx.geometry import Floats
from tools.art.sheet import Sheet, ink, star_outline
from tools.characters.mesh import mix, ramp, spline


def heart(sheet: Sheet) -> None:
    half = spline([(0, 5), (3, 8.3), (7.2, 7.8), (9.3, 3.4), (6.6, -2.8), (0, -8.8)], 60)
    _sweet(sheet, sheet.polygon(np.vstack([half, half[::-1] * (-1, 1)])), "#ff7c9e", "#ee1c50")
    glint = sheet.stroke([(-7, 3), (-6.3, 5.7), (-3.8, 6.6)], [0.3, 1.5, 0.3])
    sheet.glaze(0.85 * sheet.soft(glint, 0.3), "white")


def star(sheet: Sheet) -> None:
    rounded = ramp(0.22, 0.3, sheet.soft(sheet.polygon(star_outline(0, -0.7, 10.3)), 0.7))
    _sweet(sheet, rounded, "#fff08a", "#ffa51c")


def bubble(sheet: Sheet) -> None:
    out_by, angle = np.hypot(sheet.x, sheet.y), np.arctan2(sheet.y, sheet.x)
    sheen = 0.8 + 0.2 * np.cos((2 * angle + out_by / 2)[..., None] + np.array([0, 2.1, 4.2]))
    sheet.paint(sheet.disc(0, 0, 9.4) * (0.08 + 0.8 * (out_by / 9.4) ** 7), sheen)
    glint = sheet.stroke([(-6.8, 2), (-5.2, 5), (-2.2, 6.7)], [0.3, 1.6, 0.3])
    sheet.paint(sheet.soft(glint + 0.6 * glint[::-1, ::-1], 0.25), "white")


def _sweet(sheet: Sheet, shape: Floats, top: str, bottom: str) -> None:
    sheet.paint(shape, mix(ink(bottom), ink(top), ramp(-6, 10, sheet.y)))
    relief = sheet.relief(shape, 1.3)
    sheet.glaze(0.35 * relief, "white")
    sheet.glaze(-0.4 * relief, "#a01028")


def files() -> dict[str, bytes]:
    made = {}
    for charm in heart, star, bubble:
        charm(sheet := Sheet(-10, -10, 10, 10, density=24))
        made[f"{charm.__name__}.png"] = sheet.png(128)
    return made
