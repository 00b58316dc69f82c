"""How a head moved between two pictures, by sparse optical flow."""

from typing import NamedTuple, Self

import cv2
import numpy as np

from arfx.geometry import Floats, Pixels
from arfx.tracking.region import Region

PATCH_SIDE = 96

# Landmarks with some texture around them that expressions move little: eye corners, brow ridge,
# forehead, nose, cheeks and temples.
_ANCHORS = np.array(
    [
        33,
        263,
        133,
        362,
        168,
        9,
        105,
        334,
        69,
        299,
        195,
        4,
        129,
        358,
        2,
        118,
        347,
        156,
        383,
        205,
        425,
    ]
)
_WINDOW = (11, 11)
_STOP = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 8, 0.02)
# Holds back the terms that few or flat points leave undetermined. Units are patch pixels squared.
_RIDGE = np.diag([20.0, 20.0, 20.0, 1e-3])
_MIDDLE = len(_ANCHORS) // 2


class Patch(NamedTuple):
    """A small grey picture of a region."""

    gray: Pixels
    region: Region

    @classmethod
    def of(cls, crop: Pixels, region: Region) -> Self:
        """From the region's RGB or grey crop. Shrinking it averages the sensor's noise."""
        if crop.ndim == 3:
            crop = cv2.cvtColor(crop, cv2.COLOR_RGB2GRAY)
        return cls(cv2.resize(crop, (PATCH_SIDE,) * 2, interpolation=cv2.INTER_AREA), region)


class Motion(NamedTuple):
    matrix: Floats  # 3x4, from landmarks before to landmarks after
    scatter: float  # how far the typical anchor strayed from it, in patch pixels

    def apply(self, landmarks: Floats) -> Floats:
        return cv2.transform(landmarks[None], self.matrix)[0]


def head_motion(before: Patch, after: Patch, landmarks: Floats, levels: int = 1) -> Motion:
    """The motion of a face that lay at `landmarks`, and has about the same place in both patches.

    It is an affine map of x, y and depth, so it covers turning as well as sliding and rolling.
    Anchors that disagree with the rest, as under a passing hand, are left out.
    """
    anchors = landmarks[_ANCHORS]
    start = before.region.locate(anchors[:, :2], PATCH_SIDE) - 0.5
    end, found, error = cv2.calcOpticalFlowPyrLK(
        before.gray, after.gray, start, np.empty_like(start), None, None, _WINDOW, levels, _STOP
    )
    found, error = found[:, 0], np.where(found[:, 0], error[:, 0], 255)
    pixel = before.region.size / PATCH_SIDE
    shifts = (after.region.place(end + 0.5, PATCH_SIDE) - anchors[:, :2]) / pixel
    centre = anchors.sum(0) / len(anchors)
    terms = np.ones((len(anchors), 4))
    terms[:, :3] = (anchors - centre) / pixel

    trust = found / (1 + (error / (1.5 * np.sort(error)[_MIDDLE // 2] + 0.5)) ** 4)
    weights = trust
    for _ in range(3):
        weighted = terms.T * weights
        fit = cv2.solve(weighted @ terms + _RIDGE, weighted @ shifts)[1]
        misses = np.hypot(*(terms @ fit - shifts).T)
        scatter = float(np.sort(misses)[_MIDDLE])
        weights = trust / (1 + (misses / (1.5 * scatter + 0.03)) ** 4)

    (xx, yx), (xy, yy), (xz, yz), (x, y) = fit.tolist()
    # Depth is not seen, but a small rigid turn is antisymmetric.
    change = np.array([[xx, xy, xz, x * pixel], [yx, yy, yz, y * pixel], [-xz, -yz, 0, 0]])
    change[2, 2] = (xx + yy) / 2
    change[:, 3] -= change[:, :3] @ centre
    return Motion(change + np.eye(3, 4), scatter if found.sum() > _MIDDLE else np.inf)
