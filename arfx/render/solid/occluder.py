"""The wearer's head, drawn before a prop so that it hides the prop's far side."""

from pathlib import Path

import moderngl
import numpy as np

from arfx.geometry import Floats
from arfx.render.canvas import Canvas
from arfx.render.solid import head
from arfx.render.solid.program import Program
from arfx.scene import Face


class Occluder:
    """Invisible. A subclass may paint on it, such as the prop's shadow, with shaders of its own.

    `shaders` is their path without .vert or .frag. The first includes solid/head.glsl.
    """

    # From the prop to the furthest of that paint, in head space. Nothing beyond it is drawn.
    spill: tuple[float, float, float] | None = None

    def __init__(self, canvas: Canvas, shaders: Path | str = "head") -> None:
        self.canvas = canvas
        self.program = Program(canvas, shaders)
        self._vertices = canvas.gl.buffer(reserve=4 * head.VERTICES.size, dynamic=True)
        triangles = canvas.gl.buffer(head.TRIANGLES.astype(np.uint32))
        content = [(self._vertices, "3f", "position")]
        self._array = canvas.gl.vertex_array(self.program.gl, content, triangles)

    def draw(self, face: Face, projection: Floats) -> None:
        points = head.face_points(face, self.canvas.camera)
        self._vertices.write(head.head_vertices(points).astype(np.float32))
        self.program.set(projection=projection, pose=face.pose.T)
        self.canvas.gl.enable_only(moderngl.DEPTH_TEST | moderngl.CULL_FACE)
        self.canvas.gl.front_face = "cw"  # row 0 is the top
        self._array.render()
