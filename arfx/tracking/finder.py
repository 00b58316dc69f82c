"""The default tracker's way of finding faces: BlazeFace to search, Attention Mesh to measure."""

import math
from collections import deque
from collections.abc import Callable

import cv2

from arfx.geometry import Floats, Pixels
from arfx.media.frame import Frame
from arfx.tracking.detector import Detection
from arfx.tracking.flow import Patch
from arfx.tracking.follower import Follower, Track
from arfx.tracking.mesh import SIDE, AttentionMesh
from arfx.tracking.region import Region, crop
from arfx.tracking.search import FaceSearch, mesh_region
from arfx.tracking.sighting import FaceSighting, face_region, look_of
from arfx.tracking.stabilizer import Known

# Logits of the mesh's presence output; a clear face gives about 25.
_CLEAR, _GOOD, _LIKELY, _POSSIBLE = 20.0, 10.0, 4.0, 0.0
# Either network alone sees faces in plants, hands and lettering. A new face needs this detector
# score, less a little for each unit of the mesh's logit.
_SURE, _SCORE_PER_LOGIT = 0.75, 0.008
_CHECK_EVERY, _MOST_DOUBTS, _REJECTED_FOR = 15, 4, 90  # frames, checks, frames
# Search credit a frame, in runs of the near detector: with no face, room for more, and no room.
_CREDIT_EMPTY, _CREDIT_SPARE, _CREDIT_FULL = 0.3, 0.1, 0.025
_LOOK_EVERY = 3  # frames
_MORE_PROMINENT = 1.3
_SMALLEST_REGION = 16  # pixels


