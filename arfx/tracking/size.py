"""A head's true size. One camera cannot see it, but irises are much alike in everyone."""

import numpy as np

from arfx import canonical
from arfx.geometry import Camera, Floats
from arfx.tracking.pose import to_camera_space

IRIS_METRES = 0.0117  # across; among adults its standard deviation is about 0.5 mm
# The mesh draws irises this much too wide: uncorrected, the London set's pupils come out 59.7 mm
# apart, where adults average 63.
_DRAWN_WIDER = 1.055
_AVERAGE_SCALE = 0.98  # of those 63 mm
# Heads vary by about 5%, and this measure errs by 4% at best. It is believed in proportion.
_MOST_TRUST, _LARGEST_SURPRISE = 0.65, 0.2
_GOOD_FRAMES = 12
_PLAY = 0.009  # how far later looks may move the first estimate

_EYES = np.array(
    [
        [*canonical.IRIS[side], canonical.UPPER_LID[side][4], canonical.LOWER_LID[side][4]]
        for side in ("right", "left")
    ]
)


class HeadSize:
    """Judged at first sight, trimmed over the next good looks, then fixed: props never swell."""

    def __init__(self, pupil_distance: float | None = None) -> None:
        """`pupil_distance` is in millimetres."""
        self.scale = 1.0
        self._pupil_distance = pupil_distance
        self._weight, self._mean = 0.0, 0.0
        self._first: float | None = None

    def update(self, landmarks: Floats, pose: Floats, camera: Camera) -> float:
        if self._first and self._weight >= _GOOD_FRAMES:
            return self.scale
        eyes = to_camera_space(landmarks[_EYES.ravel()], pose, camera).reshape(2, -1, 3)
        iris = np.linalg.norm(eyes[:, 1] - eyes[:, 3], axis=1).mean() + 1e-9
        opening = np.linalg.norm(eyes[:, 5] - eyes[:, 6], axis=1).min() / iris
        facing = float(-pose[:3, 2] @ pose[:3, 3] / np.linalg.norm(pose[:3, 3]))
        quality = float(np.interp(opening, (0.25, 0.5), (0, 1)) * max(facing, 0) ** 6)
        if self._pupil_distance:
            scale = self._pupil_distance / 1000 / (np.linalg.norm(eyes[0, 0] - eyes[1, 0]) + 1e-9)
        else:
            pixels = iris * camera.focal / -eyes[0, 0, 2]
            trust = _MOST_TRUST * quality * np.interp(pixels, (4, 14), (0, 1))
            surprise = IRIS_METRES * _DRAWN_WIDER / iris - _AVERAGE_SCALE
            scale = _AVERAGE_SCALE + trust * np.clip(
                surprise, -_LARGEST_SURPRISE, _LARGEST_SURPRISE
            )
        # Poor looks count a little, so that a face never seen well still settles.
        weight = max(quality, 0.3)
        self._weight += weight
        self._mean += float((scale - self._mean) * weight / self._weight)
        # Someone who gave their pupil distance wants it exact, so that waits for a frontal look.
        if self._first is None and (facing > 0.9 or not self._pupil_distance):
            self._first, self._mean, self._weight = float(scale), float(scale), weight
        first = self._first or self._mean
        self.scale = min(max(self._mean, first * (1 - _PLAY)), first * (1 + _PLAY))
        return self.scale
