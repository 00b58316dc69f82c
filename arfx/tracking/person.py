"""The mask of people, from MediaPipe's selfie segmentation, held steady from frame to frame."""

from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache

import cv2
import numpy as np

from arfx.geometry import Floats, Pixels
from arfx.media.frame import Frame
from arfx.models import store
from arfx.models.network import Network
from arfx.scene import Face, Mask
from arfx.tracking.region import sample

_STEADY_SECONDS = 0.25
# A picture that changes by this many codes around a pixel has moved, and the mask follows at once.
_NOISE, _MOTION = 2.0, 7.0


class PersonFinder:
    def __init__(self) -> None:
        self._network = cache(lambda model: Network(store.load(model)))
        self._worker = ThreadPoolExecutor(1, "arfx-person")
        self._begun: tuple[Frame, Future[tuple[Pixels, Pixels, Floats]]] | None = None
        self.reset()

    def reset(self) -> None:
        self._last: tuple[Pixels, Pixels] | None = None
        self._people: Pixels | None = None

    def begin(self, frame: Frame) -> None:
        """Start the network on another core, for the `find` that follows."""
        self._begun = frame, self._worker.submit(self._segment, frame)

    def _segment(self, frame: Frame) -> tuple[Pixels, Pixels, Floats]:
        wide = frame.width > 1.2 * frame.height
        network = self._network(store.SELFIE_WIDE if wide else store.SELFIE_SQUARE)
        size = network.width, network.height
        to_frame = np.array([[frame.width / size[0], 0, 0], [0, frame.height / size[1], 0]])
        picture = sample(frame, to_frame, size)
        chance = network(picture)[0][..., 0]
        gray = cv2.blur(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY).astype(np.float32), (3, 3))
        return chance, gray, to_frame

    def find(self, frame: Frame, faces: Sequence[Face], elapsed: float) -> Mask:
        if self._begun is None or self._begun[0] is not frame:
            self.begin(frame)
        assert self._begun
        chance, gray, to_frame = self._begun[1].result()
        self._begun = None
        if self._last is not None:
            last_chance, last_gray = self._last
            change = cv2.blur(cv2.absdiff(gray, last_gray), (7, 7))
            rate = ((change - _NOISE) / (_MOTION - _NOISE)).clip(elapsed / _STEADY_SECONDS, 1)
            chance = last_chance + (chance - last_chance) * rate
            # The picture is remembered as the mask is, so that slow motion adds up.
            gray = last_gray + (gray - last_gray) * rate
        self._last = chance, gray
        noses = [face.landmarks[1, :2] / np.diag(to_frame) / 2 for face in faces]
        return Mask(self._people_only(cv2.convertScaleAbs(chance, alpha=255), noses), to_frame)

    def _people_only(self, values: Pixels, noses: Sequence[Pixels]) -> Pixels:
        """Without the patches of furniture that the network takes for people, which would show."""
        coarse = values[::2, ::2]
        _, labels, stats, _ = cv2.connectedComponentsWithStats((coarse > 40).view(np.uint8))
        kept = np.zeros(coarse.shape, bool)
        for label in np.flatnonzero(stats[1:, cv2.CC_STAT_AREA] > 5) + 1:
            patch = labels == label
            sure = patch & (coarse > 240)
            rows, columns = patch.shape
            has_face = any(
                patch[int(np.clip(y, 0, rows - 1)), int(np.clip(x, 0, columns - 1))]
                for x, y in noses
            )
            # Someone who has turned away is still there, and an arm may come in from the side.
            stayed = self._people is not None and np.count_nonzero(sure & self._people) > 12
            solid = np.count_nonzero(sure) / stats[label, cv2.CC_STAT_AREA]
            reaches_in = patch[-1].any() or patch[:, [0, -1]].any()
            if has_face or stayed or (reaches_in and solid > (0.25 if noses else 0.7)):
                kept |= patch
        self._people = kept
        near = cv2.dilate(kept * np.uint8(255), np.ones((3, 3), np.uint8))
        return cv2.min(values, cv2.resize(near, values.shape[::-1]))
