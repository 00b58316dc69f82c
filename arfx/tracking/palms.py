"""The palm detector in slices. Whole, it takes a fifth of a live frame's budget."""

from collections.abc import Iterator
from itertools import pairwise

from arfx.media.frame import Frame
from arfx.models import store
from arfx.models.network import Network
from arfx.tracking.detector import Detection, Detector
from arfx.tracking.region import Region, crop

# Tensors of the pinned file that all of its work passes through, about a quarter of it apart.
_JOINTS = [0], [130], [148], [170], [239, 236]
_LEAST_SCORE = 0.45


class PalmDetector(Detector):
    def __init__(self) -> None:
        super().__init__(store.PALM, [(24, 2), (12, 6)], (0, 1))
        first, *middle, last = (_slice(*ends) for ends in pairwise(_JOINTS))
        self._slices = Network(first), *(Network(part, (0, 255)) for part in middle)
        self._network = Network(last, (0, 255))  # that range leaves values as they are

    def find(self, frame: Frame, view: Region) -> list[Detection]:
        *_, found = self.steps(frame, view)
        return found or []

    def steps(self, frame: Frame, view: Region) -> Iterator[list[Detection] | None]:
        """None after each slice, and after the last the palms, the surest first."""
        features = crop(frame, view, self.side, black=True)
        for network in self._slices:
            (features,) = network(features)
            yield None
        yield self.detect(features, view, _LEAST_SCORE)


def _slice(inputs: list[int], outputs: list[int]) -> bytes:
    def make() -> bytes:
        from arfx.models.surgery import cut  # slow to import, and needed only once

        return cut(store.load(store.PALM), inputs, outputs)

    return store.derived(f"palm-{inputs[0]}-{outputs[0]}.bin", make)
