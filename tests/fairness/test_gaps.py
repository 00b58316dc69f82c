"""The gates on gaps between groups. docs/fairness.md has the whole report."""

from pathlib import Path

import pytest

import arfx
from benchmarks.common import read_rgb
from benchmarks.portraits import EYE_OPEN_GAP, FOUND_GAP, Portrait, london, utkface, widest_gap


def faces_in(portraits):
    with arfx.Tracker(max_faces=1) as tracker:
        return [tracker.track(read_rgb(portrait.path)).faces for portrait in portraits]


@pytest.mark.usefixtures("data")
def test_faces_are_found_alike_in_every_group():
    portraits = utkface()
    found = [100 * len(faces) for faces in faces_in(portraits)]
    assert len(found) == 300
    assert sum(found) / len(found) > 97  # finding none would leave no gap
    assert widest_gap(portraits, found) <= FOUND_GAP


@pytest.mark.usefixtures("data")
def test_neutral_eyes_read_alike_in_every_group():
    portraits = london()
    eyes = [sum(face.signals[1:3]) / 2 for (face,) in faces_in(portraits)]
    assert len(eyes) == 30
    assert min(eyes) > 0.7
    assert widest_gap(portraits, eyes) <= EYE_OPEN_GAP


def test_the_gap_is_the_widest_within_a_kind_of_group():
    people = [Portrait(Path(), {"letter": a, "digit": b}) for a, b in ("a1", "a2", "b1", "b2")]
    assert widest_gap(people, [100, 90, 100, 86]) == 12