class FaceFinder:
    noise = 1.0

    def __init__(
        self,
        max_faces: int,
        foresee: Callable[[int, Patch], Known],
        search_interval: int = 1,
    ) -> None:
        """`foresee` says, from a face's id and its new patch, what of it needs no measuring."""
        self.mesh, self.search = AttentionMesh(), FaceSearch()
        self.follower = Follower(self.measure, max_faces, lambda sighting: sighting.look)
        self._foresee, self._interval, self._frames = foresee, search_interval, 0
        self._waiting: list[tuple[Detection, bool]] = []  # and whether it was seen closely
        self._rejected: deque[tuple[int, Region]] = deque(maxlen=16)  # and on which frame
        self._doubts: dict[int, int] = {}
        self._glanced = -1.0

    def start(self, frame: Frame, activity: Floats) -> None:
        """Find every face, on a still or the first frame of a video."""
        self.search.start(frame, activity)
        self._waiting, self._glanced, self._frames, self._doubts = [], -1.0, 0, {}
        self._rejected.clear()
        upright = self.search.everywhere(frame, rolled=False)
        # A rolled face shows faintly in upright views, with its eyes misplaced.
        self._admit(frame, [face for face in upright if face.score > _SURE])
        # A video can leave further rolled faces to the search of later frames.
        more = not self.follower.full if frame.time is None else not self.follower.tracks
        if more or any(map(self._promising, upright)):
            self._admit(frame, self.search.everywhere(frame, rolled=True) + upright)

    def follow(self, frame: Frame, elapsed: float) -> None:
        self._frames += 1
        self.follower.follow(frame, elapsed, self._again)
        self._doubts = {track.id: self._doubts.get(track.id, 0) for track in self.follower.tracks}

    def look_for_more(self, frame: Frame, activity: Floats, *, cut: bool) -> None:
        followed = [track.sighting.region for track in self.follower.tracks]
        if cut:
            self._waiting = []
            self._rejected.clear()
            self._admit(frame, self.search.glance(frame, far=True))
        elif not followed:
            self._look_for_any(frame, activity)
        elif self._waiting:
            self._examine(frame, *self._waiting.pop(0))
        else:
            credit, least = _CREDIT_SPARE, 0.0
            if self.follower.full:
                credit, least = _CREDIT_FULL, self._least_prominent().sighting.region.size
            found = self.search.spend(frame, activity, credit, followed, least)
            self._waiting = [(face, False) for face in found if self._promising(face)]

    def measure(
        self,
        frame: Frame,
        region: Region,
        least: float = _LIKELY,
        *,
        exact: bool = True,
        seen: tuple[Pixels, Patch] | None = None,
        eyes_from: Floats | None = None,
        look: Floats | None = None,
    ) -> FaceSighting | None:
        """The face in or near a region, if its logit reaches `least`. `seen` is the region's crop.

        The mesh is at its best on a well-centred crop, so it tries again where it saw the face.
        """
        for tries_left in (2, 1, 0):
            if not _usable(region, frame):
                break
            picture, patch = seen or _see(frame, region)
            outline, logit = self.mesh.outline(_brightened(picture))
            if logit < _POSSIBLE:
                break
            better = face_region(region.place(outline, SIDE))
            centred = _misfit(region, better) < (0.03 if exact else 0.12)
            if logit >= least and (centred or not tries_left):
                eyes = None if eyes_from is None else region.locate(eyes_from, SIDE)
                landmarks = region.place(self.mesh.refine(outline, eyes), SIDE)
                look = look_of(picture) if look is None else look
                return FaceSighting(landmarks, better, _probability(logit), patch, look)
            if centred:
                break
            region, seen = better, None
        return None

    def close(self) -> None:
        """Free the networks now. The follower refers back to this object, which would keep them."""
        del self.mesh, self.search

    def _again(self, frame: Frame, track: Track[FaceSighting]) -> FaceSighting | None:
        last = track.sighting
        seen = _see(frame, last.region)
        known = self._foresee(track.id, seen[1])
        sighting: FaceSighting | None
        if known.whole:
            sighting = last._replace(landmarks=known.landmarks, patch=seen[1])
        else:
            eyes_from = known.landmarks if known.eyes else None
            # Only faces that may cross need telling apart on every frame.
            alone = len(self.follower.tracks) == 1
            look = last.look if alone and self._frames % _LOOK_EVERY else None
            sighting = self.measure(
                frame,
                last.region,
                _POSSIBLE,
                exact=False,
                seen=seen,
                eyes_from=eyes_from,
                look=look,
            )
        if not sighting:
            found = self.search.closer(frame, last.region)
            return self._confirmed(frame, found) if found else None
        # The mesh can hold on to a patch of background, so a doubtful face is checked now and then.
        if self._frames % _CHECK_EVERY == 0:
            doubtful = sighting.confidence < _probability(_GOOD)
            doubted = doubtful and not self.search.closer(frame, last.region)
            self._doubts[track.id] = self._doubts.get(track.id, 0) + 1 if doubted else 0
        return sighting if self._doubts.get(track.id, 0) < _MOST_DOUBTS else None

    def _look_for_any(self, frame: Frame, activity: Floats) -> None:
        self._waiting, follower = [], self.follower
        if self._frames % self._interval == 0 and (so_far := activity.sum()) > self._glanced:
            self._glanced = so_far
            self._admit(frame, self.search.glance(frame, far=False))
        if not follower.tracks and follower.lost and follower.lost[-1].unseen < 0.5:
            self._add(self.measure(frame, follower.lost[-1].sighting.region, _GOOD))
        if not follower.tracks:
            credit = _CREDIT_EMPTY / self._interval
            self._admit(frame, self.search.spend(frame, activity, credit, []))

    def _admit(self, frame: Frame, faces: list[Detection]) -> None:
        """Follow these detections now, if they bear examining."""
        for face in faces:
            self._waiting = [(face, False)] if self._promising(face) else []
            while self._waiting:
                self._examine(frame, *self._waiting.pop(), exact=True)
        # Credit comes slowly beside a face, so this debt would hide a newcomer for seconds.
        if self.follower.tracks:
            self.search.forgive()

    def _examine(
        self, frame: Frame, face: Detection, seen_closely: bool, *, exact: bool = False
    ) -> None:
        """One step in judging a detection. A frame that has faces to draw pays for only one."""
        self.search.charge(1)
        if seen_closely or face.score > _SURE:
            if sighting := self._confirmed(frame, face, exact=exact):
                self._add(sighting)
                return
        elif better := self.search.closer(frame, mesh_region(face)):
            self._waiting.append((max(better, face, key=lambda found: found.score), True))
            return
        self._rejected.append((self._frames, face.box))

    def _promising(self, face: Detection) -> bool:
        """A faint one must not be a piece of a followed face, or lately found to be nothing."""
        if not self._wanted(mesh_region(face)):
            return False
        if face.score > _SURE:
            return True
        # With no face in view there is time to try again soon.
        since = self._frames - (_REJECTED_FOR if self.follower.tracks else self._interval - 1)
        known = [box for frames, box in self._rejected if frames > since]
        known += [track.sighting.region for track in self.follower.tracks]
        return all(face.box.distance(place) > 0.45 for place in known)

    def _confirmed(self, frame: Frame, face: Detection, exact: bool = True) -> FaceSighting | None:
        least = min((_SURE - face.score) / _SCORE_PER_LOGIT, _CLEAR)
        return self.measure(frame, mesh_region(face), least, exact=exact)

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


def _see(frame: Frame, region: Region) -> tuple[Pixels, Patch]:
    picture = crop(frame, region, SIDE)
    return picture, Patch.of(picture, region)


def _usable(region: Region, frame: Frame) -> bool:
    """On a smear of repeated edge pixels the mesh can go on seeing a face for ever."""
    x, y, size, _ = region
    inside = -size / 8 < x < frame.width + size / 8 and -size / 8 < y < frame.height + size / 8
    return inside and _SMALLEST_REGION < size < 4 * max(frame.width, frame.height)


def _misfit(used: Region, better: Region) -> float:
    turn = abs(math.remainder(used.angle - better.angle, math.tau))
    return used.distance(better) + abs(math.log((better.size + 1) / used.size)) / 2 + turn / 4


def _probability(logit: float) -> float:
    return 1 / (1 + math.exp(-logit))


def _brightened(picture: Pixels) -> Pixels:
    """Lifting a dark or backlit face halves the mesh's error on it."""
    level = sum(cv2.mean(picture[72:120, 72:120])) / 3
    return picture if level >= 90 else cv2.convertScaleAbs(picture, alpha=90 / max(level, 8))
