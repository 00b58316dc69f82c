"""Layers that shade the face's surface: an author's GLSL, and paint, which is GLSL of ours."""

import math
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from arfx import canonical
from arfx.errors import ArfxError
from arfx.geometry import Box, Floats, Ints
from arfx.plugin.layer_tables import Glsl, Paint
from arfx.plugin.layers.base import Declared, Layer
from arfx.plugin.picture import Picture
from arfx.render.canvas import Canvas
from arfx.render.face_chart import SIDE, feature_masks, triangles_showing, vertex_normals
from arfx.render.pigment import skin_color, white_on
from arfx.render.shader import QUAD_UV, corners, quads
from arfx.render.shapes import SKIN_TRIANGLES, facing
from arfx.resources import SHADERS
from arfx.scene import Face, Mask, Scene

_CHANNELS = {"lips": 0, "eyes": 1, "mouth": 3}
_POSITIONS = canonical.VERTICES * 1000
_FLANKS = SKIN_TRIANGLES[(abs(_POSITIONS[SKIN_TRIANGLES, 0]) > 45).all(axis=1)]
_REACH = 8  # millimetres beyond its own pixels that a shader may read the camera
_LAYOUT_WIDTH = 200  # millimetres of skin across the UV layout
_NOBODY = Mask(np.zeros((1, 1), np.uint8), np.eye(2, 3))


class _Surface(Layer[Declared]):
    def compile(self, look: Path, image: str | None, defines: Mapping[str, object]) -> None:
        parts = SHADERS / "surface.glsl", look, SHADERS / "surface.frag"
        self.look = self.shader(*parts, defines=defines)
        self.picture = Picture(self.canvas, self.file(image)) if image else None
        self.look.set(host_features=self.canvas.gl.texture((SIDE, SIDE), 4, feature_masks()))
        if self.look.reads("skin_white") or self.look.reads("light"):
            self.needs |= {"light"}

    def shade(self, face: Face, triangles: Ints, opacity: float, *, to_rim: bool = False) -> None:
        points = face.landmarks[: len(_POSITIONS)]
        if opacity <= 0 or not len(triangles := facing(points, triangles)):
            return
        used = np.zeros(len(points), bool)
        used[triangles] = True
        self.describe(face, opacity)
        reach = _REACH * self.canvas.camera.millimetre(face.pose)
        self.canvas.load_camera(Box.around(points[used], reach))
        self.look.draw(
            points[used, :2],
            (np.cumsum(used) - 1)[triangles],
            host_uv=canonical.UV[used],
            host_position=_POSITIONS[used],
            host_normal=vertex_normals(points)[used] if self.look.reads("in_host_normal") else 1,
            host_inside=1 if to_rim else _inside(points)[used],
        )

    def describe(self, face: Face | None, opacity: float) -> None:
        uniforms: dict[str, Any] = {"time": self.scene.time or 0.0, "host_opacity": min(opacity, 1)}
        if self.picture:
            uniforms["image"] = self.picture.at(self.scene.time)
        if self.look.reads("host_person"):
            uniforms |= self._person(self.scene.person or _NOBODY)
        if face is not None:
            uniforms |= {f"signals.{k}": value for k, value in face.signals._asdict().items()}
            uniforms |= {f"light.{k}": value for k, value in face.light._asdict().items()}
            uniforms["millimetre"] = self.canvas.camera.millimetre(face.pose)
            if self.look.reads("skin_"):
                skin = skin_color(self.canvas.frame, face)
                uniforms |= {"skin_color": skin, "skin_white": white_on(face, skin)}
            if self.look.reads("host_left_iris"):
                for side, marks in canonical.IRIS.items():
                    uniforms[f"host_{side}_iris"] = _iris(face.landmarks[marks, :2])
        self.look.set(**uniforms)

    def _person(self, mask: Mask) -> dict[str, Any]:
        to_frame = np.vstack([mask.to_frame * (*mask.values.shape[::-1], 1), (0, 0, 1)])
        texture = self.canvas.mask_texture(mask)
        return {"host_person": texture, "host_to_person": np.linalg.inv(to_frame)}


def _inside(points: Floats) -> Floats:
    """0 along the mesh's rim and where a turned cheek curves out of sight, for a soft edge."""
    inside = canonical.INSIDE.copy()
    inside[facing(points, _FLANKS[:, ::-1])] = 0
    return inside


def _iris(points: Floats) -> tuple[float, ...]:
    """Its width shrinks as the head turns, so the radius is the longest of the four."""
    return *points[0], 1 / max(np.hypot(*(points[1:] - points[0]).T).max(), 0.5)


class PaintLayer(_Surface[Paint]):
    def setup(self, canvas: Canvas) -> None:
        defines = {f"host_blend_{self.table.blend}": 1, "host_on_face": 1}
        self.compile(SHADERS / "paint.glsl", self.table.image, defines)
        assert self.picture
        self._triangles = triangles_showing(self.picture.coverage, SKIN_TRIANGLES)

    def draw_face(self, canvas: Canvas, face: Face) -> None:
        assert self.picture
        span = _LAYOUT_WIDTH * canvas.camera.millimetre(face.pose)
        level = math.log2(max(self.picture.coverage.shape) / span)
        self.look.set(tint=self.color(self.table.tint)[:3], level=level)
        self.shade(face, self._triangles, self.number(self.table.opacity), to_rim=self.hides)


class GlslLayer(_Surface[Glsl]):
    def setup(self, canvas: Canvas) -> None:
        area, path = self.table.area, self.file(self.table.file)
        try:
            self.compile(path, self.table.image, {"host_on_face": area != "frame"})
        except ArfxError as error:
            if re.match(rf"{re.escape(str(SHADERS))}.*\blook\b", str(error)):
                raise ArfxError(f"{path}: it must define vec4 look(Surface s)") from None
            raise
        self._triangles = SKIN_TRIANGLES if area == "skin" else canonical.TRIANGLES
        if area in _CHANNELS:
            self._triangles = triangles_showing(
                feature_masks()[..., _CHANNELS[area]], self._triangles
            )

    def draw(self, canvas: Canvas, scene: Scene) -> None:
        if self.table.area != "frame":
            super().draw(canvas, scene)
        elif (opacity := self.number(self.table.opacity)) > 0:
            self.describe(max(scene.faces, key=lambda f: f.pose[2, 3], default=None), opacity)
            canvas.load_camera(box := canvas.frame.box)
            flat = {"host_position": 0, "host_normal": (0, 0, 1), "host_inside": 1}
            self.look.draw(corners(box), quads(1), host_uv=QUAD_UV, **flat)

    def draw_face(self, canvas: Canvas, face: Face) -> None:
        self.shade(face, self._triangles, self.number(self.table.opacity), to_rim=self.hides)
