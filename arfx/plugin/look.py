"""Looks: effects and their values, saved as TOML. A look is data, and may be a stranger's."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
import tomli_w

from arfx.errors import ArfxError, suggest
from arfx.files import on_other_share, whole_file
from arfx.gestures import GESTURES
from arfx.plugin.catalog import find_installed, unknown_effect
from arfx.plugin.manifest import FILE_NAME, Package
from arfx.plugin.params import expand_home, is_file, plain
from arfx.plugin.spec import EffectSpec, split
from arfx.resources import user_folder
from arfx.stored import read_toml

VERSION = 1
MAX_EFFECTS = 64
Action = Literal["next_effect", "snapshot"]
EffectLike = str | Path | EffectSpec


class _LookFile(msgspec.Struct, forbid_unknown_fields=True):
    version: int
    effect: Annotated[list[dict[str, Any]], msgspec.Meta(max_length=MAX_EFFECTS)] = []
    gestures: dict[str, Action] = {}


@dataclass(frozen=True)
class Look:
    effects: Sequence[EffectSpec] = ()
    gestures: Mapping[str, Action] = field(default_factory=dict)


def gather(effects: Iterable[EffectLike] | EffectLike) -> Look:
    """Names, folders and look files, as `-e` takes them, joined into one look."""
    specs: list[EffectSpec] = []
    gestures: dict[str, Action] = {}
    for effect in [effects] if isinstance(effects, EffectLike) else effects:
        if isinstance(effect, EffectSpec):
            specs.append(effect)
            continue
        name, values = (str(effect.absolute()), {}) if isinstance(effect, Path) else split(effect)
        if name.lower().endswith(".toml") and Path(name).name != FILE_NAME:
            if values:
                raise ArfxError(f"{name}: a look takes no parameters; edit them in the file")
            look = load_look(expand_home(name))
            specs += look.effects
            gestures |= look.gestures
        else:
            specs.append(EffectSpec.of(name, values))
    return Look(specs, gestures)


def load_look(path: Path) -> Look:
    stored = read_toml(path, _LookFile, newest_version=VERSION)
    try:
        for gesture in stored.gestures.keys() - set(GESTURES):
            raise ArfxError(f"no gesture is called {gesture!r}. {suggest(gesture, GESTURES)}")
        folder = path.parent.resolve()
        return Look([_load_effect(entry, folder) for entry in stored.effect], stored.gestures)
    except ArfxError as error:
        raise ArfxError(f"{path}: {error}") from None


def _load_effect(entry: dict[str, Any], folder: Path) -> EffectSpec:
    name = entry.pop("use", None)
    if not isinstance(name, str):
        raise ArfxError('each [[effect]] must say which it is, such as use = "lipstick"')
    for value in (name, *entry.values()):
        if on_other_share(value, folder) and (folder / str(value)).as_uri() not in _chosen():
            raise ArfxError(f"{value} lies outside the look's folder; copy it there")
    spec = EffectSpec.of(name, entry)
    # Whatever is not installed is sought beside the look, never in the current folder.
    is_path = Path(name).name != name or name == FILE_NAME
    if not is_path and find_installed(name) is None:
        if not is_file(folder / name / FILE_NAME):
            raise unknown_effect(name)
        is_path = True
    if is_path:
        spec = replace(spec, name=str(_permitted(folder / name, folder)))
    package = spec.package()
    data_only = is_path and _python_entry(package) not in _chosen()
    if data_only and package.manifest.python:
        raise ArfxError(
            f"{name} holds Python, which a look may not run. "
            f"If you trust it, move it to {user_folder() / 'effects'} and use its name"
        )
    values = package.parse(spec.params, folder)
    for value in values.values():
        if isinstance(value, Path):
            _permitted(value, folder)
    return replace(spec, params=values, data_only=data_only)


def _permitted(path: Path, folder: Path) -> Path:
    """A stranger's look must not put this user's private pictures into a call."""
    if "\0" in str(path):
        raise ArfxError(f"{str(path)!r} is not a file name")
    path = path.resolve()
    if not path.is_relative_to(folder) and path.as_uri() not in _chosen():
        raise ArfxError(f"{path} lies outside the look's folder; copy it there")
    return path


def save_look(look: Look, path: Path) -> None:
    """Replaces `path`. Files in its folder are named relative to it, so they can move together."""
    folder = path.parent.resolve()
    chosen: set[str] = set()

    def stored(value: Any) -> Any:
        if not isinstance(value, Path):
            return plain(value)
        value = value.resolve()
        chosen.add(value.as_uri())
        inside = value.is_relative_to(folder)
        return f"./{value.relative_to(folder).as_posix()}" if inside else str(value)

    entries = []
    for spec in look.effects:
        package = spec.package()
        is_installed = Path(spec.name).name == spec.name and package.path.is_absolute()
        if package.manifest.python and not (is_installed or spec.data_only):
            chosen.add(_python_entry(package))
        entry = {"use": stored(spec.name if is_installed else package.folder)}
        entry |= {key: stored(value) for key, value in package.parse(spec.params).items()}
        entry |= {k: v for k, v in (("start", spec.start), ("end", spec.end)) if math.isfinite(v)}
        if spec.faces is not None:
            entry["faces"] = sorted(spec.faces)
        if not spec.occlusion:
            entry["occlusion"] = False
        entries.append(entry)
    _remember_chosen(chosen)
    table = {"version": VERSION, "effect": entries, "gestures": dict(look.gestures)}
    with whole_file(path, overwrite=True) as partial:
        partial.write_text(tomli_w.dumps(table), "utf-8")


def _chosen_list() -> Path:
    return user_folder() / "chosen-files.txt"


def _python_entry(package: Package) -> str:
    """Leave to read a folder is not leave to run the Python that it may hold one day."""
    return f"python {package.folder.as_uri()}"


def _chosen() -> set[str]:
    """What this user has saved in looks. As URIs, since a file's name can hold a line break."""
    listing = _chosen_list()
    return set(listing.read_text("utf-8").splitlines()) if listing.exists() else set()


def _remember_chosen(entries: set[str]) -> None:
    if new := entries - _chosen():
        _chosen_list().parent.mkdir(parents=True, exist_ok=True)
        with _chosen_list().open("a", encoding="utf-8") as listing:
            listing.writelines(f"{entry}\n" for entry in new)
