"""The effect API: what an effect's Python imports. docs/python-effects.md lists the helpers."""

from arfx.errors import ArfxError
from arfx.geometry import Box, Camera, Floats, Pixels, transform
from arfx.media.frame import Frame
from arfx.plugin.anchors import anchor_matrix
from arfx.plugin.effect import Effect
from arfx.plugin.params import Color
from arfx.plugin.picture import Picture
from arfx.render.canvas import Canvas
from arfx.render.shader import Shader
from arfx.scene import Event, Face, Hand, Light, Mask, Scene

__all__ = [
    "ArfxError",
    "Box",
    "Camera",
    "Canvas",
    "Color",
    "Effect",
    "Event",
    "Face",
    "Floats",
    "Frame",
    "Hand",
    "Light",
    "Mask",
    "Picture",
    "Pixels",
    "Scene",
    "Shader",
    "anchor_matrix",
    "transform",
]
