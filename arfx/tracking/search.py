"""Where and when the face detectors look.

A frame is covered by views: a square, at some angle, shown to one of the detectors. Each frame
earns a little credit, which is spent on the view that most needs another look.
"""

import math
from collections.abc import Iterable
from itertools import product
from typing import NamedTuple

import numpy as np

from arfx.geometry import Floats, Pixels
from arfx.media.frame import Frame
from arfx.tracking.changes import CELLS
from arfx.tracking.detector import Detection, Detector, Steps, far_face_detector, near_face_detector
from arfx.tracking.region import Region, direction

# Costs are in runs of the near detector, not in time, so that every machine finds the same faces.
_FAR_COST = 2.7
_ROLLS, _ROLLED_WEIGHT = (math.radians(75), math.radians(-75)), 0.2
_PATIENCE = 120  # frames until a view of weight 1 is due again, where nothing changes
_MOST_TILES = 8  # along a side


class _View(NamedTuple):
    detector: Detector
    region: Region
    weight: float


class FaceSearch:
    def __init__(self) -> None:
        self.near, self.far = near_face_detector(), far_face_detector()

    def start(self, frame: Frame, activity: Floats) -> None:
        """Lay views over frames of this size. `activity` is always that of Changes."""
        whole, short = Region.covering(frame), min(frame.width, frame.height)
        # The near detector needs a face of 1/7 of its view, and the far one 1/19.
        halves = _tiles(frame, short * 1.05) if whole.size > 1.4 * short else []
        small = _tiles(frame, max(short * 0.53, 256))
        plan = [
            (self.near, [whole], 6.0, True),
            (self.near, halves, 3.0, True),
            (self.near, small, 1.0, False),
            (self.near, [whole.grown(1.6)], 0.5, False),  # for a face that overflows the frame
            (self.far, [whole], 3.0, not halves),
            (self.far, halves, 3.0, True),
        ]
        self._views = [
            _View(detector, region._replace(angle=roll), weight * (_ROLLED_WEIGHT if roll else 1))
            for detector, regions, weight, rolled in plan
            for region in regions
            for roll in (0.0, *(_ROLLS if rolled else ()))
        ]
        rows, columns = (np.indices((CELLS, CELLS)).reshape(2, -1) + 0.5) / CELLS
        self._cells = columns * frame.width, rows * frame.height
        inside = np.array([self._within(view.region) for view in self._views])
        self._means = inside / np.maximum(inside.sum(1, keepdims=True), 1)
        self._weights = np.array([view.weight for view in self._views])
        self._sizes = np.array([view.region.size for view in self._views])
        self._is_near = np.array([view.detector is self.near for view in self._views])
        self._changed, self._seen_at = np.zeros((2, len(self._views)))
        self._activity = activity.flatten()
        self._credit, self._frames = 0.0, 0
        self._begun: Steps | None = None

    def everywhere(self, frame: Frame, *, rolled: bool) -> list[Detection]:
        """The faces in all the upright views, or in all the rolled ones."""
        # The far detector's views leave nothing for the near one's tiles.
        whole = Region.covering(frame).size
        views = [v for v in self._views if v.detector is self.far or v.region.size >= whole]
        chosen = [view for view in views if bool(view.region.angle) == rolled]
        return _distinct(face for view in chosen for face in view.detector.find(frame, view.region))

    def glance(self, frame: Frame, *, far: bool) -> list[Detection]:
        """The faces in the whole frame, seen once by the near detector and maybe the far one."""
        self._begun = None  # it was of another shot, or from before the faces were lost
        detectors = [self.near, self.far] if far else [self.near]
        whole = Region.covering(frame)
        return _distinct(face for detector in detectors for face in detector.find(frame, whole))

    def closer(self, frame: Frame, region: Region) -> Detection | None:
        """The face in or near a region, from an upright view of just that."""
        found = self.near.find(frame, region.grown(1.8), min_score=0.4)
        near = [face for face in found if region.distance(face.box) < 0.7]
        return min(near, key=lambda face: region.distance(face.box), default=None)

    def charge(self, cost: float) -> None:
        self._credit -= cost

    def forgive(self) -> None:
        self._credit = max(self._credit, 0)

    def spend(
        self,
        frame: Frame,
        activity: Floats,
        credit: float,
        followed: list[Region],
        min_size: float = 0,
    ) -> list[Detection]:
        """Earn this frame's credit and look at one view, if that can be afforded and is due.

        With faces to draw, only the near detector looks, and it takes two frames over it.
        """
        self._frames += 1
        self._credit = min(self._credit + credit, 1)
        begun, self._begun = self._begun, None
        if begun and followed:
            found = next(begun)
            return _distinct(found or [])
        if self._credit < 0:
            return []
        before, self._activity = self._activity, activity.flatten()
        change = self._activity - before
        for region in followed:  # their movement is no news
            change[self._within(region.grown(1.2))] = 0
        self._changed += self._means @ change

        waited = self._frames - self._seen_at
        # The root keeps one restless corner from starving the rest.
        urgency = self._weights * (waited + 4 * (waited + 20) * np.sqrt(self._changed)) / _PATIENCE
        urgency *= self._sizes > min_size
        if followed:
            urgency *= self._is_near
        else:
            urgency[0] = 0  # the caller glances at the whole frame
        best = int(urgency.argmax())
        if urgency[best] < 1:
            self.charge(3 * credit)
            return []
        self._changed[best], self._seen_at[best] = 0, self._frames
        self.charge(1 if self._is_near[best] else _FAR_COST)
        detector, region, _ = self._views[best]
        if not followed:
            return _distinct(detector.find(frame, region))
        self._begun = detector.steps(frame, region)
        next(self._begun)
        return []

    def _within(self, region: Region) -> Pixels:
        x, y = self._cells
        inside: Pixels = np.maximum(abs(x - region.x), abs(y - region.y)) < region.size / 2
        return inside


def mesh_region(face: Detection) -> Region:
    return face.box._replace(angle=direction(face.keypoints[0], face.keypoints[1])).grown(1.5)


def _distinct(detections: Iterable[Detection]) -> list[Detection]:
    """The surest view of each face, the most prominent face first."""
    faces: list[Detection] = []
    for found in sorted(detections, key=lambda found: -found.score):
        if all(found.box.distance(other.box) > 0.3 for other in faces):
            faces.append(found)
    return sorted(faces, key=lambda face: -face.box.size)


def _tiles(frame: Frame, size: float) -> list[Region]:
    """Overlapping squares that cover the frame; none if one would."""

    def centres(length: int) -> list[float]:
        steps = min(math.ceil((length - size) / (size * 0.88) - 0.05), _MOST_TILES - 1)
        if steps < 1:
            return [length / 2]
        return [size / 2 + (length - size) * step / steps for step in range(steps + 1)]

    tiles = [Region(x, y, size) for x, y in product(centres(frame.width), centres(frame.height))]
    return tiles if len(tiles) > 1 else []
