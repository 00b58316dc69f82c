"""Where the files that ship with arfx lie, and where a user's own are kept."""

import os
from importlib.resources import files
from pathlib import Path

from platformdirs import user_config_path

ASSETS = Path(str(files("arfx.bundled.assets")))
SHADERS = Path(str(files("arfx.bundled.shaders")))
EFFECTS = Path(str(files("arfx.bundled.effects")))


def user_folder() -> Path:
    """Holds the user's effects, looks and settings. It may not exist yet."""
    return Path(os.environ.get("ARFX_HOME") or user_config_path("arfx", appauthor=False))
