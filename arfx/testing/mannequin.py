"""The picture that goes with a scripted scene."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache

import cv2
import numpy as np

from arfx import canonical, gestures
from arfx.geometry import Box, Floats, Ints, Pixels, transform
from arfx.gltf.rotation import affine, from_angles
from arfx.media.frame import Frame
from arfx.plugin.params import Color
from arfx.render.canvas import Canvas
from arfx.render.face_chart import SIDE, feature_masks
from arfx.render.painting import Painting
from arfx.render.shapes import SKIN_TRIANGLES, grid, spline, unit
from arfx.render.solid import head
from arfx.resources import SHADERS
from arfx.scene import Face, Hand, Mask, Scene
from arfx.testing.actor import SKIN_TONES, Actor
from arfx.testing.expressions import IRIS_RADIUS

_PLAIN, _FACE, _EYE, _MOUTH, _HAIR = range(5)  # as in mannequin.frag
_SAMPLES = 2  # across each pixel
_SHIRT = Color(62, 104, 122)
_UV = np.vstack([canonical.UV, np.zeros((len(head.VERTICES) - len(canonical.UV), 2))])
_HEAD = np.vstack([SKIN_TRIANGLES, head.TRIANGLES[len(canonical.TRIANGLES) :]])
_OPENINGS = canonical.TRIANGLES[~(canonical.TRIANGLES[:, None] == SKIN_TRIANGLES).all(2).any(1)]
_IS_MOUTH = canonical.VERTICES[_OPENINGS[:, 0], 1] < 0


class Mannequin:
    def __init__(self) -> None:
        self._canvas = canvas = Canvas()
        with canvas.current():
            self._shader = canvas.shader(SHADERS / "mannequin.frag")
            self._shader.set(
                features=canvas.gl.texture((SIDE, SIDE), 4, feature_masks()),
                details=canvas.gl.texture((SIDE, SIDE), 3, _details()),
            )

    def close(self) -> None:
        self._canvas.close()

    def photograph(self, scene: Scene, actors: Mapping[int, Actor]) -> tuple[Pixels, Mask, Mask]:
        """The picture, the people in it, and the hands in front of them."""
        canvas, size = self._canvas, (scene.width, scene.height)
        skins = {id: Color.parse(SKIN_TONES.get(a.skin, a.skin)) for id, a in actors.items()}
        with canvas.current():
            painting = Painting(canvas, Frame.of(_room(*np.multiply(size, _SAMPLES))))
            canvas.use_depth(canvas.frame.box)
            for face in scene.faces:
                self._draw_person(face, head.face_points(face, scene.camera), skins[face.id])
            people: Pixels = np.zeros(canvas.frame.planes[0].shape[:2], np.uint8)
            for box in canvas.touched:
                people[box.slices] = canvas.coverage(box) * 255
            large = painting.result().to_rgb().copy()
        hands: Pixels = np.zeros_like(people)
        for hand in scene.hands:
            _draw_hand(
                large, hands, replace(hand, landmarks=hand.landmarks * _SAMPLES), skins[hand.id]
            )
        rgb, people, hands = (
            cv2.resize(layer, size, interpolation=cv2.INTER_AREA)
            for layer in (large, cv2.max(people, hands), hands)
        )
        rgb.flags.writeable = False
        return rgb, Mask(people, np.eye(2, 3)), Mask(hands, np.eye(2, 3))

    def _draw_person(self, face: Face, points: Floats, skin: Color) -> None:
        right, left = (points[marks[0]] * 1000 for marks in canonical.IRIS.values())
        self._shader.set(
            **{f"light_{name}": value for name, value in face.light._asdict().items()},
            iris=(left[0], left[1], IRIS_RADIUS * 1000),
            apart=left[0] - right[0],
            lower_lip=points[14, 1] * 1000,
        )
        vertices = head.head_vertices(points)
        normals = smooth_normals(vertices, _HEAD)
        self._draw(_FACE, face.pose, vertices, normals, _HEAD, skin)
        ahead = np.tile((0.0, 0, 1), (len(vertices), 1))
        self._draw(_EYE, face.pose, vertices, ahead, _OPENINGS[~_IS_MOUTH], skin)
        self._draw(_MOUTH, face.pose, vertices, ahead, _OPENINGS[_IS_MOUTH], skin)
        self._draw(_HAIR, face.pose, *_ellipsoid((0, 32, -35), (83, 106, 109)), skin)
        for side in (1, -1):
            ear = affine(from_angles(-0.6 * side, 0.15), (side * 0.078, 0.004, -0.04))
            self._draw(_PLAIN, face.pose @ ear, *_ellipsoid((0, 0, 0), (7, 27, 16)), skin)
        # The body stays upright, under the point that the head turns about.
        body = affine(1.0, transform(face.pose, np.array([0, -0.04, -0.04])))
        shaded = Color(*(round(0.9 * value) for value in skin))
        self._draw(_PLAIN, body, *_ellipsoid((0, -80, 0), (54, 150, 54)), shaded)
        self._draw(_PLAIN, body, *_ellipsoid((0, -205, -10), (215, 125, 100)), _SHIRT)
        self._draw(_PLAIN, body, *_ellipsoid((0, -440, -10), (240, 330, 110)), _SHIRT)

    def _draw(
        self,
        part: int,
        pose: Floats,
        points: Floats,
        normals: Floats,
        triangles: Ints,
        color: Color,
    ) -> None:
        seen = transform(pose, points)
        self._shader.set(part=part, color=color.linear)
        self._shader.draw(
            np.c_[self._canvas.camera.project(seen), -1000 * seen[:, 2]],
            triangles,
            normal=normals @ pose[:3, :3].T,
            place=points * 1000,
            uv=_UV if part == _FACE else 0,
        )


def smooth_normals(vertices: Floats, triangles: Ints) -> Floats:
    normals = np.zeros_like(vertices)
    a, b, c = vertices[triangles.T]
    np.add.at(normals, triangles, np.cross(b - a, c - a)[:, None])
    return unit(normals * 1e6)


def _ellipsoid(centre: tuple[int, ...], radii: tuple[int, ...]) -> tuple[Floats, Floats, Ints]:
    """From millimetres, its points in metres, its normals and its triangles."""
    down, around = np.mgrid[0 : np.pi : 25j, 0 : 2 * np.pi : 41j].reshape(2, -1)
    sphere = np.c_[np.sin(down) * np.cos(around), np.cos(down), np.sin(down) * np.sin(around)]
    return (sphere * radii + centre) / 1000, unit(sphere / radii), grid(25, 41)


@cache
def _details() -> Pixels:
    dark, blush = np.zeros((2, SIDE, SIDE), np.uint8)

    def line(marks: list[int], value: int, width: int) -> None:
        curve = spline(len(marks), 4) @ canonical.UV[marks] * SIDE * 16 - 8
        cv2.polylines(dark, [curve.astype(np.int32)], False, value, width, cv2.LINE_AA, 4)

    for side in canonical.UPPER_LID:
        line(canonical.LOWER_LID[side], 110, 2)
        line(canonical.UPPER_LID[side], 255, 4)
    for marks in (canonical.UPPER_LIP_INNER, canonical.LOWER_LIP_INNER):
        line(marks, 170, 2)
    for marks in ([60, 79], [290, 309]):
        line(marks, 200, 6)
    for mark in (50, 280):
        cv2.circle(blush, (canonical.UV[mark] * SIDE).astype(int).tolist(), 36, 255, -1)
    mottling = np.random.default_rng(0).integers(0, 256, (SIDE, SIDE), np.uint8)
    layers = (dark, 0.8), (blush, 20), (mottling, 1.2)
    return cv2.merge([cv2.GaussianBlur(layer, (0, 0), sigma) for layer, sigma in layers])


def _room(width: int, height: int) -> Pixels:
    """A wall with two pictures on it, so that a blur or a grade has something to change."""
    wall = np.array([[(214, 216, 218)], [(176, 180, 188)]], np.uint8)
    room = cv2.resize(wall, (width, height))
    for edges, color in (
        ((0.04, 0.1, 0.2, 0.36), (142, 168, 146)),
        ((0.82, 0.16, 0.96, 0.34), (204, 164, 128)),
    ):
        box = Box(*np.multiply(edges, (width, height) * 2).astype(int).tolist())
        room[box.slices] = color
        cv2.rectangle(room, box[:2], box[2:], (240, 238, 232), max(height // 120, 1))
    return room


def _draw_hand(rgb: Pixels, mask: Pixels, hand: Hand, skin: Color) -> None:
    points = hand.landmarks[:, :2].astype(np.int32)
    width = max(round(gestures.palm_length(hand.landmarks) / 5), 2)
    palm = points[[gestures.WRIST, 1, 2, *gestures.KNUCKLES]]
    fingers = [points[finger] for finger in gestures.FINGERS[::-1]]
    for outline, closed in [(cv2.convexHull(palm), True), *((f, False) for f in fingers)]:
        edge, flesh = (np.multiply(skin, shade).tolist() for shade in (0.74, 0.95))
        for target, color, thickness in ((rgb, edge, 1.1), (rgb, flesh, 0.85), (mask, 255, 1.1)):
            if closed:
                cv2.fillPoly(target, [outline], color)
            cv2.polylines(target, [outline], closed, color, round(width * thickness))
