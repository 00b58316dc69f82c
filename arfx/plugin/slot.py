"""One effect in a running pipeline: its values, its parts, and whether it still works."""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any

from arfx.avatar.wearer import Wearer
from arfx.errors import ArfxError
from arfx.plugin.effect import Effect
from arfx.plugin.layer_tables import OVERLAY_STAGES
from arfx.plugin.layers import make_layers
from arfx.plugin.loader import blaming, effect_class
from arfx.plugin.manifest import Package
from arfx.plugin.spec import EffectSpec
from arfx.render.canvas import Canvas
from arfx.scene import Scene

_WATCHED_FILES = 500


@dataclass
class _Version:
    package: Package
    spec: EffectSpec
    parts: list[Effect]
    proven: bool = False  # it has drawn a face without failing

    @property
    def hides(self) -> bool:
        return any(part.hides for part in self.parts)


class Slot:
    def __init__(self, spec: EffectSpec, canvas: Canvas) -> None:
        self.error: ArfxError | None = None  # why it is switched off
        self._canvas = canvas
        self._closed = False
        self._wearer = Wearer()
        self._now = self._create(spec.package(), spec)
        self._last_good: _Version | None = None
        self._stamp = self._files_stamp()

    @property
    def package(self) -> Package:
        return self._now.package

    @property
    def spec(self) -> EffectSpec:
        return self._now.spec

    @property
    def parts(self) -> list[Effect]:
        """Its layers, then its Python. Each runs in its own stage."""
        return self._now.parts

    @property
    def name(self) -> str:
        return self.package.name

    @property
    def values(self) -> dict[str, Any]:
        """Every parameter's present value; `package.params` declares them."""
        return self.package.values(self.spec.params)

    @property
    def hides(self) -> bool:
        return self._now.hides

    @property
    def shows_camera(self) -> bool:
        uncovered = self.error is not None and not self.hides
        return uncovered or all(part.shows_camera for part in self.parts)

    @property
    def occluded(self) -> bool:
        """Erasing part of a disguise would show the face, so what hides is never occluded."""
        overlays = any(part.stage in OVERLAY_STAGES and part.occlusion for part in self.parts)
        wanted = self.spec.occlusion and self.package.manifest.occlusion
        return wanted and overlays and not self.hides

    @property
    def needs(self) -> frozenset[str]:
        return frozenset({"occlusion"} if self.occluded else ()).union(
            *(p.needs for p in self.parts)
        )

    def has_lost_its_face(self, part: Effect, view: Scene) -> bool:
        """It is a disguise with no code for that, and its wearer may be in view, untracked."""
        on_faces = part.follows_faces or part.stage in OVERLAY_STAGES
        if not (part.hides and on_faces) or any(p.sees_every_frame for p in self.parts):
            return False
        self._wearer.find(view)
        return self._wearer.exposed

    def set(self, name: str, value: Any) -> None:
        """Change a parameter. On an error nothing changes. A preset resets what it names."""
        if self._closed:
            raise ArfxError(f"{self.name} is no longer in a pipeline")
        change = self.package.parse({name: value})
        reset = self.package.manifest.presets.get(change.get("preset", ""), {})
        kept = {key: old for key, old in self.spec.params.items() if key not in reset}
        spec = replace(self.spec, params=kept | change)
        values, before = self.package.values(spec.params), self.values
        changed = {key: value for key, value in values.items() if value != before[key]}
        if self.error or any(self.package.params[key].needs_setup for key in changed):
            version = self._create(self.package, spec)
            self.close()
            self._now, self._last_good, self.error, self._closed = version, None, None, False
            self._stamp = self._files_stamp()
            return
        try:
            self._give(changed)
        except ArfxError:
            with suppress(ArfxError):
                self._give({key: before[key] for key in changed})
            raise
        self._now.spec = spec

    def _give(self, values: dict[str, Any]) -> None:
        with self._canvas.current(), blaming(self.package):
            for part in self.parts:
                part.set_params(values)

    def reload_if_changed(self) -> bool:
        """Load it again if any of its files was saved. On an error it runs on as it was."""
        before, self._stamp = self._stamp, self._files_stamp()
        if before == self._stamp:
            return False
        with blaming(self.package):
            package = Package(self.package.path.parent, self.name)
        kept = {key: value for key, value in self.spec.params.items() if key in package.params}
        version = self._create(package, replace(self.spec, params=kept))
        if self.error is None and (self._now.proven or self._last_good is None):
            self._now, self._last_good = self._last_good or version, self._now
        if self._now is not version:
            self._close(self._now)
        self._now, self.error = version, None
        return True

    def drew_a_face(self) -> None:
        self._now.proven = True

    def fail(self, error: ArfxError) -> None:
        """Go back to the version before a reload, or else switch off."""
        if self._last_good is None or (self.hides and not self._last_good.hides):
            self.error = error
            return
        failed, self._now, self._last_good = self._now, self._last_good, None
        self._close(failed)
        for name, value in failed.spec.params.items():  # what was chosen since the reload
            with suppress(ArfxError):  # the older version may not take it
                self.set(name, value)

    def close(self) -> None:
        self._closed = True
        for version in filter(None, (self._now, self._last_good)):
            self._close(version)

    def _close(self, version: _Version) -> None:
        # It is on its way out: a fault here must not stop what takes its place.
        for part in version.parts:
            with self._canvas.current(), suppress(Exception):
                part.close()

    def _create(self, package: Package, spec: EffectSpec) -> _Version:
        if spec.data_only and package.manifest.python:
            raise ArfxError(
                f"{package.folder}: this effect holds Python. If you trust it, name it with -e"
            )
        spec = replace(spec, params=package.parse(spec.params))
        given = package, self._canvas, package.values(spec.params)
        with self._canvas.current(), blaming(package):
            parts = make_layers(*given)
            if package.manifest.python:
                parts.append(effect_class(package, package.manifest.python)(*given))
            for part in parts:
                self._canvas.reset_state()
                part.setup(self._canvas)
        return _Version(package, spec, parts)

    def _files_stamp(self) -> list[tuple[Path, int, int]]:
        named = [value for value in self.spec.params.values() if isinstance(value, Path)]
        stamp = []
        for path in [*islice(_files_in(self.package.folder), _WATCHED_FILES), *named]:
            with suppress(OSError):  # editors delete a file in the course of saving it
                status = path.stat()
                stamp.append((path, status.st_mtime_ns, status.st_size))
        return stamp


def _files_in(folder: Path) -> Iterator[Path]:
    for root, folders, files in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__")))
        yield from (Path(root, name) for name in sorted(files) if not name.startswith("."))
