"""The boxes that a frame's effects have drawn in."""

from functools import cached_property
from itertools import pairwise

from arfx.geometry import Box

# One more trip to the GPU costs about as much as this many unused pixels in a shared one.
_TRIP_IN_PIXELS = 40_000


class Regions:
    """Copying pixels is cheap and shading them is dear, so the two get different outlines."""

    def __init__(self) -> None:
        self.hulls: list[Box] = []  # few and disjoint, around everything: for copying
        self._boxes: set[Box] = set()

    def add(self, box: Box) -> None:
        self._boxes.add(box)
        vars(self).pop("pieces", None)
        while hull := next((hull for hull in self.hulls if _belong_together(hull, box)), None):
            self.hulls.remove(hull)
            box |= hull
        self.hulls.append(box)

    @cached_property
    def pieces(self) -> list[Box]:
        """Disjoint boxes that cover exactly what was added: for shading."""
        boxes = sorted(self._boxes)
        rows = sorted({row for box in boxes for row in (box.top, box.bottom)})
        pieces: list[Box] = []
        for top, bottom in pairwise(rows):
            for left, _, right, _ in (box for box in boxes if box.top <= top < box.bottom):
                if pieces and pieces[-1].top == top and left <= pieces[-1].right:
                    last = pieces.pop()
                    left, right = last.left, max(right, last.right)
                pieces.append(Box(left, top, right, bottom))
        return pieces


def _belong_together(one: Box, other: Box) -> bool:
    return bool((one & other).area) or (one | other).area < one.area + other.area + _TRIP_IN_PIXELS
