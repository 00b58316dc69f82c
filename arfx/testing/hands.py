"""A left hand's 21 landmarks for each gesture, with its palm to the camera."""

import numpy as np

from arfx import gestures
from arfx.geometry import Floats
from arfx.gltf.rotation import from_angles

# Millimetres from the wrist, along camera space's axes.
_KNUCKLES = np.array([(-26, 88, 0), (-6, 92, 0), (13, 87, 0), (30, 78, 0)])
_BONES = np.outer((1, 1.08, 1, 0.8), (40, 24, 20))
_FAN = np.radians((-14, 4, 12, 26))
_CURLED = np.radians((75, 175, 235))  # each bone's angle from the palm's plane
_THUMB_BASE = (-22, 18, 4)
_THUMB_OUT = [(-46, 38, 8), (-72, 54, 10), (-96, 66, 10)]
_THUMB_IN = [(-38, 44, 18), (-28, 66, 38), (-6, 76, 44)]
_THUMB_TO_INDEX = [(-42, 42, 16), (-44, 72, 40), (-36, 102, 62)]
# How far each finger curls, the thumb, and the hand's roll in degrees.
_POSES = {
    gestures.OPEN_PALM: ((0, 0, 0, 0), _THUMB_OUT, 0),
    gestures.FIST: ((1, 1, 1, 1), _THUMB_IN, 0),
    gestures.THUMBS_UP: ((1, 1, 1, 1), _THUMB_OUT, -65),
    gestures.VICTORY: ((0, 0, 1, 1), _THUMB_IN, 0),
    gestures.POINTING: ((0, 1, 1, 1), _THUMB_IN, 0),
    gestures.PINCH: ((0.48, 0.1, 0.05, 0), _THUMB_TO_INDEX, 0),
}


def hand_points(gesture: str) -> Floats:
    """(21, 3) metres from the middle of the palm."""
    curls, thumb, roll = _POSES[gesture]
    bend = np.outer(curls, _CURLED)
    flat, fan = np.cos(bend), _FAN[:, None]
    bones = np.stack([flat * np.sin(fan), flat * np.cos(fan), np.sin(bend)], axis=-1)
    joints = np.concatenate([_KNUCKLES[:, None], bones * _BONES[..., None]], axis=1).cumsum(axis=1)
    points = np.vstack([(0, 0, 0), _THUMB_BASE, thumb, joints.reshape(-1, 3)]) - (0, 55, 0)
    turned: Floats = points @ from_angles(0, 0, np.radians(roll)).T * 0.9 / 1000
    return turned
