"""Face AR: track faces, and draw makeup, glasses and avatars on them."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from arfx.errors import ArfxError
    from arfx.live.run import run_live
    from arfx.media.frame import Frame
    from arfx.offline.batch import render_folder
    from arfx.offline.moments.find import find_moments
    from arfx.offline.render import render_file
    from arfx.offline.track import track_file
    from arfx.pipeline import Pipeline
    from arfx.scene import Face, Hand, Scene
    from arfx.tracking.tracker import Tracker

# Loaded on first use, so that `arfx --help` pays for none of them.
_HOMES = {
    "ArfxError": "arfx.errors",
    "Face": "arfx.scene",
    "Frame": "arfx.media.frame",
    "Hand": "arfx.scene",
    "Pipeline": "arfx.pipeline",
    "Scene": "arfx.scene",
    "Tracker": "arfx.tracking.tracker",
    "find_moments": "arfx.offline.moments.find",
    "render_file": "arfx.offline.render",
    "render_folder": "arfx.offline.batch",
    "run_live": "arfx.live.run",
    "track_file": "arfx.offline.track",
}

__all__ = [
    "ArfxError",
    "Face",
    "Frame",
    "Hand",
    "Pipeline",
    "Scene",
    "Tracker",
    "find_moments",
    "render_file",
    "render_folder",
    "run_live",
    "track_file",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'arfx' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
