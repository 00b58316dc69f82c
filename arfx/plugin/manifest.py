"""effect.toml: all that arfx knows about an effect without running it."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

import msgspec

from arfx.errors import ArfxError, suggest
from arfx.plugin.params import Param
from arfx.stored import read_toml

FILE_NAME = "effect.toml"
VERSION = 1

Stage = Literal["background", "skin", "warp", "props", "grade", "framing"]
STAGES: tuple[Stage, ...] = get_args(Stage)
OVERLAY_STAGES = ("skin", "props")
Need = Literal["hands", "person", "light"]
# What the host takes from every effect's parameters, for itself.
HOST_KEYS = ("faces", "start", "end", "occlusion")
Name = Annotated[str, msgspec.Meta(pattern=r"^[a-z][a-z0-9]*(_[a-z0-9]+)*\Z", max_length=64)]


class Manifest(msgspec.Struct, forbid_unknown_fields=True):
    version: int
    description: str = ""
    stage: Stage = "skin"
    needs: frozenset[Need] = frozenset()
    hides: bool = False  # it hides a face or a room, so a failure must cover the picture
    occlusion: bool = True  # hands and things in front of the face stay in front of it
    python: str | None = None  # the file that holds its Effect subclass
    params: dict[Name, Param] = {}
    presets: dict[str, dict[str, Any]] = {}


class Package:
    """An effect's folder and its checked manifest."""

    def __init__(self, folder: Path, name: str | None = None) -> None:
        self.folder = folder.resolve()
        self.name = name or self.folder.name
        self.path = folder / FILE_NAME
        self.manifest = read_toml(self.path, Manifest, newest_version=VERSION)
        self.params = dict(self.manifest.params)
        if taken := self.params.keys() & {*HOST_KEYS, "preset"}:
            raise ArfxError(f"{self.path}: arfx itself uses the parameter name {taken.pop()!r}")
        if presets := tuple(self.manifest.presets):
            choice = Param("choice", presets[0], "Starting values for the rest", choices=presets)
            self.params = {"preset": choice, **self.params}
        self._defaults = self._own({name: param.default for name, param in self.params.items()})
        self._presets = {name: self._own(values) for name, values in self.manifest.presets.items()}

    def file(self, name: str | Path) -> Path:
        """A file of this effect's. Nothing outside its folder can be named, even by a link."""
        try:
            path = (self.folder / name).resolve()
            inside, exists = path.is_relative_to(self.folder), path.is_file()
        except (OSError, ValueError, RuntimeError):
            inside, exists = True, False
        if not (inside and exists):
            problem = "does not exist" if inside else "lies outside the effect's folder"
            raise ArfxError(f"{self.path}: the file {str(name)!r} {problem}")
        return path

    def parse(self, given: Mapping[str, Any], folder: Path = Path()) -> dict[str, Any]:
        """Check the values that a user gives."""
        return self._parse(given, folder, self.name)

    def values(self, chosen: Mapping[str, Any]) -> dict[str, Any]:
        """Every parameter: the defaults, under the preset, under the parsed values `chosen`."""
        preset = chosen.get("preset", self._defaults.get("preset"))
        return {**self._defaults, **self._presets.get(preset, {}), **chosen}

    def _own(self, given: Mapping[str, Any]) -> dict[str, Any]:
        values = self._parse(given, self.folder, str(self.path))
        return {k: self.file(v) if isinstance(v, Path) else v for k, v in values.items()}

    def _parse(self, given: Mapping[str, Any], folder: Path, where: str) -> dict[str, Any]:
        values = {}
        for key, value in given.items():
            name = key.replace("-", "_")
            if name not in self.params:
                raise ArfxError(f"{where}: no parameter {key!r}. {suggest(key, self.params)}")
            try:
                values[name] = self.params[name].parse(value, folder)
            except ArfxError as error:
                raise ArfxError(f"{where}: {name}={value}: {error}") from None
        return values
