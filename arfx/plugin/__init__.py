"""The effect API: what an effect's Python imports."""

from arfx.geometry import Box
from arfx.media.frame import Frame
from arfx.plugin.effect import Effect
from arfx.plugin.params import Color
from arfx.render.canvas import Canvas
from arfx.render.shader import Shader
from arfx.scene import Event, Face, Hand, Scene

__all__ = ["Box", "Canvas", "Color", "Effect", "Event", "Face", "Frame", "Hand", "Scene", "Shader"]
