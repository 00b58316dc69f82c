"""Finding installed effects. Nothing here runs an effect's code."""

import os
import sys
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

from arfx.errors import ArfxError, suggest
from arfx.plugin.manifest import FILE_NAME, Package
from arfx.resources import EFFECTS, user_folder

ENTRY_POINT_GROUP = "arfx.effects"


def installed_folders() -> Iterator[tuple[str, Path]]:
    """Names and folders: the built-in effects, then the user's, then other packages'."""
    for root in (EFFECTS, user_folder() / "effects"):
        for manifest in sorted(root.glob(f"*/{FILE_NAME}")):
            yield manifest.parent.name, manifest.parent
    yield from _packaged_folders()


def _packaged_folders() -> Iterator[tuple[str, Path]]:
    from importlib.metadata import distributions  # slow, and seldom reached

    # Python may put the current folder on its path, but what lies there was never installed.
    places = dict.fromkeys(map(os.path.realpath, sys.path))
    places.pop(os.path.realpath(""), None)
    for distribution in distributions(path=list(places)):
        try:
            entries = distribution.entry_points.select(group=ENTRY_POINT_GROUP)
        except (TypeError, ValueError):  # some other package's damaged metadata
            continue
        for entry in entries:
            top, *inner = entry.value.partition(":")[0].strip().split(".")
            root = Path(str(distribution.locate_file(top)))
            # An editable install lies elsewhere. Looking up a dotted name would import its parents.
            if not root.is_dir() and top.isidentifier() and (found := find_spec(top)):
                root = Path(next(iter(found.submodule_search_locations or ()), root))
            yield entry.name, root.joinpath(*inner)


def find_installed(name: str) -> Package | None:
    return next((Package(folder, name) for key, folder in installed_folders() if key == name), None)


def unknown_effect(name: str) -> ArfxError:
    names = {known for known, _ in installed_folders()}
    return ArfxError(f"no effect is called {name!r}. {suggest(name, names)}")


def list_installed() -> dict[str, Package | ArfxError]:
    """Each effect by name, or what is wrong with it."""
    effects: dict[str, Package | ArfxError] = {}
    for name, folder in installed_folders():
        if name in effects:
            effects[str(folder)] = ArfxError(f"another effect is called {name!r}; rename this one")
            continue
        try:
            effects[name] = Package(folder, name)
        except (ArfxError, OSError) as error:
            effects[name] = ArfxError(str(error))
    return effects
