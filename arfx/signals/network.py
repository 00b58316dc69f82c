"""The small network that reads expressions from landmarks. See docs/signal-network.md."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from arfx.geometry import Floats, Ints
from arfx.resources import ASSETS
from arfx.signals.names import BLENDSHAPES

WEIGHTS = ASSETS / "signal_network.npz"

# The outputs. SCORES imitate MediaPipe's. LEVELS are what calibration starts from: the same
# channels as they were put into the generated faces, then the gap between the lips.
LIP_GAP = len(BLENDSHAPES)
LEVEL_NAMES = (*BLENDSHAPES, "lipGap")
SCORES = slice(0, len(BLENDSHAPES))
LEVELS = slice(SCORES.stop, SCORES.stop + len(LEVEL_NAMES))

# Some levels are lengths, as shares of these: centimetres on a face of the canonical size.
# eyeBlink, browDown and mouthPucker count down from them.
WIDEST_EYE = 1.6
WIDEST_GAP = 4.0  # between the lips
WIDEST_MOUTH = 7.0
HIGHEST_BROW = 4.5  # above the corners of the eye
FURTHEST_LOOK = 0.6  # of the iris from the middle of the eye


def upright(points: Floats, anchors: NDArray[Any]) -> Floats:
    """(..., N, 2) image points without their position, size and roll, as (..., 2N).

    Points are complex numbers here, so the least-squares similarity is linear in them: the two
    columns of `anchors` give its shift and its factor.
    """
    plane = np.ascontiguousarray(points, np.float32).view(np.complex64)[..., 0]
    fit = plane @ anchors
    flat: Floats = ((plane - fit[..., :1]) / fit[..., 1:]).view(np.float32)
    return flat


@dataclass(frozen=True)
class Network:
    points: Ints  # the landmarks it reads
    anchors: NDArray[Any]
    layers: tuple[tuple[Floats, Floats], ...]  # weights and biases

    @classmethod
    def load(cls, path: Path) -> Self:
        with np.load(path) as stored:
            depth = sum(name.startswith("weights") for name in stored)
            layers = tuple((stored[f"weights{n}"], stored[f"biases{n}"]) for n in range(depth))
            return cls(stored["points"], stored["anchors"], layers)

    def save(self, path: Path) -> None:
        arrays: dict[str, Any] = {"points": self.points, "anchors": self.anchors}
        for n, (weights, biases) in enumerate(self.layers):
            arrays |= {f"weights{n}": weights, f"biases{n}": biases}
        np.savez_compressed(path, **arrays)

    def __call__(self, landmarks: Floats) -> Floats:
        """(..., 478, 3) landmarks to (..., outputs), each from 0 to 1."""
        values = upright(landmarks.take(self.points, axis=-2)[..., :2], self.anchors)
        for weights, biases in self.layers[:-1]:
            values = values @ weights
            values += biases
            np.maximum(values, 0, out=values)
        weights, biases = self.layers[-1]
        return squash(values @ weights + biases)


def squash(values: Floats) -> Floats:
    """A logistic curve that cannot overflow and reaches 0 exactly."""
    squashed: Floats = 0.5 + 0.5 * np.tanh(values)
    return squashed


@cache
def bundled_network() -> Network:
    return Network.load(WEIGHTS)
