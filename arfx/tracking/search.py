"""Where and when the face detectors look.

A frame is covered by views: a square, at some angle, shown to one of the detectors. Each frame
earns a little credit, which is spent on the view that has changed most since it was last seen.
"""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np

from arfx.geometry import Box
from arfx.media.frame import Frame
from arfx.tracking.changes import CELLS, Changes
from arfx.tracking.detector import Detection, Detector, far_face_detector, near_face_detector
from arfx.tracking.region import Region, crop, direction

# Costs are in runs of the near detector, not in time, so that every machine finds the same faces.
_FAR_COST = 2.7
_ROLLS = (math.radians(75), math.radians(-75))
# A view of a picture that never changes comes up again after about this many frames.
_PATIENCE = 30


@dataclass(eq=False)
class _View:
    detector: Detector
    region: Region
    weight: float
    cells: tuple[slice, slice]
    seen_at: int = 0  # frame count
    seen_activity: float = 0.0


class FaceSearch:
    def __init__(self) -> None:
        self.near, self.far = near_face_detector(), far_face_detector()
        self._views: list[_View] = []
        self._credit, self._frames = 0.0, 0

    def start(self, frame: Frame) -> None:
        """Lay views over frames of this size."""
        self._credit, self._frames = 0.0, 0
        whole, short = Region.covering(frame), min(frame.width, frame.height)
        # The near detector needs a face of 1/7 of its view, the far one 1/19.
        halves, small = _tiles(frame, short * 1.05), _tiles(frame, max(short * 0.53, 256))
        plan = [
            (self.near, [whole], 8.0, True),
            (self.far, [whole], 1.0, False),
            (self.far, halves or [whole], 1.0, True),
            (self.near, halves, 3.0, True),
            (self.near, small, 1.0, False),
            (self.near, [whole.grown(1.6)], 0.3, False),  # a face that overflows the frame
        ]
        self._views = [
            _View(detector, region._replace(angle=roll), weight / (4 if roll else 1), cells)
            for detector, regions, weight, rolled in plan
            for region in regions
            for cells in [_cells(frame, region)]
            for roll in (0.0, *(_ROLLS if rolled else ()))
        ]

    def everywhere(self, frame: Frame, *, rolled: bool) -> list[Detection]:
        """The faces in all the upright views, or in all the rolled ones. Small views add none."""
        views = [
            view
            for view in self._views
            if bool(view.region.angle) == rolled
            and (view.detector is self.far or view.region.size >= max(frame.width, frame.height))
        ]
        return _distinct(
            found for view in views for found in look(view.detector, frame, view.region)
        )

    def glance(self, frame: Frame, *, far: bool) -> list[Detection]:
        """The faces in the whole frame, seen once by the near detector and maybe the far one."""
        detectors = [self.near, self.far] if far else [self.near]
        whole = Region.covering(frame)
        return _distinct(found for detector in detectors for found in look(detector, frame, whole))

    def closer(self, frame: Frame, region: Region) -> Detection | None:
        """The face in or near a region, from an upright view of just that."""
        found = look(self.near, frame, region.grown(1.8), min_score=0.4)
        near = [face for face in found if region.distance(mesh_region(face)) < 0.6]
        return min(near, key=lambda face: region.distance(face.box), default=None)

    def charge(self, cost: float) -> None:
        self._credit -= cost

    def spend(
        self, frame: Frame, changes: Changes, credit: float, *, far: bool, min_size: float = 0
    ) -> list[Detection]:
        """Earn this frame's credit and look at one view, if that can be afforded and is due."""
        self._frames += 1
        self._credit = min(self._credit + credit, 1)
        if self._credit < 0:
            return []
        choices = [
            (self._urgency(view, activity := changes.activity[view.cells].sum()), activity, view)
            for view in self._views
            if (far or view.detector is self.near) and view.region.size > min_size
        ]
        urgency, activity, view = max(choices, key=lambda choice: choice[0], default=(0, 0, None))
        if view is None or urgency < 1:
            self.charge(credit * 3)
            return []
        view.seen_at, view.seen_activity = self._frames, activity
        self.charge(_FAR_COST if view.detector is self.far else 1)
        return _distinct(look(view.detector, frame, view.region))

    def _urgency(self, view: _View, activity: float) -> float:
        rows, columns = view.cells
        area = (rows.stop - rows.start) * (columns.stop - columns.start)
        # The root keeps one restless corner from starving the rest.
        change = math.sqrt(max(activity - view.seen_activity, 0) / area)
        waited = (self._frames - view.seen_at) / _PATIENCE
        return view.weight * waited * (1 + 2 * change) / (4 if view.weight > 4 else 1)


def look(detector: Detector, frame: Frame, view: Region, min_score: float = 0.5) -> list[Detection]:
    return detector.detect(crop(frame, view, detector.side, black=True), view, min_score)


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

    def centres(length: int) -> Iterator[float]:
        steps = min(math.ceil((length - size) / (size * 0.88) - 0.05), 8)
        if steps < 1:
            return iter([length / 2])
        return iter(np.linspace(size / 2, length - size / 2, steps + 1).tolist())

    tiles = [Region(x, y, size) for x, y in product(centres(frame.width), centres(frame.height))]
    return tiles if len(tiles) > 1 else []


def _cells(frame: Frame, region: Region) -> tuple[slice, slice]:
    corners = np.array([[-0.5, -0.5], [0.5, 0.5]]) * region.size + (region.x, region.y)
    box = Box.around(corners * CELLS / (frame.width, frame.height))
    return (box & Box(0, 0, CELLS, CELLS)).slices
