"""The default tracker's way of finding faces: BlazeFace to search, Attention Mesh to measure."""

import math

import cv2

from arfx.geometry import Floats, Pixels
from arfx.media.frame import Frame
from arfx.tracking.changes import Changes
from arfx.tracking.detector import Detection
from arfx.tracking.follower import Follower, Track
from arfx.tracking.mesh import SIDE, AttentionMesh
from arfx.tracking.region import Region, crop
from arfx.tracking.search import FaceSearch, mesh_region
from arfx.tracking.sighting import FaceSighting, face_region

# Logits of the mesh's presence output; a clear face gives about 25.
_CLEAR, _LIKELY, _POSSIBLE = 20.0, 4.0, 0.0
# Either network alone sees faces in plants, hands and lettering. A new face needs this detector
# score, less a little for each unit of the mesh's logit.
_SURE, _SCORE_PER_LOGIT = 0.75, 0.008
_CHECK_EVERY, _MOST_DOUBTS = 15, 4
# Search credit for each frame, in runs of the near detector.
_CREDIT_EMPTY, _CREDIT_SPARE, _CREDIT_FULL = 0.3, 0.125, 0.025
_MORE_PROMINENT = 1.3
_SMALLEST_REGION = 16  # pixels


class FaceFinder:
    def __init__(self, max_faces: int, search_interval: int = 1) -> None:
        self.mesh, self.search = AttentionMesh(), FaceSearch()
        self.follower = Follower(self.measure, max_faces, lambda sighting: sighting.look)
        self._interval, self._frames = search_interval, 0
        self._waiting: list[Detection] = []
        self._doubts: dict[int, int] = {}
        self._glanced: Floats | None = None

    def start(self, frame: Frame) -> None:
        """Find every face, on a still or the first frame of a video."""
        self.search.start(frame)
        self._waiting, self._glanced = [], None
        self._admit(frame, self.search.everywhere(frame, rolled=False))
        if not self.follower.full:
            self._admit(frame, self.search.everywhere(frame, rolled=True))

    def follow(self, frame: Frame, elapsed: float) -> None:
        self.follower.follow(frame, elapsed, self._again)
        self._doubts = {t.id: self._doubts.get(t.id, 0) for t in self.follower.tracks}

    def look_for_more(self, frame: Frame, changes: Changes, *, cut: bool) -> None:
        follower, search = self.follower, self.search
        self._frames += 1
        if cut:
            self._waiting = []
            self._admit(frame, search.glance(frame, far=True))
        elif not follower.tracks:
            self._look_for_any(frame, changes)
        elif self._waiting:
            # A frame later than it was found, so that no one frame pays for both networks.
            search.charge(2)
            self._admit(frame, [self._waiting.pop(0)])
        else:
            if follower.full:
                least = self._least_prominent().sighting.region.size * _MORE_PROMINENT
                found = search.spend(frame, changes, _CREDIT_FULL, far=False, min_size=least)
            else:
                found = search.spend(frame, changes, _CREDIT_SPARE, far=False)
            self._waiting = [face for face in found if self._wanted(mesh_region(face))]

    def measure(
        self, frame: Frame, region: Region, least: float = _LIKELY, *, exact: bool = True
    ) -> FaceSighting | None:
        """The face in or near a region, if its logit reaches `least`.

        The mesh is at its best on a well-centred crop, so it tries again where it saw the face.
        """
        for tries_left in (2, 1, 0):
            if not _usable(region, frame):
                break
            picture = crop(frame, region, SIDE)
            outline, logit = self.mesh.outline(_brightened(picture))
            if logit < _POSSIBLE:
                break
            better = face_region(region.place(outline, SIDE))
            centred = _misfit(region, better) < (0.03 if exact else 0.12)
            if logit >= least and (centred or not tries_left):
                landmarks = region.place(self.mesh.refine(outline), SIDE)
                return FaceSighting.of(landmarks, _probability(logit), picture, region)
            if centred:
                break
            region = better
        return None

    def close(self) -> None:
        """LiteRT holds nothing but memory."""

    def _again(self, frame: Frame, track: Track[FaceSighting]) -> FaceSighting | None:
        last = track.sighting.region
        sighting = self.measure(frame, last, _POSSIBLE, exact=False)
        if not sighting:
            found = self.search.closer(frame, last)
            return self._confirmed(frame, found) if found else None
        # The mesh can hold on to a patch of background, so a doubtful face is checked now and then.
        if self._frames % _CHECK_EVERY == 0:
            doubtful = sighting.confidence < _probability(_CLEAR / 2)
            doubted = doubtful and not self.search.closer(frame, last)
            self._doubts[track.id] = self._doubts.get(track.id, 0) + 1 if doubted else 0
        return sighting if self._doubts.get(track.id, 0) < _MOST_DOUBTS else None

    def _look_for_any(self, frame: Frame, changes: Changes) -> None:
        self._waiting, follower = [], self.follower
        changed = self._glanced is None or (changes.activity > self._glanced).any()
        if changed and self._frames % self._interval == 0:
            self._glanced = changes.activity.copy()
            self._admit(frame, self.search.glance(frame, far=False))
        if not follower.tracks and follower.lost and follower.lost[-1].unseen < 0.5:
            self._add(self.measure(frame, follower.lost[-1].sighting.region, _CLEAR / 2))
        if not follower.tracks:
            credit = _CREDIT_EMPTY / self._interval
            self._admit(frame, self.search.spend(frame, changes, credit, far=True))

    def _admit(self, frame: Frame, faces: list[Detection]) -> None:
        for face in faces:
            if not self._wanted(mesh_region(face)):
                continue
            # Seen small or rolled, a face scores low and its eyes are misplaced.
            better = face if face.score > _SURE else self.search.closer(frame, mesh_region(face))
            if better:
                self._add(self._confirmed(frame, better))

    def _confirmed(self, frame: Frame, face: Detection) -> FaceSighting | None:
        least = min((_SURE - face.score) / _SCORE_PER_LOGIT, _CLEAR)
        return self.measure(frame, mesh_region(face), least)

    def _add(self, sighting: FaceSighting | None) -> None:
        if sighting and self._wanted(sighting.region):
            if self.follower.full:
                self.follower.drop(self._least_prominent())
            self.follower.add(sighting)

    def _wanted(self, region: Region) -> bool:
        if self.follower.holds(region):
            return False
        if not self.follower.full:
            return True
        return region.size > self._least_prominent().sighting.region.size * _MORE_PROMINENT

    def _least_prominent(self) -> Track[FaceSighting]:
        return min(self.follower.tracks, key=lambda track: track.sighting.region.size)


def _usable(region: Region, frame: Frame) -> bool:
    """On a smear of repeated edge pixels the mesh can go on seeing a face for ever."""
    margin = region.size / 8
    inside = (
        -margin < region.x < frame.width + margin and -margin < region.y < frame.height + margin
    )
    return inside and _SMALLEST_REGION < region.size < 4 * max(frame.width, frame.height)


def _misfit(used: Region, better: Region) -> float:
    turn = abs(math.remainder(used.angle - better.angle, math.tau))
    return used.distance(better) + abs(math.log((better.size + 1) / used.size)) / 2 + turn / 4


def _probability(logit: float) -> float:
    return 1 / (1 + math.exp(-logit))


def _brightened(picture: Pixels) -> Pixels:
    """Lifting a dark or backlit face halves the mesh's error on it."""
    level = sum(cv2.mean(picture[72:120, 72:120])) / 3
    return picture if level >= 90 else cv2.convertScaleAbs(picture, alpha=90 / max(level, 8))
