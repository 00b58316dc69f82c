"""What a user asks for: `lipstick:color=#b0203a,finish=gloss`."""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

from arfx.errors import ArfxError
from arfx.plugin.catalog import find_installed, unknown_effect
from arfx.plugin.manifest import FILE_NAME, HOST_KEYS, Package
from arfx.plugin.params import Param, expand_home, is_file
from arfx.scene import Scene

# A colon or comma counts only before `key=`, so paths may hold either.
_KEY = r"\s*(?=[A-Za-z_][\w.-]*\s*=)"
_SECONDS = Param("float", range=(0, 1e7))


@dataclass(frozen=True)
class EffectSpec:
    name: str  # an installed effect's name, or a folder's path
    params: Mapping[str, Any] = field(default_factory=dict)
    faces: frozenset[int] | None = None  # ids; None is everyone
    start: float = -math.inf  # seconds
    end: float = math.inf
    occlusion: bool = True
    # Someone else's folder, which may not run Python even if it gains some later.
    data_only: bool = field(default=False, compare=False)

    @classmethod
    def of(cls, name: str, values: Mapping[str, Any]) -> Self:
        """Split the host's keys from the effect's own parameters."""
        spec = cls(name, {key: value for key, value in values.items() if key not in HOST_KEYS})
        parsers: dict[str, Callable[[Any], Any]] = {"faces": _ids, "occlusion": Param("bool").parse}
        for key in (key for key in HOST_KEYS if key in values):
            try:
                spec = replace(spec, **{key: parsers.get(key, _SECONDS.parse)(values[key])})
            except ArfxError as error:
                raise ArfxError(f"{name}: {key}={values[key]}: {error}") from None
        if spec.start >= spec.end:
            raise ArfxError(f"{name}: start={spec.start:g} must be before end={spec.end:g}")
        return spec

    def view(self, scene: Scene) -> Scene | None:
        """The scene as this effect may see it; None outside its time range."""
        if not self.start <= (scene.time or 0) < self.end:
            return None
        if self.faces is None:
            return scene
        return replace(scene, faces=tuple(face for face in scene.faces if face.id in self.faces))

    def package(self) -> Package:
        """An installed name wins over a folder of that name, whose Python needs a real path."""
        path = expand_home(self.name)
        is_bare = path.name == self.name
        if is_bare and (installed := find_installed(self.name)):
            return installed
        if path.name == FILE_NAME:
            path, is_bare = path.parent, False
        if self.name and is_file(path / FILE_NAME):
            package = Package(path)
            if is_bare and package.manifest.python:
                raise ArfxError(f"{path}: this folder holds Python; to run it, name it ./{path}")
            return package
        if not is_bare:
            raise ArfxError(f"{self.name}: not an effect's folder: there is no {FILE_NAME} in it")
        if ":" in self.name:
            raise ArfxError(f"{self.name}: write parameters as EFFECT:key=value,key=value")
        raise unknown_effect(self.name)


def split(text: str) -> tuple[str, dict[str, str]]:
    """A typed effect as its name and its parameters, still as text."""
    name, *rest = re.split(f":{_KEY}", text, maxsplit=1)
    pairs = (pair.partition("=") for part in rest for pair in re.split(f",{_KEY}", part))
    return name, {key.strip(): value.strip() for key, _, value in pairs}


def _ids(value: Any) -> frozenset[int]:
    words = value if isinstance(value, list | tuple) else re.split(r"[+, ]+", str(value))
    if not all(re.fullmatch(r"[0-9]{1,9}", str(word)) for word in words):
        raise ArfxError("give face ids joined by +, such as faces=0+2")
    return frozenset(map(int, words))
