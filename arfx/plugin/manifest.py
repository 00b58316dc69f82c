"""effect.toml: all that arfx knows about an effect without running it."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec

from arfx.errors import ArfxError, suggest
from arfx.files import on_other_share
from arfx.plugin.layer_tables import HAND_ANCHORS, Glsl, LayerTable, Stage
from arfx.plugin.params import Color, Param
from arfx.stored import place_of, read_toml

FILE_NAME = "effect.toml"
VERSION = 1

MAX_LAYERS = 64

Need = Literal["hands", "person", "light"]
# What the host takes from every effect's parameters, for itself.
HOST_KEYS = ("faces", "start", "end", "occlusion")
Name = Annotated[str, msgspec.Meta(pattern=r"^[a-z][a-z0-9]*(_[a-z0-9]+)*\Z", max_length=64)]


class Manifest(msgspec.Struct, forbid_unknown_fields=True):
    version: int
    description: str = ""
    stage: Stage = "skin"  # of its Python and its shader layers
    needs: frozenset[Need] = frozenset()
    hides: bool = False  # it hides a face or a room, so a failure must cover the picture
    occlusion: bool = True  # hands and things in front of the face stay in front of it
    python: str | None = None  # the file that holds its Effect subclass
    layer: Annotated[list[LayerTable], msgspec.Meta(max_length=MAX_LAYERS)] = []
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
        self._defaults = {name: self._default(name) for name in self.params}
        self._presets = {name: self._own(values) for name, values in self.manifest.presets.items()}
        self._check()

    @property
    def stages(self) -> set[Stage]:
        own = {self.manifest.stage} if self.manifest.python else set()
        return own | set(map(self.stage_of, self.manifest.layer))

    @property
    def needs(self) -> frozenset[str]:
        """What the manifest asks for, and hands if anything in it refers to one."""
        anchors = (getattr(layer, "anchor", None) for layer in self.manifest.layer)
        hands = any(anchor in HAND_ANCHORS for anchor in anchors) or any(
            param.follow and param.follow.needs_hands for param in self.params.values()
        )
        return self.manifest.needs | ({"hands"} if hands else set())

    def stage_of(self, layer: LayerTable) -> Stage:
        return (
            (layer.stage or self.manifest.stage) if isinstance(layer, Glsl) else layer.usual_stage
        )

    def file(self, name: str | Path) -> Path:
        """A file of this effect's. Nothing outside its folder can be named, even by a link."""
        self._refuse_share(name)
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

    def _refuse_share(self, name: object) -> None:
        if on_other_share(name, self.folder):
            raise ArfxError(f"{self.path}: the file {str(name)!r} lies outside the effect's folder")

    def _check(self) -> None:
        if not self.stages:
            raise ArfxError(f"{self.path}: it draws nothing; add a [[layer]] or a `python` file")
        for name, param in self.params.items():
            try:
                param.check()
            except ArfxError as error:
                where = place_of(
                    self.path, "follow" if param.follow else "range", f"[params.{name}]"
                )
                raise ArfxError(f"{where}: {name}: {error}") from None
        for index, layer in enumerate(self.manifest.layer):
            for key, kind, value in layer.entries():
                try:
                    self._check_entry(kind, value)
                except ArfxError as error:
                    where = place_of(self.path, key, "[[layer]]", index)
                    cause = str(error).removeprefix(f"{self.path}: ")
                    raise ArfxError(f"{where}: {key} = {value!r}: {cause}") from None

    def _check_entry(self, kind: str, value: Any) -> None:
        if not isinstance(value, str):
            return
        if value.startswith("$"):
            if (param := self.params.get(value[1:])) is None:
                raise ArfxError(f"no such parameter. {suggest(value[1:], self.params)}")
            if param.type not in (("float", "int", "bool") if kind == "float" else (kind,)):
                raise ArfxError(f"this needs a {kind} parameter, not a {param.type}")
        elif kind == "file":
            self.file(value)
        elif kind == "color":
            Color.parse(value)
        else:
            raise ArfxError('it must be a number, or "$name" for a parameter')

    def _default(self, name: str) -> Any:
        param = self.params[name]
        self._refuse_share(param.default)
        try:
            value = param.parse(param.default, self.folder)
        except ArfxError as error:
            where = place_of(self.path, "default", f"[params.{name}]")
            problem = (
                f"default = {param.default!r}" if param.default != "" else "it needs a default"
            )
            hint = ", or give it a wider `range`" if param.type in ("float", "int") else ""
            raise ArfxError(f"{where}: {name}: {problem}: {error}{hint}") from None
        return self.file(value) if isinstance(value, Path) else value

    def _own(self, given: Mapping[str, Any]) -> dict[str, Any]:
        for value in given.values():
            self._refuse_share(value)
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
