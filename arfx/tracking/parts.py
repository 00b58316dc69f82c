"""The face in six parts that move apart: the two eyes, the brows, mouth, jaw and skull.

Each table is (6, 478) float32, a row for each part and a column for each landmark.
"""

import numpy as np

from arfx import canonical
from arfx.geometry import Floats

_OUTLINES = [
    canonical.UPPER_LID["right"] + canonical.LOWER_LID["right"],
    canonical.UPPER_LID["left"] + canonical.LOWER_LID["left"],
    canonical.BROW_TOP["right"] + canonical.BROW_TOP["left"],
    canonical.UPPER_LIP_OUTER + canonical.LOWER_LIP_OUTER + canonical.LOWER_LIP_INNER,
    canonical.OVAL[14:23],
]
_REACH = np.array([0.006, 0.006, 0.01, 0.014, 0.02])  # metres from the outline
_LASHES = 0.012  # metres from an open eye's outline that a blink still changes


def _means(weights: Floats) -> Floats:
    # Rounded, because arithmetic on denormal numbers is very slow.
    return np.asarray(weights / weights.sum(1, keepdims=True), np.float32).round(6)


def _tables() -> tuple[Floats, Floats, Floats]:
    irises = [canonical.UPPER_LID[side][4] for side in ("right", "left") for _ in range(5)]
    points = np.concatenate([canonical.VERTICES, canonical.VERTICES[irises]])
    gaps = np.array([np.linalg.norm(points[:, None] - points[o], axis=2).min(1) for o in _OUTLINES])
    shares = np.exp(-((gaps / _REACH[:, None]) ** 2))
    shares /= np.maximum(shares.sum(0), 1)
    shares = np.vstack([shares, 1 - shares.sum(0)])
    skin = shares[-1] ** 4 * (points[:, 2] > 0.02) * (gaps[:2].min(0) > _LASHES)
    around = np.vstack([np.exp(-((gaps / 0.03) ** 2)) * skin, skin])
    return shares.round(4).astype(np.float32), _means(shares**4), _means(around)


# SHARES: how much each landmark belongs to the part; columns sum to 1.
# WITHIN: takes the mean over a part; rows sum to 1.
# AROUND: takes the mean over the skin beside a part, which no expression changes much.
SHARES, WITHIN, AROUND = _tables()
