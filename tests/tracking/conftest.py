import cv2
import numpy as np
import pytest

from arfx.tracking.tracker import Tracker


class Stage:
    """Films heads cut from the portrait, so that every face's true place is known."""

    def __init__(self, portrait):
        with Tracker(1) as tracker:
            landmarks = tracker.track(portrait).faces[0].landmarks[:, :2]
        centre = landmarks.mean(0).round()
        x, y = centre.astype(int)
        self.head = portrait[y - 100 : y + 100, x - 80 : x + 80]
        self.landmarks = landmarks - centre
        self.width = float(np.ptp(landmarks[:, 0]))
        # Mirrored, darker and in other colours, she passes for someone else.
        self.other = (self.head[:, ::-1] * (0.45, 0.6, 0.8)).astype(np.uint8)

    def motion(self, x, y, width=120, roll=0):
        motion = cv2.getRotationMatrix2D((0, 0), roll, width / self.width)
        motion[:, 2] = x, y
        return motion

    def truth(self, *place):
        motion = self.motion(*place)
        return self.landmarks @ motion[:, :2].T + motion[:, 2]

    def film(self, *places, others=(), size=(640, 480), noise=0):
        picture = np.full((size[1], size[0], 3), (90, 100, 110), np.uint8)
        for head, place in [(self.other, p) for p in others] + [(self.head, p) for p in places]:
            motion = self.motion(*place)
            motion[:, 2] -= motion[:, :2] @ (79.5, 99.5) + 0.5
            cv2.warpAffine(head, motion, size, picture, borderMode=cv2.BORDER_TRANSPARENT)
        if noise:
            grain = cv2.randn(np.empty(picture.shape, np.int16), (0,) * 3, (noise,) * 3)
            picture = cv2.add(picture, grain, dtype=cv2.CV_8U)
        return picture

    def error(self, face, *place):
        """Mean distance from the truth, in % of the distance between the pupils."""
        truth = self.truth(*place)
        gaps = np.linalg.norm(face.landmarks[:, :2] - truth, axis=1)
        return 100 * gaps.mean() / np.linalg.norm(truth[468] - truth[473])


@pytest.fixture(scope="session")
def _stage(portrait):
    return Stage(portrait)


@pytest.fixture
def stage(_stage):
    cv2.setRNGSeed(0)
    return _stage
