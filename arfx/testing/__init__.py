"""Testing effects with no camera: scripted people, and picture comparison."""

from arfx.testing.actor import SKIN_TONES, Actor, Director
from arfx.testing.pictures import assert_matches
from arfx.testing.studio import Shot, Studio, Take, film, still

__all__ = [
    "SKIN_TONES",
    "Actor",
    "Director",
    "Shot",
    "Studio",
    "Take",
    "assert_matches",
    "film",
    "still",
]
