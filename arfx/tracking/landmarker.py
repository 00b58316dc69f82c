"""The official `mediapipe` package as a way of finding faces."""

import sys
from functools import partial

import numpy as np

from arfx.errors import ArfxError
from arfx.geometry import Floats
from arfx.media.frame import Frame
from arfx.models import store
from arfx.tracking.flow import Patch
from arfx.tracking.follower import Follower, Track
from arfx.tracking.mesh import SIDE
from arfx.tracking.region import Region, crop
from arfx.tracking.sighting import FaceSighting, face_region, look_of


class Landmarker:
    noise = 2.0  # beside the default tracker's: with a spare slot, its crop jumps on every frame

    def __init__(self, max_faces: int) -> None:
        try:
            import mediapipe
        except ImportError as error:
            raise ArfxError(
                f"the mediapipe tracker needs that package ({error}): install arfx[mediapipe]"
            ) from error
        model = store.load(store.FACE_LANDMARKER)
        print("Note: the mediapipe package reports usage metrics to Google.", file=sys.stderr)
        self._mediapipe, vision = mediapipe, mediapipe.tasks.vision
        # A spare slot turns off the package's own smoothing, which lags, and leaves a choice of
        # the most prominent face.
        options = vision.FaceLandmarkerOptions(
            mediapipe.tasks.BaseOptions(model_asset_buffer=model),
            running_mode=vision.RunningMode.VIDEO,
            num_faces=max_faces + 1,
        )
        self._open = partial(vision.FaceLandmarker.create_from_options, options)
        self._landmarker, self._calls = self._open(), 0
        self._seen: list[FaceSighting] = []
        self.follower = Follower(self._nearest, max_faces, lambda sighting: sighting.look)

    def start(self, frame: Frame, activity: Floats) -> None:
        if self._calls:  # it has no other way to forget where the faces were
            self._landmarker.close()
            self._landmarker = self._open()
        self._detect(frame)
        self._admit(frame)

    def follow(self, frame: Frame, elapsed: float) -> None:
        self._detect(frame)
        self.follower.follow(frame, elapsed, self._again)

    def look_for_more(self, frame: Frame, activity: Floats, *, cut: bool) -> None:
        self._admit(frame)

    def measure(self, frame: Frame, region: Region) -> FaceSighting | None:
        self._detect(frame)
        return self._nearest(frame, region)

    def close(self) -> None:
        self._landmarker.close()

    def _detect(self, frame: Frame) -> None:
        rgb = np.ascontiguousarray(frame.to_rgb())
        image = self._mediapipe.Image(self._mediapipe.ImageFormat.SRGB, rgb)
        # It refuses a time that does not advance, and unsmoothed has no use for the real one.
        self._calls += 1
        result = self._landmarker.detect_for_video(image, self._calls * 33)
        self._seen = []
        for points in result.face_landmarks:
            landmarks = np.array([(point.x, point.y, point.z) for point in points], np.float32)
            landmarks[:, :2] *= frame.width, frame.height
            region = face_region(landmarks)
            # Its unit of depth depends on the head's roll.
            cos, sin = np.cos(region.angle), np.sin(region.angle)
            landmarks[:, 2] /= np.hypot(cos / frame.width, sin / frame.height)
            picture = crop(frame, region, SIDE)
            patch = Patch.of(picture, region)
            self._seen.append(FaceSighting(landmarks, region, 1.0, patch, look_of(picture)))

    def _again(self, frame: Frame, track: Track[FaceSighting]) -> FaceSighting | None:
        """The flow wants its patch from the steady region, not from the package's."""
        region = track.sighting.region
        seen = self._nearest(frame, region)
        return seen and seen._replace(patch=Patch.of(crop(frame, region, SIDE), region))

    def _nearest(self, frame: Frame, region: Region) -> FaceSighting | None:
        near = [seen for seen in self._seen if seen.region.distance(region) < 0.5]
        return min(near, key=lambda seen: seen.region.distance(region), default=None)

    def _admit(self, frame: Frame) -> None:
        regions = [seen.region for seen in self._seen]
        self.follower.admit(frame, sorted(regions, key=lambda region: -region.size))
