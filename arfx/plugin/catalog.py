"""Finding installed effects. Nothing here runs an effect's code."""

from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

from arfx.errors import ArfxError
from arfx.plugin.manifest import FILE_NAME, Package
from arfx.resources import EFFECTS, user_folder

ENTRY_POINT_GROUP = "arfx.effects"


def installed_folders() -> Iterator[tuple[str, Path]]:
    """Names and folders: the built-in effects, then the user's, then other packages'."""
    for root in (EFFECTS, user_folder() / "effects"):
        for manifest in sorted(root.glob(f"*/{FILE_NAME}")):
            yield manifest.parent.name, manifest.parent

    from importlib.metadata import entry_points  # slow, and seldom reached

    for entry in entry_points(group=ENTRY_POINT_GROUP):
        # Looking up a dotted name would import its parents.
        top, *inner = entry.module.split(".")
        found = find_spec(top)
        roots = list(found.submodule_search_locations or ()) if found else []
        yield entry.name, Path(roots[0] if roots else f"<missing package {top}>", *inner)


def find_installed(name: str) -> Package | None:
    return next((Package(folder, name) for key, folder in installed_folders() if key == name), None)


def list_installed() -> dict[str, Package | ArfxError]:
    """Each effect by name, or what is wrong with it."""
    effects: dict[str, Package | ArfxError] = {}
    for name, folder in installed_folders():
        try:
            effects.setdefault(name, Package(folder, name))
        except (ArfxError, OSError) as error:
            effects.setdefault(name, ArfxError(str(error)))
    return effects
