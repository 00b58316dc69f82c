"""Ears, noses and a tongue. An ear is the wearer's left; the manifest holds each one's pivot."""

import numpy as np

from arfx.geometry import Floats
from tools.art.sheet import Sheet, symmetric
from tools.characters.mesh import ramp


def dog_ear() -> Sheet:
    sheet = Sheet(-28, -48, 60, 40)
    back = sheet.blob([(-20, -6), (-15, 14), (2, 29), (22, 26), (27, 0), (18, -22), (0, -13)])
    _cushion(sheet, back, "#9a6234", 5)
    sheet.glaze(0.8 * sheet.glow(10, -3, 13, 18), "#4a2418")
    sheet.fur(back, _away(sheet, -10, -40), 5, 5000)
    flap = sheet.blob(
        [(-9, 22), (6, 33), (29, 28), (48, 5), (54, -23), (44, -41), (27, -30), (12, 3)]
    )
    sheet.glaze(0.7 * sheet.soft(flap, 3.5), "#2c150c")
    _cushion(sheet, flap, "#b67a40", 6)
    sheet.glaze(0.7 * flap * ramp(10, -40, sheet.y), "#5e3319")
    sheet.fur(flap, 1.4 + 1.7 * ramp(38, -15, sheet.y - 0.3 * sheet.x), 6, 9000)
    return sheet


def cat_ear() -> Sheet:
    sheet = Sheet(-36, -16, 36, 66)
    outer = sheet.blob(
        [(-29, -1), (-20, 26), (-3, 51), (7, 59), (16, 47), (27, 18), (28, -9), (0, -5)]
    )
    inner = sheet.blob([(-16, 2), (-9, 25), (6, 47), (17, 22), (19, -3)])
    _cushion(sheet, outer, "#55505a", 4)
    sheet.glaze(0.7 * ramp(35, 60, sheet.y), "#211e25")
    _hollow(sheet, inner, "#efa9b0", "#9c5563")
    sheet.fur(outer * (1 - inner), _away(sheet, 0, -60) - sheet.x / 60, 5, 7000)
    tufts = inner * ramp(3.5, 0, sheet.depth(inner)) * ramp(36, 5, sheet.y)
    sheet.fur(tufts, -np.tanh((sheet.x - 4) / 8) * 0.75, 14, 330, "#f6eeea")
    return sheet


def bunny_ear() -> Sheet:
    sheet = Sheet(-27, -10, 27, 126)
    outer = sheet.blob([(-10, -3), (-19, 35), (-19, 82), (2, 120), (20, 78), (18, 32), (10, -4)])
    inner = sheet.blob([(0, 6), (-8, 38), (-10, 74), (1, 104), (11, 72), (9, 36)])
    _cushion(sheet, outer, "#ece6e2", 4, shadow="#8d8288")
    sheet.glaze(0.5 * ramp(22, -6, sheet.y), "#94888c")
    _hollow(sheet, inner, "#f8b9c4", "#cf7489")
    sheet.fur(outer * (1 - inner), sheet.x / 50, 6, 9000)
    sheet.fur(inner * ramp(1.5, 0, sheet.depth(inner)), -sheet.x / 22, 7, 450, "#f6f0ee")
    return sheet


def bear_ear() -> Sheet:
    sheet = Sheet(-35, -18, 35, 50)
    outer = sheet.blob(symmetric([(0, 44), (20, 37), (29, 17), (23, -8), (12, -6), (0, -4)]))
    inner = sheet.blob(symmetric([(0, 31), (12, 26), (16, 12), (11, 0), (0, -1)]))
    _cushion(sheet, outer, "#84532e", 5)
    _hollow(sheet, inner, "#dcb184", "#7a4a2a")
    sheet.fur(outer, _away(sheet, 0, 2), 4.5, 11000)
    return sheet


def dog_nose() -> Sheet:
    sheet = Sheet(-27, -22, 27, 18, density=10)
    _button(sheet, [(0, 14), (14, 12.5), (23, 4), (20, -8), (9, -15), (0, -18)], "#3a2b2b")
    nostril = sheet.blob([(5, -3), (9, 1), (15, 0), (21, -3), (15, -4.5), (10, -7.5)])
    sheet.glaze(0.25 * sheet.soft(np.roll(nostril, 12, axis=0), 0.7), "#a89494")
    sheet.glaze(
        sheet.soft(nostril + sheet.stroke([(0, -4), (0, -18)], [0, 1, 1.3]), 0.4), "#0b0707"
    )
    sheet.mirror()
    _shine(sheet, -4, 8.5, 9)
    return sheet


