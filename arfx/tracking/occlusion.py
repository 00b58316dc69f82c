"""What is in front of one face: hands from their landmarks, other things from how it looks."""

from collections.abc import Sequence

import cv2
import numpy as np

from arfx.canonical import OVAL
from arfx.geometry import Floats, Pixels, transform
from arfx.gestures import palm_length
from arfx.scene import Face, Mask
from arfx.tracking.appearance import Appearance, Verdict
from arfx.tracking.chart import SIZE, Chart, pixels_per_metre
from arfx.tracking.region import Region
from arfx.tracking.silhouette import draw_hand

_SIDE = 256
_REACH = 1.8  # the mask's width over the face's, so that it takes in glasses and ears
_PALM_METRES = 0.09
# A hand drawn this much smaller than the face is behind it.
_BEHIND = 0.6
_NO_HANDS = np.zeros((SIZE, SIZE), bool)

# A search for hands costs half a frame's budget. A few may come in a row, and then no more than
# keeps them out of the slowest hundredth of frames.
_SEARCHES_IN_A_ROW = 4
_SECONDS_A_SEARCH = 3.0
_LEAST_STIRRED = 22
_LEAST_DRIFTED = 60


class Occlusion:
    """Each frame, call `watch`, look for hands if it says so, then call `mask`."""

    def __init__(self, chart: Chart) -> None:
        self._appearance = Appearance(chart)
        self._verdict = Verdict(0, 0, None)
        self._usual_stir = 0.0
        self._allowance = float(_SEARCHES_IN_A_ROW)
        self._owed = True  # a hand may be there from the start
        self._hands: Pixels | None = None
        self._drawn: Sequence[Floats] = ()

    def watch(self, face: Face, chart: Chart, hands: Sequence[Floats], elapsed: float) -> bool:
        """Run the cheap test. True if there is cause to search for a hand."""
        self._region = Region.around(face.landmarks[OVAL]).grown(_REACH)
        self._draw_hands(face, hands)
        covered = _NO_HANDS
        if self._hands is not None:
            where = transform(self._from_frame(), chart.places).astype(np.float32)
            covered = cv2.remap(self._hands, where, None, cv2.INTER_NEAREST)
            # Hands cast shadows around them.
            covered = cv2.dilate(covered, np.ones((5, 5), np.uint8)) > 0
        self._verdict = verdict = self._appearance.compare(chart, elapsed, covered)

        self._allowance = min(self._allowance + elapsed / _SECONDS_A_SEARCH, _SEARCHES_IN_A_ROW)
        # Noisy footage stirs all the time.
        self._owed |= verdict.stirred > _LEAST_STIRRED + 3 * self._usual_stir
        self._usual_stir += (verdict.stirred - self._usual_stir) * min(elapsed / 1.5, 1)
        # A slow hand stirs nothing, but leaves the face unlike it was at the last search.
        crept = verdict.drifted > _LEAST_DRIFTED and self._allowance >= _SEARCHES_IN_A_ROW
        if not (crept or (self._owed and self._allowance >= 1)):
            return False
        self._allowance -= 1
        self._owed = False
        self._appearance.mark()
        return True

    def mask(self, face: Face, chart: Chart, hands: Sequence[Floats]) -> Mask | None:
        if list(map(id, hands)) != list(map(id, self._drawn)):  # the search found one
            self._draw_hands(face, hands)
        values = self._hands
        if self._verdict.foreign is not None:
            things = self._draw_things(face, chart, self._verdict.foreign)
            values = things if values is None else cv2.max(values, things)
        if values is None:
            return None
        return Mask(cv2.GaussianBlur(values, (5, 5), 1.0), self._region.to_frame(_SIDE))

    def _from_frame(self) -> Pixels:
        return cv2.invertAffineTransform(self._region.to_frame(_SIDE))

    def _draw_hands(self, face: Face, hands: Sequence[Floats]) -> None:
        self._hands, self._drawn = None, hands
        if not hands:
            return
        picture = np.zeros((_SIDE, _SIDE), np.uint8)
        least = _BEHIND * _PALM_METRES * pixels_per_metre(face.landmarks)
        for landmarks in hands:
            if palm_length(landmarks) > least:
                draw_hand(picture, self._region.to_frame(_SIDE), landmarks)
        self._hands = picture if picture.any() else None

    def _draw_things(self, face: Face, chart: Chart, cover: Floats) -> Pixels:
        """Carry the outlines of the covered texels from the chart to the mask."""
        fine = cv2.resize(cover, None, fx=4, fy=4) > 0.3
        places: Pixels = cv2.resize(chart.places, None, fx=4, fy=4)
        outlines, _ = cv2.findContours(
            fine.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE
        )

        def fill(points: Pixels, picture: Pixels) -> Pixels:
            corners = (transform(self._from_frame(), points) - 0.5) * 16
            return cv2.fillPoly(picture, [corners.astype(np.int32)], 255, cv2.LINE_8, 4)

        things = np.zeros((_SIDE, _SIDE), np.uint8)
        for outline in outlines:
            fill(places[tuple(outline[:, 0, ::-1].T)], things)
        # The chart ends short of the face's outline; things that reach its end go on beyond.
        rim = cv2.convexHull(chart.places[chart.facing > 0.25])[:, 0]
        charted = fill(rim, np.zeros_like(things))
        beyond = cv2.dilate(things, np.ones((21, 21), np.uint8)) & ~charted
        return cv2.max(cv2.dilate(things, np.ones((3, 3), np.uint8)), beyond)
