"""The mask of people, from MediaPipe's selfie segmentation, held steady from frame to frame."""

from functools import cache

import cv2
import numpy as np

from arfx.geometry import Pixels
from arfx.media.frame import Frame
from arfx.models import store
from arfx.models.network import Network
from arfx.scene import Mask
from arfx.tracking.region import sample

_STEADY_SECONDS = 0.25
# A picture that changes by this many codes around a pixel has moved, and the mask follows at once.
_NOISE, _MOTION = 2.0, 7.0


class PersonFinder:
    def __init__(self) -> None:
        self._network = cache(lambda model: Network(store.load(model)))
        self.reset()

    def reset(self) -> None:
        self._last: tuple[Pixels, Pixels] | None = None

    def find(self, frame: Frame, elapsed: float) -> Mask:
        wide = frame.width > 1.2 * frame.height
        network = self._network(store.SELFIE_WIDE if wide else store.SELFIE_SQUARE)
        size = network.width, network.height
        to_frame = np.array([[frame.width / size[0], 0, 0], [0, frame.height / size[1], 0]])
        picture = sample(frame, to_frame, size)
        chance = network(picture)[0][..., 0]
        gray = cv2.blur(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY).astype(np.float32), (3, 3))
        if self._last is not None and self._last[0].shape == chance.shape:
            last_chance, last_gray = self._last
            change = cv2.blur(cv2.absdiff(gray, last_gray), (7, 7))
            rate = ((change - _NOISE) / (_MOTION - _NOISE)).clip(elapsed / _STEADY_SECONDS, 1)
            chance = last_chance + (chance - last_chance) * rate
            # The picture is remembered as the mask is, so that slow motion adds up.
            gray = last_gray + (gray - last_gray) * rate
        self._last = chance, gray
        return Mask(cv2.convertScaleAbs(chance, alpha=255), to_frame)
