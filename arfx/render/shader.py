"""A fragment shader drawn over triangles that are given in frame pixels."""

import re
from collections.abc import Callable, Mapping
from typing import Any

import moderngl
import numpy as np

from arfx.errors import ArfxError
from arfx.geometry import Box, Floats, Ints
from arfx.render.glsl import Source

_INPUT = re.compile(r"^\s*in\s+(float|vec[234])\s+(\w+)\s*;", re.MULTILINE)
QUAD_UV = np.array([(0, 0), (1, 0), (0, 1), (1, 1)], np.float32)


def vertex_stage(fragment: Source) -> str:
    """A vertex shader that hands each `in` of the fragment shader through."""
    inputs = dict.fromkeys(_INPUT.findall(fragment.text))
    declared = "".join(f"in {kind} in_{name}; out {kind} {name};\n" for kind, name in inputs)
    copied = "".join(f"{name} = in_{name}; " for _, name in inputs)
    return (
        f'#include "frame.glsl"\nin vec3 position;\n{declared}'
        f"void main() {{ {copied}gl_Position = clip_position(position); }}"
    )


class Variant:
    """One compiled program and its streaming buffers."""

    def __init__(self, program: moderngl.Program) -> None:
        self.program = program
        self._textures: dict[str, Any] = {}
        members = {name: program[name] for name in program}
        self._uniforms = {k: v for k, v in members.items() if isinstance(v, moderngl.Uniform)}
        self.names = list(members)
        self._columns: dict[str, slice] = {}
        self._width = 0
        for name, member in members.items():
            if isinstance(member, moderngl.Attribute) and not name.startswith("gl_"):
                self._columns[name] = slice(self._width, self._width + member.dimension)
                self._width += member.dimension
        layout = " ".join(f"{span.stop - span.start}f" for span in self._columns.values())
        self._vertices = program.ctx.buffer(reserve=4, dynamic=True)
        self._indices = program.ctx.buffer(reserve=4, dynamic=True)
        self._array = program.ctx.vertex_array(
            program, [(self._vertices, layout, *self._columns)], self._indices
        )

    def set(self, uniforms: Mapping[str, Any]) -> None:
        for name, value in uniforms.items():
            if (uniform := self._uniforms.get(name)) is None:
                continue
            if isinstance(value, moderngl.Texture | moderngl.Texture3D):
                self._textures[name] = value
                uniform.value = list(self._textures).index(name)
            elif isinstance(value, np.ndarray):
                is_matrix = value.ndim == 2 and uniform.array_length == 1
                uniform.write((value.T if is_matrix else value).astype(np.float32).tobytes())
            else:
                uniform.value = value

    def render(self, points: Floats, triangles: Ints, inputs: Mapping[str, Any]) -> None:
        rows = np.zeros((len(points), self._width), np.float32)
        for name, columns in self._columns.items():
            if name == "position":
                rows[:, columns][:, : points.shape[1]] = points
            elif (values := inputs.get(name.removeprefix("in_"))) is None:
                raise ArfxError(f"the shader's input {name.removeprefix('in_')!r} got no values")
            elif columns.stop - columns.start == 1:
                rows[:, columns.start] = values
            else:
                rows[:, columns] = values
        indices = np.ascontiguousarray(triangles, np.int32)
        for buffer, data in ((self._vertices, rows), (self._indices, indices)):
            buffer.orphan(data.nbytes)
            buffer.write(data)
        for unit, texture in enumerate(self._textures.values()):
            texture.use(unit)
        self._array.render(vertices=indices.size)


class Shader:
    """Made by `Canvas.shader`. It recompiles itself when the footage's colour format changes."""

    def __init__(self, variant: Callable[[], Variant], touch: Callable[[Box], Box]) -> None:
        self._variant, self._touch = variant, touch
        self._uniforms: dict[str, Any] = {}
        self._latest = variant()

    def set(self, **uniforms: Any) -> None:
        """Numbers, sequences, arrays or textures. Uniforms the compiler dropped are skipped."""
        self._uniforms.update(uniforms)
        self._latest.set(uniforms)

    def reads(self, prefix: str) -> bool:
        """Whether a uniform, or an input as `in_NAME`, that starts so survived compiling."""
        return any(name.startswith(prefix) for name in self._latest.names)

    def draw(self, points: Floats, triangles: Ints, **inputs: Any) -> None:
        """Touch the box around `points`, (N, 2) or (N, 3) pixels, and draw.

        `inputs` gives each `in` of the shader one value for every point, or one for all.
        """
        if len(triangles) and self._touch(Box.around(points)).area:
            self.draw_untouched(points, triangles, **inputs)

    def draw_untouched(self, points: Floats, triangles: Ints, **inputs: Any) -> None:
        """Draw into whatever framebuffer and scissor are current."""
        if (variant := self._variant()) is not self._latest:
            self._latest = variant
            variant.set(self._uniforms)
        variant.render(points, triangles, inputs)

    def fill(self, box: Box) -> None:
        """Draw over a box; `in vec2 uv` runs from 0 to 1 across it."""
        self.draw(corners(box), quads(1), uv=QUAD_UV)


def corners(box: Box) -> Floats:
    """In the order of QUAD_UV."""
    left, top, right, bottom = box
    return np.array([(left, top), (right, top), (left, bottom), (right, bottom)], np.float32)


def quads(count: int) -> Ints:
    """The triangles of consecutive groups of four corners."""
    triangles: Ints = np.add.outer(4 * np.arange(count), [(0, 1, 2), (2, 1, 3)]).reshape(-1, 3)
    return triangles
