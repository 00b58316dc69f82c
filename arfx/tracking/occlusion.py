"""What is in front of one face: hands from their landmarks, other things from how it looks."""

from collections.abc import Sequence

import cv2
import numpy as np

from arfx.canonical import OVAL
from arfx.geometry import Floats, Pixels, transform
from arfx.gestures import palm_length
from arfx.media.frame import Frame
from arfx.scene import Face, Mask
from arfx.tracking.alarm import Alarm, Urgency
from arfx.tracking.appearance import Appearance, Verdict
from arfx.tracking.chart import SIZE, Chart, pixels_per_metre
from arfx.tracking.region import Region, crop
from arfx.tracking.silhouette import flesh_out, trace
from arfx.tracking.tripwire import Tripwire

_SIDE = 256
_REACH = 1.8  # the mask's width over the face's, so that it takes in glasses and ears
_PALM_METRES = 0.09
# A hand drawn this much smaller than the face is behind it.
_BEHIND = 0.6
_CALM_SECONDS = 0.06
_NOTHING = Verdict(0, 0, None)
_NO_HANDS = np.zeros((SIZE, SIZE), bool)


class Occlusion:
    """Each frame, call `watch`, look for hands if it says so, then call `mask`."""

    def __init__(self, frame: Frame, face: Face) -> None:
        self.chart = Chart.of(frame, face.landmarks)  # the latest
        self.appearance = Appearance(self.chart)
        self.rested = False  # it did next to nothing on this frame
        self._tripwire, self._alarm = Tripwire(), Alarm()
        self._unjudged = False
        self._waited = 0.0
        self._foreign: Floats | None = None
        self._touching = 0  # how many hands were in view when one was last on the face
        self._last_traced: tuple[Floats, Pixels] | None = None

    def watch(
        self, frame: Frame, face: Face, hands: Sequence[Floats], elapsed: float
    ) -> Urgency | None:
        """Run the cheap test. Says when to search for a hand, if there is cause.

        While all is calm it takes three frames: one to chart the face, one to judge, one to rest.
        """
        in_front = _in_front(face, hands)
        urgent = self._tripwire.tripped(frame, face.landmarks)
        urgent |= bool(in_front or self._touching) or self._foreign is not None
        self._waited += elapsed
        judging = urgent or self._unjudged
        charting = urgent or (not self._unjudged and self._waited > _CALM_SECONDS)
        self._unjudged, self.rested = charting and not judging, not (charting or judging)
        if charting:
            self.chart = Chart.of(frame, face.landmarks)
            self._tripwire.set()
        verdict = self._judge(face, len(hands), in_front) if judging else _NOTHING
        return self._alarm.rings(verdict, elapsed)

    def _judge(self, face: Face, hand_count: int, in_front: Sequence[Floats]) -> Verdict:
        covered = _NO_HANDS
        if in_front:
            to_frame = _region(face).to_frame(_SIDE // 2)
            where = cv2.transform(self.chart.places, cv2.invertAffineTransform(to_frame))
            # Twice as wide, for the shadows that hands cast.
            wide = flesh_out(_SIDE // 2, to_frame, in_front, 2)
            covered = cv2.remap(wide, where, None, cv2.INTER_NEAREST) > 0
        verdict = self.appearance.compare(self.chart, self._waited, covered)
        if hand_count < self._touching or (verdict.foreign is not None and self._foreign is None):
            self._alarm.insist()
        self._foreign, self._touching = verdict.foreign, hand_count * bool(covered.any())
        self._waited = 0.0
        return verdict

    def mask(self, frame: Frame, face: Face, hands: Sequence[Floats]) -> Mask | None:
        layers = []
        if in_front := _in_front(face, hands):
            layers.append(self._trace(frame, _region(face), in_front))
        else:
            self._last_traced = None
        if self._foreign is not None:
            layers.append(_draw_things(_region(face), self.chart, self._foreign))
        if not layers or not (values := cv2.max(layers[0], layers[-1])).any():
            return None
        # The soft edge lies outside the outline, not across it.
        soft = cv2.convertScaleAbs(cv2.GaussianBlur(values, (5, 5), 1.0), alpha=1.4)
        return Mask(soft, _region(face).to_frame(_SIDE))

    def _trace(self, frame: Frame, region: Region, hands: Sequence[Floats]) -> Pixels:
        """The hands' outline, averaged over as many frames as they have been still for."""
        traced = trace(crop(frame, region, _SIDE), region.to_frame(_SIDE), hands)
        points = (np.concatenate(hands)[:, :2] - region[:2]) * _SIDE / region.size
        if self._last_traced is not None and self._last_traced[0].shape == points.shape:
            last_points, last = self._last_traced
            share = min(0.3 + float(np.abs(points - last_points).mean()) / 3, 1)
            # Cover comes faster than it goes: paint on a finger shows more than a gap beside it.
            traced = cv2.max(cv2.addWeighted(traced, share, last, 1 - share, 0), traced // 3 * 2)
        self._last_traced = points, traced
        return traced


def _region(face: Face) -> Region:
    return Region.around(face.landmarks[OVAL]).grown(_REACH)


def _in_front(face: Face, hands: Sequence[Floats]) -> list[Floats]:
    """The hands that reach into the mask and are not behind the head."""
    if not hands:
        return []
    least, region = _BEHIND * _PALM_METRES * pixels_per_metre(face.landmarks), _region(face)
    return [
        points
        for points in hands
        if (palm := palm_length(points)) > least
        and np.abs(points[:, :2] - region[:2]).max(axis=1).min() < region.size / 2 + palm / 2
    ]


def _draw_things(region: Region, chart: Chart, cover: Floats) -> Pixels:
    """Carry the outlines of the covered texels from the chart to the mask."""
    fine = cv2.resize(cover, None, fx=4, fy=4) > 0.3
    places: Pixels = cv2.resize(chart.places, None, fx=4, fy=4)
    outlines, _ = cv2.findContours(fine.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)

    from_frame: Pixels = cv2.invertAffineTransform(region.to_frame(_SIDE))

    def fill(points: Pixels, picture: Pixels) -> Pixels:
        corners = (transform(from_frame, points) - 0.5) * 16
        return cv2.fillPoly(picture, [corners.astype(np.int32)], 255, cv2.LINE_8, 4)

    things = np.zeros((_SIDE, _SIDE), np.uint8)
    for outline in outlines:
        fill(places[tuple(outline[:, 0, ::-1].T)], things)
    # The chart ends short of the face's outline; things that reach its end go on beyond.
    rim = cv2.convexHull(chart.places[chart.facing > 0.25])[:, 0]
    charted = fill(rim, np.zeros_like(things))
    beyond = cv2.dilate(things, np.ones((15, 15), np.uint8)) & ~charted
    return cv2.max(cv2.dilate(things, np.ones((3, 3), np.uint8)), beyond)
