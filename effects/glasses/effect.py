"""Glasses that rest on the nose, in true size."""

from dataclasses import replace

import numpy as np

from arfx import canonical
from arfx.errors import ArfxError
from arfx.gltf.model import Material
from arfx.media.color import to_linear
from arfx.plugin import Canvas, Effect, Face, Scene
from arfx.render.solid.head import face_points
from arfx.render.solid.renderer import ModelRenderer
from arfx.scene import Rgb
from arfx.tracking.chart import colors_at
from arfx.tracking.size import HeadSize

from . import finish
from .fitting import TEMPLE_END, load_pair
from .shadow import Shadow
from .wearer import Wearer

REMEMBERED = 8
USUALLY_METAL = ("round", "aviator")
# Ears and hair are not tracked, so a temple fades out where it passes behind the ear.
BEHIND_EAR, FADE = -0.049, 0.011
AROUND_EYES = [index for lid in canonical.LOWER_LID.values() for index in lid] + [
    118,
    347,
    223,
    443,
]


class Glasses(Effect):
    def setup(self, canvas: Canvas) -> None:
        params = self.params
        if 0 < params.pupil_distance < 40:
            raise ArfxError("glasses: pupil_distance is in millimetres, 40 to 80, or 0 to measure")
        if params.model:
            self.pair = load_pair(params.model)
            model = self.pair.model
        else:
            usual = "metal" if params.frame in USUALLY_METAL else "acetate"
            material = usual if params.material == "usual" else params.material
            path = self.package.file(f"frames/{params.frame}-{material}.glb")
            self.pair = load_pair(path, fitted=True)
            model = finish.dressed(self.pair.model, params.lens)
        self.shadow = Shadow(canvas, self.pair)
        self.colors: tuple[object, ...] = ()
        self.pose = model.rest_pose()
        self.recolor()
        self.renderer = ModelRenderer(
            canvas, replace(model, materials=self.pose.materials), thin=True
        )
        self.renderer.occluder = self.shadow
        self.wearers: dict[int, tuple[Wearer, HeadSize]] = {}

    def recolor(self) -> None:
        colors = self.params.color, self.params.lens_color
        if colors != self.colors:
            self.colors, plain = colors, self.pair.model.materials
            materials = plain if self.params.model else tuple(map(self.finished, plain))
            self.pose = replace(self.pose, materials=materials)
            self.colored = any(m.transmission and np.ptp(m.color[:3]) > 0.01 for m in materials)
            self.shadow.cast_by(materials)

    def finished(self, material: Material) -> Material:
        params = self.params
        match material.name:
            case "acetate":
                return finish.acetate(material, params.color.linear, params.pattern)
            case "metal":
                return finish.metal(material, params.color.linear, params.metal)
            case "lens":
                return finish.glass(material, params.lens_color.linear, params.lens)
        return material

    def draw(self, canvas: Canvas, scene: Scene) -> None:
        self.recolor()
        if scene.cut or scene.time is None:
            self.wearers.clear()
        for face in scene.faces:
            known = self.wearers.pop(face.id, None)
            self.wearers[face.id] = known or (Wearer(), HeadSize(self.params.pupil_distance))
        # Someone who looks away for a moment keeps their fit.
        self.wearers = dict(list(self.wearers.items())[-len(scene.faces) - REMEMBERED :])
        super().draw(canvas, scene)

    def draw_face(self, canvas: Canvas, face: Face) -> None:
        params, (wearer, head) = self.params, self.wearers[face.id]
        wearer.see(face_points(face, canvas.camera), canvas.frame.time)
        scale = face.scale
        if params.pupil_distance:
            scale = head.update(face.landmarks, face.pose, canvas.camera)
        size = (params.width / 1000 / self.pair.width or 1) / scale
        seat = wearer.seat(self.pair, size, params.lift / 1000 / scale)
        self.shadow.place(seat, params.shadow)
        gone = max((BEHIND_EAR - seat.to_head[2, 3]) / size, TEMPLE_END)
        self.renderer.draw(
            face.pose @ seat.to_head,
            replace(self.pose, weights={0: seat.bends}),
            light=face.light,
            hidden_by=face,
            behind=self.behind_lenses(face) if self.colored else (0, 0, 0),
            fade=(gone + FADE, gone),
        )

    def behind_lenses(self, face: Face) -> Rgb:
        """One mean colour, never the picture: glasses over an avatar must not show the eyes."""
        places = face.landmarks[None, AROUND_EYES, :2].astype(np.float32)
        red, green, blue = 0.6 * to_linear(
            colors_at(self.canvas.frame, places)[0].mean(axis=0) / 255
        )
        return red, green, blue
