"""One effect in a running pipeline: its values, its instance, and whether it still works."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from arfx.errors import ArfxError
from arfx.plugin.effect import Effect
from arfx.plugin.loader import blaming, effect_class
from arfx.plugin.manifest import OVERLAY_STAGES, Package
from arfx.plugin.spec import EffectSpec
from arfx.render.canvas import Canvas


class Slot:
    def __init__(self, spec: EffectSpec, canvas: Canvas) -> None:
        self.package = spec.package()
        self.spec = replace(spec, params=self.package.parse(spec.params))
        self.error: ArfxError | None = None  # why it is switched off
        self._canvas = canvas
        self.effect = self._create(self.package, self.values)

    @property
    def name(self) -> str:
        return self.package.name

    @property
    def values(self) -> dict[str, Any]:
        """Every parameter's present value; `package.params` declares them."""
        return self.package.values(self.spec.params)

    @property
    def occluded(self) -> bool:
        """Erasing part of a disguise would show the face, so what hides is never occluded."""
        manifest = self.package.manifest
        wanted = self.spec.occlusion and manifest.occlusion and manifest.stage in OVERLAY_STAGES
        return wanted and not self.effect.hides

    @property
    def needs(self) -> frozenset[str]:
        return self.effect.needs | ({"occlusion"} if self.occluded else set())

    def set(self, name: str, value: Any) -> None:
        """Change a parameter. On an error nothing changes. A preset resets what it names."""
        change = self.package.parse({name: value})
        reset = self.package.manifest.presets.get(change.get("preset", ""), {})
        kept = {key: old for key, old in self.spec.params.items() if key not in reset}
        self.configure(replace(self.spec, params=kept | change))

    def configure(self, spec: EffectSpec) -> None:
        """Take another spec of the same effect, setting it up afresh only if that is needed."""
        spec = replace(spec, params=self.package.parse(spec.params))
        values, before = self.package.values(spec.params), self.values
        changed = {key: value for key, value in values.items() if value != before[key]}
        if self.error or any(self.package.params[key].needs_setup for key in changed):
            self._replace(self._create(self.package, values))
        else:
            with self._canvas.current():
                self.effect.set_params(changed)
        self.spec = spec

    def close(self) -> None:
        with self._canvas.current(), blaming(self.package):
            self.effect.close()

    def _replace(self, effect: Effect) -> None:
        self.close()
        self.effect, self.error = effect, None

    def _create(self, package: Package, values: Mapping[str, Any]) -> Effect:
        with self._canvas.current(), blaming(package):
            self._canvas.reset_state()
            effect = effect_class(package)(package, self._canvas, values)
            effect.setup(self._canvas)
        return effect
