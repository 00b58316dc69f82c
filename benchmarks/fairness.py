"""Tracking, signals and lipstick for each group of the labelled portraits, beside MediaPipe.

ARFX_PEER_PYTHON=... python -m benchmarks.fairness
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from arfx import canonical
from arfx.geometry import Box, Floats, Pixels
from arfx.media.color import to_linear, to_signal
from arfx.media.frame import Frame
from arfx.pipeline import Pipeline
from arfx.tracking.tracker import Tracker
from benchmarks.common import print_table, read_rgb, run_peer, verdict
from benchmarks.peer import Peer
from benchmarks.portraits import (
    EYE_OPEN_GAP,
    FOUND_GAP,
    Portrait,
    grouped,
    london,
    utkface,
    widest_gap,
)
from benchmarks.tracking import contour_error

FOUND, DIM = "Faces found, %", "Faces found in dim light, %"
EYE_OPEN, LIPSTICK = "eye_open", "Change of lip colour, CIE76"
Measures = dict[str, Floats]  # a value for each portrait; NaN where no face was found


class Reading(NamedTuple):
    landmarks: Floats
    eye_open: float
    smile: float


def dimmed(rgb: Pixels) -> Pixels:
    """A third of the height of a grey 640 x 360 picture, four stops under, with sensor noise."""
    picture = np.full((360, 640, 3), 128, np.uint8)
    picture[100:220, 240:360] = cv2.resize(rgb, (120, 120), interpolation=cv2.INTER_AREA)
    noise = np.random.default_rng(0).standard_normal(picture.shape, np.float32)
    levels = 255 * to_signal(to_linear(np.arange(256) / 255) / 16)
    return cv2.add(levels.astype(np.float32)[picture], 3 * noise, dtype=cv2.CV_8U)


def measure(read: Callable[[Pixels], Reading | None]) -> tuple[Measures, Measures]:
    """On UTKFace, then on the London set."""
    wild, studio = [], []
    for portrait in utkface():
        rgb = read_rgb(portrait.path)
        face, dim = read(rgb), read(dimmed(rgb))
        wild.append([100 * bool(face), 100 * bool(dim), face.eye_open if face else np.nan])
    for portrait in london():
        face = read(read_rgb(portrait.path))
        rest = [*contour_error(portrait.path, face.landmarks), *face[1:]] if face else [np.nan] * 4
        studio.append([100 * bool(face), *rest])
    names = FOUND, "Lip contour error, % IPD", "Eye contour error, % IPD", EYE_OPEN, "smile"
    return (
        dict(zip((FOUND, DIM, EYE_OPEN), np.transpose(wild), strict=True)),
        dict(zip(names, np.transpose(studio), strict=True)),
    )


def our_measures() -> tuple[Measures, Measures]:
    def read(rgb: Pixels) -> Reading | None:
        for face in tracker.track(rgb).faces:
            _, left, right, smile = face.signals
            return Reading(face.landmarks, (left + right) / 2, smile)
        return None

    with Tracker(max_faces=1) as tracker, Pipeline("lipstick") as pipeline:
        wild, studio = measure(read)
        tracker.needs = pipeline.needs
        for measures, portraits in (wild, utkface()), (studio, london()):
            changes = [lip_change(pipeline, tracker, read_rgb(p.path)) for p in portraits]
            measures[LIPSTICK] = np.array(changes)
    return wild, studio


def peer_measures() -> tuple[Measures, Measures]:
    def read(rgb: Pixels) -> Reading | None:
        for landmarks, shapes in peer.faces(Frame.of(rgb)):
            shut, smile = (
                (shapes[f"{name}Left"] + shapes[f"{name}Right"]) / 2
                for name in ("eyeBlink", "mouthSmile")
            )
            return Reading(landmarks, 1 - shut, smile)
        return None

    peer = Peer(video=False)
    measures = measure(read)
    peer.close()
    return measures


def lip_change(pipeline: Pipeline, tracker: Tracker, rgb: Pixels) -> float:
    """The mean distance in CIELAB between bare and painted lips. About 2 can just be seen."""
    frame = Frame.of(rgb)
    scene = tracker.track(frame)
    if not scene.faces:
        return np.nan
    points = scene.faces[0].landmarks[:, :2]
    outlines = [
        points[canonical.UPPER_LIP_OUTER + canonical.UPPER_LIP_INNER[::-1]],
        points[canonical.LOWER_LIP_OUTER + canonical.LOWER_LIP_INNER[::-1]],
    ]
    lips = np.zeros(rgb.shape[:2], np.uint8)
    cv2.fillPoly(lips, [outline.astype(np.int32) for outline in outlines], 1)
    box = (Box.around(np.vstack(outlines)) & frame.box).slices
    bare, painted = (
        cv2.cvtColor(picture[box].astype(np.float32) / 255, cv2.COLOR_RGB2Lab)
        for picture in (rgb, pipeline.render(frame, scene).to_rgb())
    )
    return float(np.linalg.norm(painted - bare, axis=2)[lips[box] > 0].mean())


def estimate(name: str, values: Sequence[float]) -> str:
    """The mean and its 95% interval: Wilson's for a share, otherwise Student's."""
    from scipy import stats  # MediaPipe's environment imports this module, and needs no SciPy

    known = np.array(values)[np.isfinite(values)]
    mean, digits = known.mean(), 1 if name in (FOUND, DIM, LIPSTICK) else 2
    if name in (FOUND, DIM):
        test = stats.binomtest(int(np.count_nonzero(known)), len(known))
        low, high = np.multiply(100, test.proportion_ci(method="wilson"))
    else:
        reach = stats.t.ppf(0.975, len(known) - 1) * stats.sem(known)
        low, high = max(mean - reach, 0), min(mean + reach, 1 if name == EYE_OPEN else np.inf)
    fewer = f", n = {len(known)}" if len(known) < len(values) else ""
    return f"{mean:.{digits}f} ({low:.{digits}f}-{high:.{digits}f}{fewer})"


def report(title: str, portraits: list[Portrait], ours: Measures, theirs: Measures) -> None:
    members = grouped(portraits, range(len(portraits)))
    for name, values in ours.items():
        columns = [values, theirs[name]] if name in theirs else [values]
        rows = [
            [group.replace("_", " "), len(who), *(estimate(name, c[who].tolist()) for c in columns)]
            for groups in members.values()
            for group, who in groups.items()
        ]
        header = ["Group", "n", "arfx", "MediaPipe"][: 2 + len(columns)]
        print_table(f"{title}: {name}", header, rows)


def main() -> None:
    ours, theirs = our_measures(), run_peer(peer_measures)
    sets = ("UTKFace", utkface()), ("London, neutral", london())
    rows = []
    for (title, portraits), mine, peer in zip(sets, ours, theirs, strict=True):
        report(title, portraits, mine, peer)
        limits = {FOUND: FOUND_GAP} | ({} if DIM in mine else {EYE_OPEN: EYE_OPEN_GAP})
        for name, limit in limits.items():
            gap, peer_gap = (widest_gap(portraits, each[name]) for each in (mine, peer))
            rows.append([f"{title}: {name}", gap, peer_gap, limit, verdict(gap <= limit)])
    print_table("The widest gap between groups", ["", "arfx", "MediaPipe", "Limit", ""], rows)


if __name__ == "__main__":
    main()
