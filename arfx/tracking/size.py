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
_GOOD_FRAMES = 8

_EYES = np.array(
    [
        [*canonical.IRIS[side], canonical.UPPER_LID[side][4], canonical.LOWER_LID[side][4]]
        for side in ("right", "left")
    ]
)


class HeadSize:
    """Averages the first good looks at a face and then holds, so that props never swell."""

    def __init__(self, pupil_distance: float | None = None) -> None:
        """`pupil_distance` is in millimetres."""
        self.scale = 1.0
        self._pupil_distance = pupil_distance
        self._weight = 0.0

    def update(self, landmarks: Floats, pose: Floats, camera: Camera) -> float:
        if self._weight >= _GOOD_FRAMES:
            return self.scale
        eyes = to_camera_space(landmarks[_EYES.ravel()], pose, camera).reshape(2, -1, 3)
        iris = np.linalg.norm(eyes[:, 1] - eyes[:, 3], axis=1).mean() + 1e-9
        opening = np.linalg.norm(eyes[:, 5] - eyes[:, 6], axis=1).min() / iris
        facing = -pose[:3, 2] @ pose[:3, 3] / np.linalg.norm(pose[:3, 3])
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
        self.scale += float((scale - self.scale) * weight / self._weight)
        return self.scale
