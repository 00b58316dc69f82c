"""Draws a Model on a Canvas."""

import math
from functools import cached_property
from typing import Any

import moderngl
import numpy as np

from arfx.geometry import Box, Floats
from arfx.gltf.model import Model, Pose
from arfx.gltf.rotation import from_angles
from arfx.render.canvas import Canvas
from arfx.render.solid.direct import DirectLayer
from arfx.render.solid.layer import Layer
from arfx.render.solid.materials import PALETTE_UNIT, Textures, outline_width
from arfx.render.solid.occluder import Occluder
from arfx.render.solid.parts import Palette, Part
from arfx.render.solid.passes import Passes
from arfx.render.solid.view import Extent
from arfx.scene import Face, Light, Rgb

_NOTHING = Box(0, 0, 0, 0)
_STUDIO = Light()


class ModelRenderer:
    """Holds one model on the GPU. It may be drawn any number of times a frame."""

    def __init__(
        self, canvas: Canvas, model: Model, *, thin: bool = False, direct: bool = False
    ) -> None:
        """`thin` always supersamples, for wires and rims, whatever that costs. `direct` is far
        quicker for a large, opaque model, but blends 8-bit sRGB and adds no grain."""
        gl = canvas.gl
        self._canvas = canvas
        self._rest = model.rest_pose()
        self._layer = DirectLayer(canvas, bool(model.images)) if direct else Layer(canvas, thin)
        self._palette = Palette(model)
        parts = [
            Part(gl, model, node, primitive, self._palette)
            for node, primitive in model.parts()
            if len(primitive.triangles)
        ]
        self._extent = Extent(parts)
        self._passes = Passes(
            canvas, Textures(gl, model, self._layer.software), self._layer.defines
        )
        for part in parts:
            self._passes.prepare(part, model.materials[part.material])
        self._widest_outline = np.max([(0, 0), *map(outline_width, model.materials)], axis=0)
        self._joints = None
        if any(part.influences for part in parts):
            self._joints = gl.texture((3, len(self._palette)), 4, dtype="f4")
            self._joints.filter = moderngl.NEAREST, moderngl.NEAREST

    def draw(
        self,
        to_camera: Floats,
        pose: Pose | None = None,
        *,
        light: Light = _STUDIO,
        focal: float | None = None,
        hidden_by: Face | None = None,
        behind: Rgb = (0.12, 0.12, 0.12),
        fade: tuple[float, float] | None = None,
    ) -> Box:
        """Draw over what the canvas holds, and return the box that was touched.

        `to_camera` is 4x4, from the model's space. `focal`, in pixels, replaces the lens of the
        canvas's camera. The head of `hidden_by` hides what lies behind it. With `fade`, the
        model is whole in front of the first z of its own space, and gone behind the second.
        `behind` is the usual linear colour behind the model's coloured glass.
        """
        camera, pose = self._canvas.camera, pose or self._rest
        self._extent.morph(pose)
        matrices = self._palette.matrices(to_camera, pose)
        if (view := self._extent.view(matrices, camera, focal or camera.focal)) is None:
            return _NOTHING
        lens, origin, across = view.lens, to_camera[:3, 3], to_camera[:3, 0]
        axis = lens.pixels(np.column_stack([origin, origin + 1e-3 * across])).T
        outlines = view.outlines
        if hidden_by is not None and (spill := self.occluder.spill):
            shift = lens.pixels((origin + hidden_by.pose[:3, :3] @ spill)[:, None])[:, 0] - axis[0]
            outlines = [np.vstack([pixels, pixels + shift]) for pixels in outlines]
        outline_units = math.hypot(*across), camera.height / lens.focal
        world, screen = self._widest_outline * outline_units
        reach = min(lens.focal * (world / view.nearest + screen), camera.height)
        if (grid := self._layer.grid(outlines, axis, light, reach)) is None:
            return _NOTHING

        projection = lens.projection(grid.to_clip)
        target, depth_only = self._layer.begin(grid)
        if hidden_by is not None:
            (target if self.occluder.spill else depth_only).use()
            self.occluder.draw(hidden_by, projection)
            target.use()
        if self._joints is not None:
            self._joints.write(matrices)
            self._joints.use(PALETTE_UNIT)
        uniforms = {
            "projection": projection,
            "fade_plane": _fade_plane(to_camera, fade),
            "outline_units": outline_units,
            "pixel_angle": 1 / (lens.focal * grid.density),
            "behind": behind,
            **_light_uniforms(light),
        }
        self._passes.draw(view.parts, pose.materials, matrices, target, uniforms)
        return self._layer.finish(grid, light)

    @cached_property
    def occluder(self) -> Occluder:
        """What `hidden_by` draws. It may be replaced by one that paints."""
        return Occluder(self._canvas)


def _light_uniforms(light: Light) -> dict[str, Any]:
    x, y, z = light.direction
    turn, rise = math.atan2(x, z), math.atan2(y, math.hypot(x, z))
    return {
        "to_light": from_angles(turn, rise),
        "light_up": (math.cos(rise), math.sin(rise)),
        "light_key": tuple(light.key),
        "light_ambient": tuple(light.ambient),
    }


def _fade_plane(to_camera: Floats, fade: tuple[float, float] | None) -> tuple[float, ...]:
    if fade is None:
        return 0, 0, 0, 1
    whole, gone = fade
    return tuple(np.array([0, 0, 1, -gone]) @ np.linalg.inv(to_camera) / (whole - gone))
