"""Every effect that ships, on the mannequin."""

from pathlib import Path

import cv2
import numpy as np
import pytest

from arfx import Pipeline
from arfx.resources import EFFECTS
from arfx.testing import Actor, Studio, assert_matches

PICTURES = Path(__file__).with_name("pictures")
NAMES = sorted(manifest.parent.name for manifest in EFFECTS.glob("*/effect.toml"))
NEAR, ASIDE = (0, -0.04, -0.42), (0.12, -0.06, -0.7)
POSES = [
    [Actor(smile=1, mouth_open=0.2, gesture="victory", skin="pale", position=NEAR)],
    [Actor(yaw=45, pitch=-15, mouth_open=1, skin="deep", position=NEAR)],
    [Actor(roll=25, eye_open_left=0, position=ASIDE), Actor(smile=1, position=(-0.1, 0, -0.55))],
    [Actor(pitch=20, brows=1, skin="brown", position=(0.15, -0.05, -0.9))],
]
HARD_POSES = [
    Actor(yaw=-88, pitch=60, roll=180),
    Actor(position=(0, 0, -0.2), mouth_open=1, smile=1),
    Actor(position=(0.33, 0.3, -0.5), gesture="fist"),
    Actor(position=(0, 0, -30)),
    None,
]
HELD = 5  # frames


@pytest.fixture(scope="module")
def shots():
    casts = [cast for cast in POSES for _ in range(HELD)] + HARD_POSES
    with Studio((240, 280)) as studio:
        return [studio.shot(cast, n / 6, cut=n % HELD == 0) for n, cast in enumerate(casts)]


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("name", NAMES)
def test_it_looks_as_it_did_and_survives_hard_poses(shots, name):
    with Pipeline(name) as pipeline:
        results = [shot.through(pipeline).to_rgb() for shot in shots]
    held = range(HELD - 1, HELD * len(POSES), HELD)
    after = np.hstack([results[index] for index in held])
    assert not np.array_equal(after, np.hstack([shots[index].frame.to_rgb() for index in held]))
    # Halved, so that drivers' differences along edges average out.
    small = cv2.resize(after, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    assert_matches(small, PICTURES / f"{name}.png", tolerance=10, share=0.0003)
