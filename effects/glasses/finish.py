"""Colours and lenses for the built-in frames."""

from dataclasses import replace

import cv2
import numpy as np

from arfx.geometry import Pixels
from arfx.gltf.model import Material, Model, Primitive, Texture
from arfx.scene import Rgb

METALS: dict[str, Rgb] = {
    "gold": (0.95, 0.66, 0.34),
    "silver": (0.85, 0.85, 0.86),
    "rose-gold": (0.95, 0.6, 0.48),
    "gunmetal": (0.17, 0.175, 0.19),
}
_SUN_LENS_IOR = 1.7  # uncoated, both of its faces reflect
_MOTTLE_SPAN = 0.09  # metres of acetate across the picture


def dressed(model: Model, lens: str) -> Model:
    """With the coordinates that tortoiseshell needs, and the shading of a gradient lens."""

    def dress(primitive: Primitive) -> Primitive:
        name, (x, y, z) = model.materials[primitive.material].name, primitive.positions.T
        if name == "acetate":
            uv = np.column_stack([x - np.sign(x) * z, y + 0.4 * z]) / _MOTTLE_SPAN
            return replace(primitive, uvs=(uv,))
        if name == "lens" and lens == "gradient":
            colors = np.ones((len(y), 4))
            colors[:, :3] = 0.08 + 0.9 * (y.max() - y[:, None]) / np.ptp(y)
            return replace(primitive, colors=colors)
        return primitive

    (mesh,) = model.meshes
    mesh = replace(mesh, primitives=tuple(map(dress, mesh.primitives)))
    return replace(model, meshes=(mesh,), images=(_tortoiseshell(),))


def _tortoiseshell(side: int = 128) -> Pixels:
    """Amber flecks in dark brown. Blurring noise in the frequency domain makes it tile."""
    noise = np.fft.fft2(np.random.default_rng(3).normal(size=(side, side)))
    frequency = np.hypot(*np.meshgrid(1.7 * np.fft.fftfreq(side), np.fft.fftfreq(side)))
    blotches = np.fft.ifft2(noise / (1 + (frequency / 0.07) ** 2.6)).real
    levels = -0.9, 0.2, 1.1, 2.3
    colors = (24, 14, 10), (54, 28, 15), (98, 51, 21), (146, 88, 34)
    channels = [
        np.interp(blotches / blotches.std(), levels, shades) for shades in zip(*colors, strict=True)
    ]
    return cv2.cvtColor(np.dstack(channels).astype(np.uint8), cv2.COLOR_RGB2RGBA)


def acetate(material: Material, color: Rgb, pattern: str) -> Material:
    if pattern == "tortoise":
        return replace(material, color=(1, 1, 1, 1), color_texture=Texture(0))
    if pattern == "crystal":
        return replace(material, color=_opaque(np.power(color, 0.3)), transmission=0.85)
    return replace(material, color=(*color, 1))


def metal(material: Material, paint: Rgb, kind: str) -> Material:
    if kind == "painted":
        return replace(material, color=(*paint, 1), metallic=0.2, roughness=0.3)
    return replace(material, color=(*METALS[kind], 1))


def glass(material: Material, tint: Rgb, kind: str) -> Material:
    """`tint` is the colour of white seen through a tinted lens."""
    if kind == "clear":  # with an anti-reflection coating
        return replace(material, color=(0.96, 0.96, 0.96, 1), ior=1.2)
    if kind == "gradient":
        return replace(material, color=_opaque(np.power(tint, 0.35)), ior=_SUN_LENS_IOR)
    if kind == "mirrored":
        bright = np.divide(tint, max(*tint, 1e-4)) if any(tint) else np.ones(3)
        return replace(material, color=_opaque(0.3 * bright), metallic=0.8, roughness=0.22)
    return replace(material, color=(*tint, 1), ior=_SUN_LENS_IOR)


def _opaque(color: Pixels) -> tuple[float, float, float, float]:
    red, green, blue = map(float, color)
    return red, green, blue, 1.0
