"""Draws a Model on a Canvas."""

from functools import cached_property
from typing import Any, NamedTuple

import moderngl
import numpy as np

from arfx.geometry import Box, Floats
from arfx.gltf.model import Material, Model, Pose
from arfx.render.canvas import Canvas
from arfx.render.shader import corners
from arfx.render.solid import head, materials
from arfx.render.solid.layer import Grid, Layer
from arfx.render.solid.parts import Palette, Part
from arfx.render.solid.program import Program
from arfx.scene import Face, Light, Rgb

_NOTHING = Box(0, 0, 0, 0)
_STUDIO = Light()


class _Pass(NamedTuple):
    """One part, ready to draw in one material."""

    material: Material
    program: Program
    array: moderngl.VertexArray
    uniforms: dict[str, Any]
    textures: list[tuple[int, moderngl.Texture]]


class ModelRenderer:
    """Holds one model on the GPU. It may be drawn any number of times a frame."""

    def __init__(self, canvas: Canvas, model: Model, *, thin: bool = False) -> None:
        """`thin` always supersamples, for wires and rims, whatever that costs."""
        gl = canvas.gl
        self._canvas, self._thin = canvas, thin
        self._rest = model.rest_pose()
        self._layer = Layer(canvas)
        self._textures = materials.Textures(gl, model, self._layer.software)
        self._palette = Palette(model)
        self._parts = [
            Part(gl, model, node, primitive, self._palette)
            for node, primitive in model.parts()
            if len(primitive.triangles)
        ]
        self._programs: dict[tuple[object, ...], Program] = {}
        self._passes: dict[tuple[Part, bool], _Pass] = {}
        self._joints = None
        if any(part.influences for part in self._parts):
            self._joints = gl.texture((3, len(self._palette)), 4, dtype="f4")
            self._joints.filter = moderngl.NEAREST, moderngl.NEAREST

        self._starts = np.cumsum([0, *(len(part.probes.slots) for part in self._parts)])
        self._probes = np.ones((self._starts[-1], 4), np.float32)
        self._probe_slots = np.zeros(self._starts[-1], int)
        for part, start, end in zip(self._parts, self._starts, self._starts[1:], strict=False):
            self._probes[start:end, :3] = part.probe_points()
            self._probe_slots[start:end] = part.probes.slots
            self._prepare(part, model.materials[part.material])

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
        if not self._parts:
            return _NOTHING
        pose, focal = pose or self._rest, focal or self._canvas.camera.focal
        for index, part in enumerate(self._parts):
            if part.morph(pose):
                self._probes[self._starts[index] : self._starts[index + 1], :3] = (
                    part.probe_points()
                )
        matrices = self._palette.matrices(to_camera, pose)
        points = np.einsum("pij,pj->ip", matrices.take(self._probe_slots, axis=0), self._probes)
        far = -1.5 * float(points[2].min())
        if not (far > 0 and np.isfinite(points).all()):
            return _NOTHING
        near = max(-0.3 * float(points[2].max()), far / 1000)
        pixels = self._project(points, focal, near)
        visible = self._visible(pixels, points[2], near)
        grid = self._grid(pixels, points[2], visible, near, to_camera, focal, light)
        if grid is None:
            return _NOTHING

        projection = self._projection(grid, focal, near, far)
        target = self._layer.begin(grid)
        self._canvas.gl.front_face = "cw"  # row 0 is the top
        if hidden_by is not None:
            self._draw_head(hidden_by, projection)
        if self._joints is not None:
            self._joints.write(matrices)
            self._joints.use(materials.PALETTE_UNIT)
        shared = {
            "projection": projection,
            "fade_plane": _fade_plane(to_camera, fade),
            "pixel_angle": 1 / (focal * grid.density),
            "behind": behind,
            **_light_uniforms(light),
        }
        for part in self._parts:  # a changed material may need a new program
            self._prepare(part, pose.materials[part.material])
        for program in self._programs.values():
            program.set(**shared)
        distances = np.add.reduceat(-points[2], self._starts[:-1]) / np.diff(self._starts)
        parts = [self._parts[index] for index in np.argsort(distances) if visible[index]]
        widths = np.linalg.norm(to_camera[:3, 0]), self._canvas.camera.height / focal
        self._draw_parts(parts, pose, matrices, target, (float(widths[0]), widths[1]))
        return self._layer.finish(grid, light)

    def _project(self, points: Floats, focal: float, near: float) -> Floats:
        """(3, N) in camera space to (2, N) pixels."""
        scale = focal / np.maximum(-points[2], near)
        width, height = self._canvas.camera
        return np.array([width / 2 + points[0] * scale, height / 2 - points[1] * scale])

    def _visible(self, pixels: Floats, z: Floats, near: float) -> list[bool]:
        """Which parts may reach the picture: a bust's legs do not."""
        starts, size = self._starts[:-1], np.array(self._canvas.camera)[:, None]
        low, high = np.minimum.reduceat(pixels, starts, 1), np.maximum.reduceat(pixels, starts, 1)
        margin = 0.03 * (high - low) + 4
        inside = ((high + margin > 0) & (low - margin < size)).all(axis=0)
        return list(inside | (np.maximum.reduceat(z, starts) > -near))

    def _grid(
        self,
        pixels: Floats,
        z: Floats,
        visible: list[bool],
        near: float,
        to_camera: Floats,
        focal: float,
        light: Light,
    ) -> Grid | None:
        if not any(visible):
            return None
        outline = pixels.compress(np.repeat(visible, np.diff(self._starts)), axis=1).T
        if z.max() > -near:  # what passes the lens has no outline
            outline = corners(self._canvas.frame.box)
        origin, across = to_camera[:3, 3], to_camera[:3, 0]
        axis = self._project(np.column_stack([origin, origin + 1e-3 * across]), focal, near).T
        return self._layer.grid(outline, axis, light, self._thin)

    def _projection(self, grid: Grid, focal: float, near: float, far: float) -> Floats:
        """From camera space to the grid's clip space, transposed for GLSL."""
        (width, height), (across, down) = self._canvas.camera, grid.size
        to_pixels = np.array([[focal, 0, -width / 2], [0, -focal, -height / 2], [0, 0, -1]])
        to_clip = np.array([[2 / across, 0, -1], [0, 2 / down, -1], [0, 0, 1]])
        projection = np.zeros((4, 4), np.float32)
        projection[(0, 1, 3), :3] = to_clip @ grid.from_pixels @ to_pixels
        projection[2, 2:] = (far + near) / (near - far), 2 * far * near / (near - far)
        return projection.T

    def _draw_head(self, face: Face, projection: Floats) -> None:
        program, vertices, array = self._head
        points = head.face_points(face, self._canvas.camera)
        vertices.write(head.head_vertices(points).astype(np.float32))
        program.set(projection=projection, pose=face.pose.T)
        self._canvas.gl.enable_only(moderngl.DEPTH_TEST | moderngl.CULL_FACE)
        array.render()

    @cached_property
    def _head(self) -> tuple[Program, moderngl.Buffer, moderngl.VertexArray]:
        gl, program = self._canvas.gl, Program(self._canvas, "head")
        vertices = gl.buffer(reserve=4 * head.VERTICES.size, dynamic=True)
        triangles = gl.buffer(head.TRIANGLES.astype(np.uint32))
        array = gl.vertex_array(program.gl, [(vertices, "3f", "position")], triangles)
        return program, vertices, array

    def _draw_parts(
        self,
        nearest_first: list[Part],
        pose: Pose,
        matrices: Floats,
        target: moderngl.Framebuffer,
        outline_units: tuple[float, float],
    ) -> None:
        """Solid parts go front to back, to spare shading; see-through ones back to front."""
        gl = self._canvas.gl
        jobs = [(part, pose.materials[part.material]) for part in nearest_first]
        solid = [job for job in jobs if not materials.is_blended(job[1])]
        blended = [job for job in reversed(jobs) if materials.is_blended(job[1])]
        blended.sort(key=lambda job: job[1].toon.queue if job[1].toon else 0)
        order = [(*job, outline) for outline in (False, True) for job in solid]
        order += [(*job, outline) for job in blended for outline in (False, True)]
        mirrored = np.linalg.det(matrices[:, :, :3]) < 0
        gl.depth_func = "<="  # a decal lies exactly on its surface
        for part, material, outline in order:
            if outline and not materials.has_outline(material):
                continue
            ready, toon = self._passes[part, outline], material.toon
            ready.program.set(rigid=matrices[part.slot], **ready.uniforms)
            if outline and toon:
                world, screen = (toon.outline_width * unit for unit in outline_units)
                ready.program.set(
                    outline_width=(world, 0) if toon.outline == "world" else (0, screen)
                )
            for unit, texture in ready.textures:
                texture.use(unit)
            blend, cull = materials.is_blended(material), outline or not material.double_sided
            gl.enable_only(moderngl.DEPTH_TEST | moderngl.BLEND * blend | moderngl.CULL_FACE * cull)
            gl.front_face = "ccw" if mirrored[part.slot] != outline else "cw"
            target.depth_mask = not blend or bool(toon and toon.writes_depth)
            ready.array.render()
        target.depth_mask = True

    def _prepare(self, part: Part, material: Material) -> None:
        before = self._passes.get((part, False))
        if before is None or before.material is not material:
            for outline in {False, materials.has_outline(material)}:
                self._passes[part, outline] = self._make_pass(part, material, outline)

    def _make_pass(self, part: Part, material: Material, outline: bool) -> _Pass:
        before = self._passes.get((part, outline))
        defines, uniforms, uses = materials.shading(material, part, outline)
        key = tuple(defines.items())
        if key not in self._programs:
            self._programs[key] = Program(self._canvas, "model", defines)
        program = self._programs[key]
        same = before is not None and before.program is program
        array = before.array if before and same else part.vertex_array(program.gl)
        textures = [(unit, self._textures.get(use)) for unit, use in uses.items()]
        return _Pass(material, program, array, uniforms, textures)


def _light_uniforms(light: Light) -> dict[str, Any]:
    x, y, z = light.direction
    level = max((x * x + z * z) ** 0.5, 1e-6)
    across, up = (z / level, 0, -x / level), (-x * y / level, level, -z * y / level)
    return {
        "light_direction": (x, y, z),
        "light_key": tuple(light.key),
        "light_ambient": tuple(light.ambient),
        "light_axes": (*across, *up),
    }


def _fade_plane(to_camera: Floats, fade: tuple[float, float] | None) -> tuple[float, ...]:
    if fade is None:
        return 0, 0, 0, 1
    whole, gone = fade
    return tuple(np.array([0, 0, 1, -gone]) @ np.linalg.inv(to_camera) / (whole - gone))
