"""The draw calls of a model's parts: their programs, order and state."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import moderngl
import numpy as np

from arfx.geometry import Floats
from arfx.gltf.model import Material
from arfx.render.canvas import Canvas
from arfx.render.solid.materials import Textures, is_blended, outline_width, shading
from arfx.render.solid.parts import Part
from arfx.render.solid.program import Program


class _Pass(NamedTuple):
    """One part's surface or outline, ready to draw in one material."""

    part: Part
    material: Material
    outline: bool
    program: Program
    array: moderngl.VertexArray
    uniforms: dict[str, Any]
    textures: list[tuple[int, moderngl.Texture]]


class Passes:
    def __init__(self, canvas: Canvas, textures: Textures, defines: Mapping[str, object]) -> None:
        self._canvas, self._textures, self._defines = canvas, textures, defines
        self._programs: dict[tuple[object, ...], Program] = {}
        self._arrays: dict[tuple[Part, Program], moderngl.VertexArray] = {}
        self._ready: dict[Part, list[_Pass]] = {}

    def prepare(self, part: Part, material: Material) -> list[_Pass]:
        if part not in self._ready or self._ready[part][0].material is not material:
            outlines = (False, True) if any(outline_width(material)) else (False,)
            self._ready[part] = [self._make(part, material, outline) for outline in outlines]
        return self._ready[part]

    def draw(
        self,
        nearest_first: Sequence[Part],
        materials: Sequence[Material],
        matrices: Floats,
        target: moderngl.Framebuffer,
        uniforms: Mapping[str, Any],
    ) -> None:
        """Solid parts go front to back, to spare shading; see-through ones back to front."""
        gl = self._canvas.gl
        groups = [self.prepare(part, materials[part.material]) for part in nearest_first]
        solid = [one for group in groups for one in group if not is_blended(one.material)]
        blended = [one for group in groups[::-1] for one in group if is_blended(one.material)]
        solid.sort(key=lambda one: one.outline)
        blended.sort(key=lambda one: one.material.toon.queue if one.material.toon else 0)
        for program in {one.program for one in solid + blended}:
            program.set(**uniforms)
        mirrored = np.linalg.det(matrices[:, :, :3]) < 0
        gl.depth_func = "<="  # a decal lies exactly on its surface
        for part, material, outline, program, array, own, textures in solid + blended:
            program.set(rigid=matrices[part.slot], **own)
            for unit, texture in textures:
                texture.use(unit)
            blend, cull = is_blended(material), outline or not material.double_sided
            gl.enable_only(moderngl.DEPTH_TEST | moderngl.BLEND * blend | moderngl.CULL_FACE * cull)
            # Row 0 is the top, which mirrors winding. An outline is the back of a swollen copy.
            gl.front_face = "ccw" if mirrored[part.slot] != outline else "cw"
            target.depth_mask = not blend or bool(material.toon and material.toon.writes_depth)
            array.render()
        target.depth_mask = True

    def _make(self, part: Part, material: Material, outline: bool) -> _Pass:
        defines, uniforms, uses = shading(material, part, outline)
        key = tuple(defines.items())
        if key not in self._programs:
            self._programs[key] = Program(self._canvas, "model", {**defines, **self._defines})
        program = self._programs[key]
        if (part, program) not in self._arrays:
            self._arrays[part, program] = part.vertex_array(program.gl)
        textures = [(unit, self._textures.get(use)) for unit, use in uses.items()]
        array = self._arrays[part, program]
        return _Pass(part, material, outline, program, array, uniforms, textures)
