"""Face AR: track faces, and draw makeup, glasses and avatars on them."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from arfx.errors import ArfxError
    from arfx.media.frame import Frame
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
}

__all__ = ["ArfxError", "Face", "Frame", "Hand", "Pipeline", "Scene", "Tracker"]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'arfx' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
