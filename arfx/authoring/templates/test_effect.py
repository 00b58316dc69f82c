from pathlib import Path

from arfx.testing import Actor, assert_matches, film, still

EFFECT = Path(__file__).parent


def test_it_follows_a_turning_head() -> None:
    takes = film(EFFECT, lambda time: Actor(yaw=60 * time - 30), seconds=1, rate=5)
    assert all(take.changed.sum() > 100 for take in takes)


def test_it_leaves_an_empty_room_alone() -> None:
    assert not still(EFFECT, None).changed.any()


def test_it_looks_as_it_did() -> None:
    """After a change that you meant, run pytest once with ARFX_UPDATE_PICTURES=1."""
    assert_matches(still(EFFECT, Actor(smile=1)).after, EFFECT / "pictures" / "smile.png")
