"""What a new effect's author works against, and the art that it starts with."""

import cv2
import numpy as np
import trimesh

from arfx import canonical
from arfx.geometry import Floats, Ints, Pixels
from arfx.gltf.model import Material, Mesh, Model, Node, Primitive
from arfx.gltf.rotation import affine
from arfx.gltf.writer import encode_glb
from arfx.plugin.anchors import ANCHORS
from arfx.render.face_chart import feature_masks
from arfx.render.shapes import spline
from arfx.render.solid import head
from arfx.testing.mannequin import smooth_normals

SIDE = 1024
_SUBPIXEL_BITS = 4
_FEATURE_COLORS = (226, 140, 146), (255, 255, 255), (150, 128, 116), (120, 70, 80)


def uv_template() -> Pixels:
    """RGBA: the mesh in MediaPipe's standard layout, with the lips, eyes and brows shaded."""
    rgba = np.zeros((SIDE, SIDE, 4), np.uint8)
    cv2.fillPoly(
        rgba, [_fixed(canonical.UV[canonical.OVAL])], (236, 222, 212, 255), shift=_SUBPIXEL_BITS
    )
    masks = cv2.split(cv2.resize(feature_masks(), (SIDE, SIDE)))
    for mask, color in zip(masks, _FEATURE_COLORS, strict=True):
        rgba[mask > 127, :3] = color
    edges = list(_fixed(canonical.UV[canonical.TRIANGLES]))
    cv2.polylines(rgba, edges, True, (110, 100, 104, 255), 1, cv2.LINE_AA, _SUBPIXEL_BITS)
    for text, x in (("their right", 12), ("their left", SIDE - 124)):
        cv2.putText(rgba, text, (x, 30), cv2.FONT_HERSHEY_SIMPLEX, 0.8, (128, 128, 128, 255), 2)
    return rgba


def starter_paint() -> Pixels:
    rgba = np.zeros((SIDE, SIDE, 4), np.uint8)
    stripe = spline(3, 8) @ [(0.12, 0.475), (0.21, 0.51), (0.31, 0.505)]
    for row, color in enumerate([(235, 60, 110), (255, 200, 50), (40, 170, 235)]):
        half = stripe + np.array([0.012, 0.038]) * row
        both = [_fixed(half), _fixed(half * (-1, 1) + (1, 0))]
        cv2.polylines(rgba, both, False, (*color, 255), 26, cv2.LINE_AA, _SUBPIXEL_BITS)
    star = np.resize([0.055, 0.024], 10) * np.exp(2j * np.pi * np.arange(10) / 10)
    points = _fixed(np.c_[0.5 + star.imag, 0.215 - star.real])
    cv2.fillPoly(rgba, [points], (255, 200, 50, 255), cv2.LINE_AA, _SUBPIXEL_BITS)
    return cv2.cvtColor(rgba, cv2.COLOR_mRGBA2RGBA)


def head_glb() -> bytes:
    """The head that hides props, in metres, with an empty node at each anchor."""
    anchors = (Node(name, 0, affine(1.0, point)) for name, point in ANCHORS.items())
    mesh = Mesh("head", (_primitive(head.VERTICES, head.TRIANGLES),))
    clay = Material("clay", (0.6, 0.6, 0.6, 1))
    return encode_glb(Model((Node("head", mesh=0), *anchors), (mesh,), (clay,)))


def starter_prop_glb() -> bytes:
    cone = trimesh.creation.revolve([(0.036, 0), (0.019, 0.04), (0.002, 0.08)], sections=32)
    ball = trimesh.creation.icosphere(2, 0.01)
    brim = trimesh.creation.torus(0.036, 0.005, 24, 8)
    upright = np.array([(1, 0, 0), (0, 0, -1), (0, 1, 0)])  # trimesh builds about z
    parts = tuple(
        _primitive(shape.vertices @ upright + (0, height, 0), shape.faces, material)
        for shape, height, material in ((cone, 0, 0), (ball, 0.082, 1), (brim, 0, 1))
    )
    materials = Material("paper", roughness=0.5), Material("trim", (1, 0.85, 0.45, 1))
    return encode_glb(Model((Node("hat", mesh=0),), (Mesh("hat", parts),), materials))


def _primitive(vertices: Floats, triangles: Ints, material: int = 0) -> Primitive:
    return Primitive(vertices, smooth_normals(vertices, triangles), triangles, material)


def _fixed(uv: Floats) -> Ints:
    points: Ints = np.rint((uv * SIDE - 0.5) * 2**_SUBPIXEL_BITS).astype(np.int32)
    return points
