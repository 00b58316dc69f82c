"""Hats, in millimetres about the middle of the opening, with the axes of head space.

The opening leaves room for hair. Shade is painted on the vertices, so lighting stays cheap.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from arfx.geometry import Floats
from arfx.gltf.model import Material, Mesh, Model, Node, Primitive
from arfx.gltf.writer import encode_glb
from tools.characters.mesh import Part, circle, join, loft, ramp, rgb, spline, spot, vectors

OPENING = 97, 111  # half its width, and half its length
_AROUND = 40
_TRIMS = {"band": "#221c1c", "leather": "#4a2a18", "red": "#a81e2c", "gold": "#e0b040"}


def fedora() -> list[Part]:
    crown = _turned(
        [(1, 0), (0.985, 30), (0.95, 65), (0.88, 96), (0.73, 109), (0.4, 104), (0, 100)], 15
    )
    x, y, z = np.moveaxis(crown, -1, 0)
    dent = spot(crown, (0, 105, 0), (36, 30, 95))
    pinch = spot(vectors(abs(x), y, z), (52, 84, 66), (34, 30, 42))
    crown = vectors(x * (1 - 0.3 * pinch), y - 20 * dent + 0.06 * z * ramp(0, 100, y), z)
    brim = _brim(46)
    out_by = _out_by(brim) / 46
    brim[..., 1] += out_by**2 * (8 - 13 * brim[..., 2] / 150)
    shade = (1 - 0.45 * dent - 0.4 * pinch)[..., None]
    return [loft("cloth", crown, shade), _cloth_brim(brim), _band("band", 1, 32, 0.995)]


def cowboy() -> list[Part]:
    crown = _turned(
        [(1, 0), (0.98, 35), (0.94, 75), (0.86, 112), (0.68, 125), (0.4, 116), (0, 110)], 15
    )
    x, y, z = np.moveaxis(crown, -1, 0)
    dent = spot(crown, (0, 118, 20), (28, 36, 110))
    pinch = spot(vectors(abs(x), y, z), (72, 92, 25), (30, 26, 65))
    crown = vectors(x * (1 - 0.2 * pinch), y - 24 * dent, z)
    brim = _brim(66)
    curl = ramp(0, 1.6, _out_by(brim) / 66) * (brim[..., 0] / 160) ** 2
    brim[..., 1] += 80 * curl - 6 * (_out_by(brim) / 66) ** 2
    brim[..., 0] *= 1 - 0.08 * curl
    shade = (1 - 0.45 * dent - 0.4 * pinch)[..., None]
    return [loft("cloth", crown, shade), _cloth_brim(brim), _band("leather", 1, 27, 0.99)]


def top() -> list[Part]:
    side = _turned([(1, 0), (0.97, 45), (0.98, 95), (1.03, 140)], 7)
    lid = _turned([(1.03, 143), (1, 145), (0.5, 146), (0, 146)], 4)
    brim = _brim(38)
    brim[..., 1] += 22 * (_out_by(brim) / 38) ** 2 * (brim[..., 0] / 130) ** 2
    return [loft("cloth", np.vstack([side, lid])), _cloth_brim(brim), _band("red", 1, 34, 0.98)]


def witch() -> list[Part]:
    cone = _turned([(1, 0), (0.95, 35), (0.79, 78), (0.5, 125), (0.23, 175), (0, 225)], 20)
    x, y, z = np.moveaxis(cone, -1, 0)
    crumple = np.sin(y / 9 + x / 35) * ramp(35, 80, y)
    droop = ramp(110, 270, y) ** 2
    cone = vectors(x * (1 + 0.04 * crumple) + 110 * droop, y - 50 * droop, z * (1 + 0.04 * crumple))
    brim = _brim(68)
    wave = np.sin(3 * np.arctan2(brim[..., 0], brim[..., 2]) + 1)
    brim[..., 1] += (_out_by(brim) / 68) ** 2 * (6 * wave + 2)
    shade = (0.88 + 0.12 * crumple)[..., None]
    return [loft("cloth", cone, shade), _cloth_brim(brim), _band("gold", 1, 26, 0.97)]


def beanie() -> list[Part]:
    ribs = 144
    dome = [(1, 28), (1, 52), (0.9, 84), (0.66, 111), (0.34, 126), (0, 130)]
    cuff = [(0.68, 4), (0.98, -10), (1.045, 0), (1.06, 18), (1.05, 36), (0.99, 42)]
    ridge = np.tile([1.0, 1.0, 0.0], ribs // 3)[:, None]
    parts = []
    for profile, rows in (dome, 9), (cuff, 9):
        rings = _turned(profile, rows, ribs)
        # It is pulled down over the sides and the back.
        rings[..., 1] -= 24 * ramp(105, -40, rings[..., 2]) * ramp(130, 30, rings[..., 1])
        normals = loft("cloth", rings).normals
        shade = (0.6 + 0.4 * ridge) * np.ones((rows, 1, 1))
        shade[: 1 + (profile is dome)] *= 0.6
        rings[..., ::2] *= 0.988 + 0.012 * ridge
        parts.append(replace(loft("cloth", rings, shade), normals=normals))
    angles = np.linspace(0, np.pi, 16)
    ball = _turned(np.column_stack([0.3 * np.sin(angles), -29 * np.cos(angles)]), 16, 30)
    ball[..., 2] *= OPENING[0] / OPENING[1]
    tufts = np.random.default_rng(0).random((*ball.shape[:2], 1))
    tufts[[0, -1]] = 0.5
    normals = loft("cloth", ball).normals
    bobble = loft("cloth", ball * (0.9 + 0.2 * tufts) + (0, 150, 0), 0.55 + 0.45 * tufts)
    return [*parts, replace(bobble, normals=normals)]


def _turned(profile: ArrayLike, rows: int, around: int = _AROUND) -> Floats:
    """Rings from (share of the opening, height) pairs. A rising profile faces outwards."""
    share, height = spline(profile, rows).T[..., None]
    z, x = circle(around).T
    return vectors(share * x * OPENING[0], height, share * z * OPENING[1])[:, ::-1].copy()


def _brim(width: float) -> Floats:
    """From inside the crown, out along the underside, round the edge and back over the top."""
    out = width * np.array([0, 0.05, 0.4, 0.75, 0.98, 1.02, 0.98, 0.75, 0.4, 0.1, -0.05])
    out[0] = -36  # into the head, so that no gap shows beside it
    heights = [-1, -2, -2, -2, -2.2, 0, 2.2, 1.5, 1.5, 1.5, 2]
    z, x = circle(_AROUND)[::-1].T
    wide, long = (out[:, None] + radius for radius in OPENING)
    return vectors(wide * x, np.array(heights)[:, None], long * z)


def _out_by(points: Floats) -> Floats:
    """Roughly how far outside the opening each point lies."""
    beyond: Floats = (np.hypot(points[..., 0] / OPENING[0], points[..., 2] / OPENING[1]) - 1) * 100
    return beyond.clip(0)


def _cloth_brim(rings: Floats) -> Part:
    shade = np.array([0.1, 0.3, 0.5, 0.65, 0.75, 1, 1, 1, 0.9, 0.7, 0.5])
    return loft("cloth", rings, shade[:, None, None])


def _band(material: str, bottom: float, top: float, narrowing: float) -> Part:
    edge = narrowing + 0.02
    profile = [
        (1.02, bottom),
        ((1.02 + edge) / 2, (bottom + top) / 2),
        (edge, top),
        (edge - 0.04, top + 1),
    ]
    return loft(material, _turned(profile, 4))


def _forehead_shadow() -> Primitive:
    """A see-through black visor just off the skin: cheaper than shading the face itself."""
    angles, drop = np.linspace(1.15, -1.15, 11), np.array([[42], [24], [10], [-4]])
    rings = vectors(76 * np.sin(angles), -drop, 104 * np.cos(angles) + 0.22 * drop)
    alpha = np.array([[0], [0.13], [0.32], [0.55]]) * ramp(1.15, 0.7, abs(angles))
    part = loft("shadow", rings, closed=False)
    colors = np.column_stack([part.colors, alpha.ravel()])
    return Primitive(part.points / 1000, part.normals, part.triangles, 0, colors=colors)


def _model(parts: Sequence[Part]) -> Model:
    materials = [Material("shadow", (0.01, 0.005, 0.003, 1), alpha_mode="BLEND", unlit=True)]
    primitives = [_forehead_shadow()]
    for name in dict.fromkeys(part.material for part in parts):
        part = join([part for part in parts if part.material == name])
        colors = np.insert(part.colors.clip(0, 1), 3, 1, axis=1)
        primitives.append(
            Primitive(
                part.points / 1000, part.normals, part.triangles, len(materials), colors=colors
            )
        )
        red, green, blue = rgb(_TRIMS.get(name, "#808080")).round(4).tolist()
        materials.append(Material(name, (red, green, blue, 1)))
    return Model((Node("Hat", mesh=0),), (Mesh("Hat", tuple(primitives)),), tuple(materials))


def files() -> dict[str, bytes]:
    hats = fedora, cowboy, top, witch, beanie
    return {f"{hat.__name__}.glb": encode_glb(_model(hat())) for hat in hats}
