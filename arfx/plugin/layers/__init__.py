"""The layers that a manifest declares. Each is an Effect, as an author's own Python is."""

from collections.abc import Mapping
from typing import Any

from arfx.plugin import layer_tables as tables
from arfx.plugin.effect import Effect
from arfx.plugin.layers.base import Layer
from arfx.plugin.layers.lut import LutLayer
from arfx.plugin.layers.particles import ParticlesLayer
from arfx.plugin.layers.prop import PropLayer
from arfx.plugin.layers.sticker import StickerLayer
from arfx.plugin.layers.surface import GlslLayer, PaintLayer
from arfx.plugin.layers.warp import WarpLayer
from arfx.plugin.manifest import Package
from arfx.render.canvas import Canvas

_KINDS: dict[type, type[Layer[Any]]] = {
    tables.Paint: PaintLayer,
    tables.Glsl: GlslLayer,
    tables.Sticker: StickerLayer,
    tables.Prop: PropLayer,
    tables.Warp: WarpLayer,
    tables.Particles: ParticlesLayer,
    tables.Lut: LutLayer,
}


def make_layers(package: Package, canvas: Canvas, values: Mapping[str, Any]) -> list[Effect]:
    """One WarpLayer does all of a package's warps, so the picture is resampled once."""
    declared = package.manifest.layer
    warps = [table for table in declared if isinstance(table, tables.Warp)]
    others = [table for table in declared if not isinstance(table, tables.Warp)]
    return [_KINDS[type(table)](package, canvas, values, table) for table in others + warps[:1]]