def bear_nose() -> Sheet:
    sheet = Sheet(-23, -18, 23, 15, density=10)
    _button(sheet, [(0, 11), (12, 10), (19, 3), (14, -7), (6, -12), (0, -14)], "#4a2c1e")
    _shine(sheet, -4, 6, 7)
    return sheet


def whiskered_nose(color: str, whiskers: str) -> Sheet:
    sheet = Sheet(-70, -24, 70, 16, density=8)
    _button(sheet, [(0, 7), (10, 7), (17, 2), (12, -6), (4, -11), (0, -12.5)], color, "#9c3c55")
    for start, end in (-7, 4), (-10, -8), (-13, -21):
        path = [(24, start), (43, (start + end) / 2 + 2.5), (68, end)]
        sheet.paint(
            0.4 * sheet.soft(np.roll(sheet.stroke(path, [1, 0.9, 0]), 5, 0), 0.4), "#2a1c1c"
        )
        sheet.paint(sheet.stroke(path, [0.8, 0.75, 0]), whiskers)
    sheet.mirror()
    _shine(sheet, -3, 4, 5)
    return sheet


def tongue() -> Sheet:
    sheet = Sheet(-25, -64, 25, 4, density=8)
    shape = sheet.blob(
        symmetric([(0, 2), (12, 2), (17, -6), (21, -26), (21, -43), (13, -57), (0, -61)])
    )
    sheet.paint(0.35 * sheet.soft(shape, 1.5) * ramp(-6, -20, sheet.y), "#30100f")
    _cushion(sheet, shape, "#ee7088", 4, shadow="#a02848")
    groove = sheet.stroke([(0, 0), (0, -46)], [3, 2, 0])
    sheet.glaze(0.7 * sheet.soft(groove, 0.7) + 0.6 * sheet.soft(groove, 3), "#a82c4c")
    speckle = np.random.default_rng(0).normal(0, 1, shape.shape).astype(np.float32)
    sheet.glaze(0.5 * sheet.soft(speckle, 0.25), "#ffd0d6")
    sheet.glaze(0.5 * sheet.glow(-11, -36, 2.5, 11) + 0.25 * sheet.glow(9, -40, 2.5, 8), "white")
    sheet.glaze(0.85 * ramp(-16, 2, sheet.y), "#5c1224")
    sheet.rgba *= ramp(3, -4, sheet.y)[..., None]
    return sheet


def _away(sheet: Sheet, x: float, y: float) -> Floats:
    heading: Floats = np.arctan2(sheet.x - x, sheet.y - y)
    return heading


def _cushion(
    sheet: Sheet, shape: Floats, color: str, roundness: float, shadow: str = "#1c0f0a"
) -> None:
    sheet.paint(shape, color)
    relief = sheet.relief(shape, roundness)
    sheet.glaze(shape * 0.3 * relief, "#fff2e0")
    sheet.glaze(shape * (0.5 * (1 - sheet.soft(shape, roundness)) - 0.45 * relief), shadow)


def _hollow(sheet: Sheet, shape: Floats, color: str, shadow: str) -> None:
    sheet.glaze(sheet.soft(shape, 1), color)
    rim = 1 - sheet.soft(shape, 3) + 0.6 * sheet.relief(shape, 3)
    sheet.glaze(sheet.soft(shape, 1) * (rim + 0.6 * ramp(30, 0, sheet.y)), shadow)


def _button(
    sheet: Sheet, half: list[tuple[float, float]], color: str, shadow: str = "#0c0706"
) -> None:
    shape = sheet.blob(symmetric(half))
    sheet.paint(0.45 * sheet.soft(np.roll(shape, sheet.density, axis=0), 1.2), "#24120c")
    _cushion(sheet, shape, color, 3, shadow)


def _shine(sheet: Sheet, x: float, y: float, width: float) -> None:
    sheet.glaze(0.6 * sheet.glow(x, y, width, width / 4) ** 1.5, "white")


def files() -> dict[str, bytes]:
    return {
        "dog-ear.png": dog_ear().png(264),
        "cat-ear.png": cat_ear().png(216),
        "bunny-ear.png": bunny_ear().png(162),
        "bear-ear.png": bear_ear().png(210),
        "dog-nose.png": dog_nose().png(216),
        "cat-nose.png": whiskered_nose("#ee8fa0", "#fbf8f4").png(560),
        "bunny-nose.png": whiskered_nose("#f9b4c2", "#fbf8f4").png(560),
        "bear-nose.png": bear_nose().png(184),
        "tongue.png": tongue().png(200),
    }
