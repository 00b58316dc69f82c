"""Morph targets, summed on the CPU over only the vertices that they move.

A vertex shader would fetch every target for every vertex, which software OpenGL does far slower.
"""

from typing import NamedTuple

import numpy as np

from arfx.geometry import Floats, Ints
from arfx.gltf.model import Primitive

BLOCK = 512  # vertices


class _Block(NamedTuple):
    morphs: Ints  # those that move any of these vertices
    offsets: Floats  # (morphs, vertices * 6)
    rest: Floats
    current: Floats  # a view into Morpher.vertices


class Morpher:
    """Holds a primitive's positions and normals, reordered so that like-moving ones lie together.

    Each run of vertices then needs one small dense product, and the still ones come last.
    """

    def __init__(self, primitive: Primitive) -> None:
        morphs, count = primitive.morphs, len(primitive.positions)
        # The widest morphs sort first; the 62 that fit in a key are enough to group by.
        widest = sorted(morphs, key=lambda morph: -len(morph.vertices))
        key = np.zeros(count, np.int64)
        for rank, morph in enumerate(widest):
            key[morph.vertices] |= 1 << max(62 - rank, 0)
        self.order: Ints = np.argsort(-key, kind="stable")  # the old index of each new vertex
        self.place: Ints = np.argsort(self.order)  # the new index of each old vertex
        self.moving = int(np.count_nonzero(key))
        rest = np.hstack([primitive.positions, primitive.normals], dtype=np.float32)[self.order]
        self.vertices: Floats = rest.copy()
        self._weights: Floats = np.zeros(len(morphs), np.float32)

        starts = range(0, self.moving, BLOCK)
        pieces: list[dict[int, Floats]] = [{} for _ in starts]
        for index, morph in enumerate(morphs):
            blocks, rows = np.divmod(self.place[morph.vertices], BLOCK)
            by_block = np.argsort(blocks)
            found, firsts = np.unique(blocks[by_block], return_index=True)
            for block, inside in zip(found.tolist(), np.split(by_block, firsts)[1:], strict=True):
                offsets = np.zeros((min(BLOCK, count - block * BLOCK), 6), np.float32)
                offsets[rows[inside], :3] = morph.positions[inside]
                if morph.normals is not None:
                    offsets[rows[inside], 3:] = morph.normals[inside]
                pieces[block][index] = offsets.ravel()
        self._blocks = [
            _Block(
                np.array(list(piece)),
                np.array(list(piece.values())),
                rest[start : start + BLOCK].ravel(),
                self.vertices[start : start + BLOCK].ravel(),
            )
            for start, piece in zip(starts, pieces, strict=True)
        ]

    def apply(self, weights: Floats) -> bool:
        """Update `vertices`. Says whether anything changed."""
        if not self._blocks or np.array_equal(weights, self._weights):
            return False
        self._weights = np.array(weights, np.float32)
        for morphs, offsets, rest, current in self._blocks:
            shares = self._weights[morphs]
            (live,) = shares.nonzero()
            # Picking rows copies them, which pays only when most are idle.
            if 3 * len(live) < len(shares):
                shares, offsets = shares[live], offsets[live]
            np.add(rest, shares @ offsets, out=current)
        return True
