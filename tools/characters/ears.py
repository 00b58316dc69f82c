"""An ear: an outline, lofted from its back over the rim into its hollow."""

import numpy as np
from numpy.typing import ArrayLike

from tools.characters.mesh import Part, loft, spline, turned, vectors


def ear(
    material: str,
    outline: ArrayLike,
    profile: ArrayLike,
    colors: ArrayLike,
    *,
    place: ArrayLike,
    turn: ArrayLike,
    count: int,
) -> Part:
    """`outline` runs anticlockwise; `profile` holds (scale, depth) from the hollow to the back."""
    scale, depth = np.asarray(profile, float).T[..., None]
    x, y = spline(outline, count, closed=True).T
    rings = turned(vectors(scale * x, scale * y, depth), (0, 0, 0), turn) + np.asarray(place)
    return loft(material, rings, np.asarray(colors)[:, None])
