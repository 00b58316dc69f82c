"""A .vert and .frag pair, in shaders/solid or at a full path."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import moderngl
import numpy as np

from arfx.render.canvas import Canvas
from arfx.resources import SHADERS


class Program:
    def __init__(
        self, canvas: Canvas, name: Path | str, defines: Mapping[str, object] = {}
    ) -> None:
        path = SHADERS / "solid" / name
        self.gl = canvas.program(path.with_suffix(".vert"), path.with_suffix(".frag"), defines)
        members = ((name, self.gl[name]) for name in self.gl)
        self._uniforms = {k: v for k, v in members if isinstance(v, moderngl.Uniform)}

    def set(self, **values: Any) -> None:
        """Arrays are written as they lie, so each row of one is a column of a GLSL matrix."""
        for name, value in values.items():
            if (uniform := self._uniforms.get(name)) is None:
                continue
            if isinstance(value, np.ndarray):
                uniform.write(value.astype(np.float32, copy=False).tobytes())
            elif isinstance(value, list):  # the compiler may have dropped an array's tail
                length = uniform.array_length
                uniform.value = value[:length] if length > 1 else value[0]
            else:
                uniform.value = value
