"""Learns where each of a person's channels rests and how far it goes."""

import math
from typing import NamedTuple, Self

import numpy as np

from arfx.geometry import Floats
from arfx.scene import Face
from arfx.signals import channels
from arfx.signals.channels import BLINKS, SMILES, SPAN, UPPER_FACE
from arfx.signals.network import LEVEL_NAMES, LIP_GAP
from arfx.signals.profile import Profile, Range
from arfx.signals.reading import Reading, read_face

DEFAULTS_WORTH = 0.4  # seconds of the person's own resting face
FACING = math.radians(25)  # further turned than this, a face teaches nothing
SMILING = 0.3  # a smile narrows the eyes and moves the rest of the mouth
DOUBTED = 0.1  # the weight of a level that would now read as an expression
REACH = 0.9  # the share of the person's strongest expression that reads as full

_PUCKER = LEVEL_NAMES.index("mouthPucker")


class Ranges(NamedTuple):
    """The level at which each channel reads 0, and that at which it reads 1."""

    rest: Floats
    full: Floats

    @classmethod
    def of(cls, profile: Profile) -> Self:
        rest, full = Calibrator().ranges()
        for name, levels in profile.channels.items():
            index = LEVEL_NAMES.index(name)
            rest[index], full[index] = levels.rest, levels.full
        return cls(rest, full)

    def apply(self, levels: Floats) -> Floats:
        values = _between((levels - self.rest) / (self.full - self.rest), 0, 1)
        if smile := min(values[SMILES].tolist()):
            # A smile narrows the eyes. Eyes that are narrow already must not then read as shut.
            rest, full = self.rest[BLINKS], self.full[BLINKS]
            rest = rest + smile * np.maximum(
                np.minimum(channels.LIMIT[BLINKS], full - 0.05) - rest, 0
            )
            values[BLINKS] = _between((levels[BLINKS] - rest) / (full - rest), 0, 1)
        return values


class Calibrator:
    """Takes any number of one person's faces, in constant memory.

    `relaxed` says that the person was asked to rest, so more may be taken for their resting face.
    """

    def __init__(self, *, relaxed: bool = False) -> None:
        self.rested = 0.0  # seconds seen with open eyes and a resting mouth
        self._limit = channels.RELAXED_LIMIT if relaxed else channels.LIMIT
        # Some mouths read as smiling at rest. For those, the bar stays just over the least seen.
        self._smiling = channels.SMILE_AT_REST if relaxed else SMILING
        self._rest = channels.REST.astype(float)
        self._seconds = np.full_like(self._rest, DEFAULTS_WORTH / (10 if relaxed else 1))
        self._peak = np.zeros_like(self._rest)

    def add(self, face: Face, seconds: float = 1 / 30) -> None:
        self.learn(read_face(face), seconds)

    def learn(self, reading: Reading, seconds: float) -> None:
        _, levels, turned = reading
        if abs(turned) > FACING or math.isnan(levels[0]):
            return
        np.maximum(self._peak, levels, out=self._peak)
        resting = levels < self._limit
        smile = max(levels[SMILES].tolist())
        if self._smiling > SMILING and seconds and resting[LIP_GAP] and resting[_PUCKER]:
            self._smiling = min(self._smiling, max(smile + 0.1, SMILING))
            if max(self._rest[SMILES].tolist()) > self._smiling + 0.1:  # so that was a smile
                self._rest[SMILES], self._seconds[SMILES] = channels.REST[SMILES], seconds
        if not all(resting[BLINKS].tolist()) or smile > self._smiling:
            return
        if resting[LIP_GAP]:
            self.rested += seconds
        else:
            resting[UPPER_FACE.stop :] = False
        weights = np.where(levels > self._rest + SPAN / 4, DOUBTED * seconds, seconds)
        weights[BLINKS] = seconds  # open eyes that read half shut are the worse mistake
        weights *= resting
        self._seconds += weights
        self._rest += (levels + channels.SLACK - self._rest) * weights / self._seconds

    def ranges(self) -> Ranges:
        rest = _between(self._rest, channels.LEAST_REST, self._limit)
        full = rest + REACH * (self._peak - rest)
        full = _between(full, rest + SPAN, rest + channels.MOST_SPAN)
        full[BLINKS] = self._peak[BLINKS] * REACH
        return Ranges(rest, _between(full, channels.LEAST_FULL, channels.MOST_FULL))

    def result(self) -> Profile:
        rests, fulls = np.round(self.ranges(), 4).tolist()
        return Profile(channels=dict(zip(LEVEL_NAMES, map(Range, rests, fulls), strict=True)))


def _between(values: Floats, low: Floats | float, high: Floats | float) -> Floats:
    """np.clip, at a third of its cost on arrays this small."""
    bounded: Floats = np.minimum(np.maximum(values, low), high)
    return bounded
