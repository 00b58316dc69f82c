"""A 3D model on an anchor, behind the head wherever the head is nearer."""

from dataclasses import replace

import numpy as np

from arfx.errors import ArfxError, suggest
from arfx.gltf.load import load_model
from arfx.gltf.model import Pose
from arfx.gltf.rotation import affine, from_angles
from arfx.plugin.anchors import Spring, anchor_matrix
from arfx.plugin.layer_tables import Prop
from arfx.plugin.layers.base import Layer
from arfx.render.canvas import Canvas
from arfx.render.solid.renderer import ModelRenderer
from arfx.scene import Face, Scene


class PropLayer(Layer[Prop]):
    def setup(self, canvas: Canvas) -> None:
        self.needs |= {"light"}
        model = load_model(path := self.file(self.table.model))
        names = [material.name for material in model.materials]
        wanted = self.table.material
        # A model that the user brings keeps its colours if it has no such material.
        if wanted is not None and wanted not in names and path.is_relative_to(self.package.folder):
            raise ArfxError(f"{path}: no material is called {wanted!r}. {suggest(wanted, names)}")
        self._rest = model.rest_pose()
        self._renderer = ModelRenderer(canvas, model, direct=self.table.direct)

    def draw(self, canvas: Canvas, scene: Scene) -> None:
        table = self.table
        for owner in self.owners(scene, table.anchor):
            if (scale := self.number(table.scale)) <= 0:
                continue
            turn = from_angles(*np.radians(self.numbers(table.rotation)))
            placed = anchor_matrix(owner, canvas.camera, table.anchor, table.fit)
            placed = placed @ affine(turn, self.numbers(table.offset) / 1000)
            if spring := self.number(table.spring):
                placed = self.state(owner, Spring).bend(placed, self.elapsed, spring)
            face = owner if isinstance(owner, Face) else None
            light = self.light(owner)
            self._renderer.draw(placed @ affine(scale), self._pose(), light=light, hidden_by=face)

    def _pose(self) -> Pose:
        if self.table.tint is None:
            return self._rest
        red, green, blue, _ = self.color(self.table.tint).tolist()
        materials = (
            replace(material, color=(red, green, blue, material.color[3]))
            if self.table.material in (None, material.name)
            else material
            for material in self._rest.materials
        )
        return replace(self._rest, materials=tuple(materials))
