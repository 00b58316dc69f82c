"""How a head moved between two pictures, by sparse optical flow."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import cv2
import numpy as np

from arfx.geometry import Floats, Pixels
from arfx.tracking.region import Region, mapped

PATCH_SIDE = 96
TRIANGLE = np.array([33, 263, 2])  # three landmarks that give a face's motion as a 2D affine map

# Landmarks that expressions move little, spread so that a hand never covers nearly all of them.
_ANCHORS = np.array([
    33, 263, 133, 362, 168, 4, 129, 358, 118, 347, 105, 334, 9,  # eye corners, nose, cheeks, brows
    10, 67, 297, 54, 284, 162, 389, 227, 447, 215, 435,  # forehead, temples, sides
])  # fmt: skip
_WINDOW, _SURROUNDINGS = (11, 11), (21, 21)
_STOP = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 8, 0.02)
# Holds back the terms that few or flat points leave undetermined. Units are patch pixels squared.
_RIDGE = np.diag([20.0, 20.0, 20.0, 1e-3])
_QUARTER = len(_ANCHORS) // 4 - 1


@dataclass
class Patch:
    """A small grey picture of a region."""

    gray: Pixels
    region: Region

    @classmethod
    def of(cls, crop: Pixels, region: Region) -> Self:
        """From the region's RGB or grey crop. Shrinking it averages the sensor's noise."""
        if crop.ndim == 3:
            crop = cv2.cvtColor(crop, cv2.COLOR_RGB2GRAY)
        return cls(cv2.resize(crop, (PATCH_SIDE,) * 2, interpolation=cv2.INTER_AREA), region)

    @cached_property
    def detail(self) -> Pixels:
        """Without its local brightness, a change of which the flow would take for movement."""
        return cv2.addWeighted(self.gray, 1, cv2.blur(self.gray, _SURROUNDINGS), -1, 128)

    def __getstate__(self) -> dict[str, object]:
        """Offline work keeps a patch on disk for every frame, so `detail` is left out."""
        return {"gray": self.gray, "region": self.region}


class Motion(NamedTuple):
    matrix: Floats  # 3x4, from landmarks before to landmarks after
    scatter: float  # the best quarter of the anchors agree with it to this, in patch pixels

    def apply(self, landmarks: Floats) -> Floats:
        return mapped(landmarks, self.matrix)


STILL = Motion(np.eye(3, 4), 0.0)


def head_motion(
    before: Patch, after: Patch, landmarks: Floats, guess: Motion = STILL, levels: int = 0
) -> Motion:
    """The motion of a face that lay at `landmarks`. Each pyramid level doubles how far from the
    guess it is found.

    It is an affine map of x, y and depth, so it covers turning as well as sliding and rolling.
    Anchors that disagree with the rest, as under a passing hand, are left out.
    """
    anchors = landmarks[_ANCHORS]
    start = before.region.locate(anchors, PATCH_SIDE) - 0.5
    expected = after.region.locate(guess.apply(anchors), PATCH_SIDE) - 0.5
    end, found, error = cv2.calcOpticalFlowPyrLK(
        before.detail,
        after.detail,
        start,
        expected.copy(),
        winSize=_WINDOW,
        maxLevel=levels,
        criteria=_STOP,
        flags=cv2.OPTFLOW_USE_INITIAL_FLOW,
    )
    found = found[:, 0]
    error = np.where(found, error[:, 0], 255)
    pixel = before.region.size / PATCH_SIDE
    shifts = (after.region.place(end + 0.5, PATCH_SIDE) - anchors[:, :2]) / pixel
    centre = anchors.sum(0) / len(anchors)
    terms = np.ones((len(anchors), 4))
    terms[:, :3] = (anchors - centre) / pixel

    trust = found * _agreement(error, 0.5)[0]
    weights, _ = _agreement(np.hypot(*(end - expected).T), 0.1)
    for _ in range(2):
        weighted = terms.T * (weights * trust)
        fit = cv2.solve(weighted @ terms + _RIDGE, weighted @ shifts)[1]
        weights, scatter = _agreement(np.hypot(*(terms @ fit - shifts).T), 0.03)

    (xx, yx), (xy, yy), (xz, yz), (x, y) = fit.tolist()
    # Depth is not seen, but a small rigid turn is antisymmetric.
    zz = (xx + yy) / 2
    change = np.array([[xx, xy, xz, x * pixel], [yx, yy, yz, y * pixel], [-xz, -yz, zz, 0]])
    change[:, 3] -= change[:, :3] @ centre
    return Motion(change + STILL.matrix, scatter if found.sum() > 2 * _QUARTER else PATCH_SIDE)


def _agreement(errors: Pixels, floor: float) -> tuple[Floats, float]:
    """Weights that shut out errors well above the lower quartile, and that quartile."""
    typical = sorted(errors.tolist())[_QUARTER]
    ratio = np.square(errors / (2.5 * typical + floor))
    return 1 / (1 + ratio * ratio), typical
