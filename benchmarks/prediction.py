"""What latency compensation gains: carrying a late result forward, and leading the head."""

import math
from collections.abc import Iterable
from itertools import pairwise

import numpy as np

from arfx import canonical
from arfx.geometry import Floats, transform
from arfx.media.frame import Frame
from arfx.scene import Scene
from arfx.tracking.carry import Carrier
from arfx.tracking.faces import FaceTracker
from arfx.tracking.lead import Leader
from benchmarks.common import ONE_FACE_CLIPS, print_table, rgb_frames, verdict

TRACKER_DELAY, LEAD = 0.060, 0.066  # seconds
MOVING = 1.0  # a clip moves if its head travels this many % of the IPD in the lead time
FRAMES = 300


def on_time(frames: Iterable[Frame]) -> list[Scene]:
    with FaceTracker(1) as tracker:
        return [tracker.track(frame) for frame in frames]


def percent_of_ipd(scenes: list[Scene]) -> float:
    eyes = np.array([scene.faces[0].landmarks[[468, 473]] for scene in scenes])
    return 100 / float(np.median(np.linalg.norm(eyes[:, 0] - eyes[:, 1], axis=1)))


def gap(one: Floats, other: Floats) -> float:
    return float(np.linalg.norm(one[..., :2] - other[..., :2], axis=-1).mean())


def carry_errors(frames: Iterable[Frame], truth: list[Scene]) -> tuple[float, float]:
    """Landmark error of the reused and of the carried result, against tracking that keeps up.

    The slow tracker takes the newest frame whenever it is free, and sees no others.
    """
    carrier, errors = Carrier(), []
    working: tuple[Frame, Scene] | None = None
    ready, latest = -math.inf, None
    with FaceTracker(1) as slow:
        for frame, scene in zip(frames, truth, strict=True):
            if (frame.time or 0) >= ready:
                if working:
                    carrier.accept(*working)
                    latest = working[1]
                working, ready = (frame, slow.track(frame)), (frame.time or 0) + TRACKER_DELAY
            if latest and latest.faces:
                shown = latest, carrier.carry(frame)
                errors.append([gap(s.faces[0].landmarks, scene.faces[0].landmarks) for s in shown])
    reused, carried = np.mean(errors, axis=0) * percent_of_ipd(truth)
    return reused, carried


def lead_errors(truth: list[Scene]) -> tuple[float, float]:
    """Error of the posed head on screen, unled and led, against where it is a lead time later."""

    def head(scene: Scene) -> Floats:
        return scene.camera.project(transform(scene.faces[0].pose, canonical.VERTICES))

    step = np.median([(b.time or 0) - (a.time or 0) for a, b in pairwise(truth)])
    whole, part = divmod(LEAD / step, 1)
    leader = Leader()
    unled = np.array([head(scene) for scene in truth])
    led = np.array([head(leader.lead(scene, LEAD)) for scene in truth])
    later = unled[int(whole) : -1] * (1 - part) + unled[int(whole) + 1 :] * part
    scale = percent_of_ipd(truth)
    return gap(unled[: len(later)], later) * scale, gap(led[: len(later)], later) * scale


def main() -> None:
    rows, carrying, leading = [], [], []
    for clip in ONE_FACE_CLIPS:
        truth = on_time(rgb_frames(clip, FRAMES))
        reused, carried = carry_errors(rgb_frames(clip, FRAMES), truth)
        unled, led = lead_errors(truth)
        rows.append([clip, reused, carried, carried / reused, unled, led, led / unled])
        carrying.append((reused, carried))
        leading.append((unled, led / unled))
    header = ["Clip", "Reused", "Carried", "Ratio", "Unled", "Led", "Ratio"]
    print_table("Error in % of the distance between the pupils", header, rows)

    reused, carried = np.sum(carrying, axis=0)
    median = np.median([ratio for unled, ratio in leading if unled >= MOVING])
    figures = [
        ("Carried over reused, all clips, tracker 60 ms late", carried / reused, 0.35),
        ("Led over unled at 66 ms, median moving clip", median, 0.6),
        ("Led over unled at 66 ms, worst clip", max(ratio for _, ratio in leading), 1.05),
    ]
    summary = [[*row, verdict(row[1] <= row[2])] for row in figures]
    print_table("Latency compensation", ["Figure", "Measured", "At most", ""], summary)


if __name__ == "__main__":
    main()
