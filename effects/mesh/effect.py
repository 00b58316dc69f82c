import numpy as np

from arfx import canonical
from arfx.geometry import Floats, transform
from arfx.plugin import Canvas, Effect, Face
from arfx.render.shader import quads

AXIS_LENGTH = 0.06  # metres
AXIS_COLORS = np.array([(1, 0.03, 0.03, 1), (0.03, 0.9, 0.05, 1), (0.03, 0.15, 1, 1)])
NOSE_TIP = 4


class Mesh(Effect):
    def setup(self, canvas: Canvas) -> None:
        self.line = self.shader(self.package.file("line.frag"))
        sides = canonical.TRIANGLES[:, [[0, 1], [1, 2], [2, 0]]].reshape(-1, 2)
        rims = [np.c_[iris[1:], np.roll(iris[1:], 1)] for iris in canonical.IRIS.values()]
        self.edges = np.unique(np.sort(np.vstack([sides, *rims])), axis=0)

    def draw_face(self, canvas: Canvas, face: Face) -> None:
        points = face.landmarks[:, :2]
        half_width = float(np.ptp(points, axis=0).max()) / 1100
        color = np.array([*self.params.color.linear, 1]) * self.params.opacity
        self.lines(points[self.edges], np.tile(color, (len(self.edges), 1)), half_width)
        if self.params.axes:
            axes = canonical.VERTICES[NOSE_TIP] + np.vstack([np.zeros(3), AXIS_LENGTH * np.eye(3)])
            ends = canvas.camera.project(transform(face.pose, axes))
            ends += points[NOSE_TIP] - ends[0]
            self.lines(ends[[[0, 1], [0, 2], [0, 3]]], AXIS_COLORS, max(4 * half_width, 1))

    def lines(self, ends: Floats, colors: Floats, half_width: float) -> None:
        """Smooth (N, 2, 2) segments: core OpenGL has only aliased lines one pixel wide."""
        along = ends[:, 1] - ends[:, 0]
        normal = along[:, ::-1] * (1, -1) / (np.hypot(*along.T)[:, None] + 1e-6)
        reach = np.array([-1, 1, -1, 1]) * (half_width + 0.5)
        points = ends.repeat(2, axis=1) + normal[:, None] * reach[:, None]
        across = np.tile(np.c_[reach, [half_width] * 4], (len(ends), 1))
        self.line.draw(
            points.reshape(-1, 2), quads(len(ends)), color=colors.repeat(4, axis=0), across=across
        )
