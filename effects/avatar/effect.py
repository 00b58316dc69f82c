"""A character that follows the face, over the wearer's head or on its own."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from arfx.avatar.framing import Framer
from arfx.avatar.performance import Performance, facing_camera
from arfx.avatar.performer import Performer
from arfx.avatar.puppet import Puppet
from arfx.avatar.rig import load_rig
from arfx.avatar.wearer import Wearer
from arfx.geometry import Floats
from arfx.gltf.limits import within
from arfx.gltf.rotation import affine, from_angles
from arfx.plugin import Canvas, Color, Effect, Face, Frame, Scene
from arfx.render.solid.renderer import ModelRenderer
from arfx.scene import Light, Rgb

from .backdrop import Backdrop, obscured
from .cover import covers

_MATERIALS = {"skin": "skin", "hair": "hair", "eyes": "iris", "clothes": "clothes"}
_HEAD_HEIGHT = 0.27  # metres
_HEAD_MIDDLE = np.array([0.0, 0.02, -0.03])
_STUDIO = Light()
_ROOM_SHARE = 0.6  # of a head's light; the rest is the studio's, so it reads in a dim room


class _Actor:
    """One copy of the avatar, and the face that it last followed."""

    def __init__(self, puppet: Puppet, performer: Performer) -> None:
        self.puppet, self.performer = puppet, performer
        self.face: Face | None = None

    def last_face(self, scene: Scene) -> Face | None:
        return None if scene.cut or scene.time is None else self.face


class Avatar(Effect):
    def setup(self, canvas: Canvas) -> None:
        params = self.params
        self._rig = rig = load_rig(params.model or "person", params.map)
        self._alone = params.background not in ("camera", None)
        self._wearer = Wearer()
        with within(params.model):
            self._lead = self._actor()
        self._others: dict[int, _Actor] = {}
        if self._alone:
            self.needs, self.shows_camera = frozenset(), False
            self._backdrop, self._framer = Backdrop(params.background), Framer(rig)
            shown = self._framer.in_reach(params.framing, params.size, params.lift)
        else:
            shown = rig.head
        self._renderer = ModelRenderer(canvas, rig.anatomy.cut(shown), direct=True)

    def set_params(self, values: Mapping[str, Any]) -> None:
        super().set_params(values)
        for actor in (self._lead, *self._others.values()):
            actor.puppet.recolor(self._colors())

    def process(self, frame: Frame, scene: Scene) -> tuple[Frame, Scene]:
        self._wearer.find(scene)
        if self._alone:
            return self._backdrop.replacing(frame), replace(scene, faces=(), person=None)
        return obscured(frame) if self._wearer.exposed else frame, scene

    def draw(self, canvas: Canvas, scene: Scene) -> None:
        if self._alone:
            self._draw_alone(canvas, scene)
            return
        wearer = self._wearer.face
        self._others = {
            face.id: self._others.get(face.id) or self._actor()
            for face in scene.faces
            if face is not wearer
        }
        far_to_near = sorted(scene.faces, key=lambda face: face.pose[2, 3])
        actors = [self._lead if face is wearer else self._others[face.id] for face in far_to_near]
        before = [actor.last_face(scene) for actor in actors]
        for patch in covers(canvas.frame, zip(far_to_near, before, strict=True)):
            canvas.paste(patch)
        for actor, face in zip(actors, far_to_near, strict=True):
            self._draw_head(actor, face, scene)
        if not scene.faces:
            self._draw_head(self._lead, None, scene)

    def _draw_alone(self, canvas: Canvas, scene: Scene) -> None:
        performance = self._performance(self._lead, self._wearer.face, scene)
        view = self._framer.view(
            canvas.camera, self.params.framing, self.params.size, self.params.lift
        )
        pose = self._lead.puppet.pose(performance, scene.time)
        self._renderer.draw(view.to_camera, pose, light=_STUDIO, focal=view.focal)

    def _draw_head(self, actor: _Actor, face: Face | None, scene: Scene) -> None:
        """Without a face, the head stays where it was and eases to idle."""
        actor.face = face or actor.last_face(scene)
        performance = self._performance(actor, face, scene)
        pose = actor.puppet.pose(performance, scene.time)
        turned = from_angles(*performance.turn)
        if actor.face is None:
            middle = np.array([0, 0, -2 * _HEAD_HEIGHT * scene.camera.focal / min(scene.camera)])
        else:
            middle = actor.face.pose[:3] @ (*_HEAD_MIDDLE, 1)
            turned = facing_camera(actor.face) @ turned
        fitted = (0, self.params.lift * _HEAD_HEIGHT, 0) - _HEAD_MIDDLE * self.params.size
        to_camera = affine(turned, middle) @ affine(self.params.size, fitted)
        light = _softened(actor.face.light) if actor.face else _STUDIO
        self._renderer.draw(to_camera @ actor.puppet.to_head(pose), pose, light=light)

    def _performance(self, actor: _Actor, face: Face | None, scene: Scene) -> Performance:
        performance = actor.performer.follow(face, scene.time)
        return performance.mirrored() if self.params.mirror else performance

    def _actor(self) -> _Actor:
        held = {self.params.expression: self.params.amount} if self.params.expression else {}
        puppet = Puppet(self._rig, held)
        puppet.recolor(self._colors())
        # Over the video a head must be in step at once; alone it can glide back from idle.
        return _Actor(puppet, Performer(glides=self._alone))

    def _colors(self) -> dict[str, Rgb]:
        """A colour left at its default leaves the model's own."""
        return {
            material: color.linear
            for name, material in _MATERIALS.items()
            if (color := getattr(self.params, name))
            != Color.parse(self.package.params[name].default)
        }


def _softened(light: Light) -> Light:
    def mix(room: Rgb, studio: Rgb) -> Rgb:
        mixed: Floats = np.multiply(room, _ROOM_SHARE) + np.multiply(studio, 1 - _ROOM_SHARE)
        red, green, blue = mixed.tolist()
        return red, green, blue

    return light._replace(
        key=mix(light.key, _STUDIO.key), ambient=mix(light.ambient, _STUDIO.ambient)
    )
