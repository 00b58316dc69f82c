"""What every declared layer shares: reading its keys, which may name parameters."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, Generic, TypeVar

import numpy as np

from arfx.errors import ArfxError
from arfx.geometry import Floats
from arfx.plugin.effect import Effect
from arfx.plugin.layer_tables import HAND_ANCHORS, LayerTable, Lut
from arfx.plugin.manifest import Package
from arfx.plugin.params import Color
from arfx.render.canvas import Canvas
from arfx.scene import Face, Hand, Light, Scene

Declared = TypeVar("Declared", bound=LayerTable)


class Layer(Effect, Generic[Declared]):
    def __init__(
        self, package: Package, canvas: Canvas, values: Mapping[str, Any], table: Declared
    ) -> None:
        super().__init__(package, canvas, values)
        self.table = table
        self.stage = package.stage_of(table)
        self.occlusion = getattr(table, "anchor", None) not in HAND_ANCHORS

    @property
    def follows_faces(self) -> bool:
        return not isinstance(self.table, Lut) and getattr(self.table, "area", None) != "frame"

    @property
    def sees_every_frame(self) -> bool:
        return False

    def number(self, value: float | str) -> float:
        return float(self._value(value))

    def numbers(self, values: Iterable[float | str]) -> Floats:
        return np.array([self.number(value) for value in values])

    def color(self, value: str, opacity: float | str = 1) -> Floats:
        """Premultiplied linear RGBA."""
        alpha = min(max(self.number(opacity), 0), 1)
        return np.array([part * alpha for part in (*Color.parse(self._value(value)).linear, 1)])

    def file(self, value: str) -> Path:
        if not value.startswith("$"):
            return self.package.file(value)
        chosen = self._value(value)
        if isinstance(chosen, Path):
            return chosen
        # A word among a file parameter's choices names one of the effect's own files.
        extensions = self.package.params[value[1:]].extensions
        if not chosen or not extensions:
            raise ArfxError(f"{self.package.name}: choose a file with {value[1:]}=FILE")
        return self.package.file(f"{chosen}{extensions[0]}")

    def owners(self, scene: Scene, anchor: str | int) -> Iterator[Face | Hand]:
        """Everyone who has this anchor, with the parameters following each in turn."""
        if anchor in HAND_ANCHORS:
            yield from scene.hands
            return
        for face in sorted(scene.faces, key=lambda face: face.pose[2, 3]):
            self.follow(face)
            yield face

    def light(self, owner: Face | Hand) -> Light:
        """A hand is in the light of the first face."""
        faces = (owner,) if isinstance(owner, Face) else self.scene.faces
        return faces[0].light if faces else Light()

    def _value(self, value: Any) -> Any:
        is_name = isinstance(value, str) and value.startswith("$")
        return getattr(self.params, value[1:]) if is_name else value
