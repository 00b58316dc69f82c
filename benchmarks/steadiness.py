"""Shake at rest and error in motion, on a portrait under known motion, beside MediaPipe."""

import math
import os
from collections.abc import Callable, Iterator
from pathlib import Path

import cv2
import numpy as np

from arfx.geometry import Floats, transform
from arfx.media.frame import Frame
from arfx.resources import ASSETS
from arfx.tracking.tracker import Tracker
from benchmarks.common import DATA, print_table, read_rgb, run_peer, verdict

SIZE, RATE, NOISE = (640, 480), 30, 4
SETTLING, STILL, MOVING = 20, 60, 120  # frames
PORTRAITS = [ASSETS / "portrait.jpg", *sorted(DATA.glob("labelled/london/neutral/*.jpg"))[:12:4]]


def sway(index: int) -> Floats:
    """2x3: at rest, then 40 px and 8 degrees each way at about 0.5 Hz."""
    phase = max(index - STILL, 0) / RATE * math.pi
    motion = cv2.getRotationMatrix2D((SIZE[0] / 2, SIZE[1] / 2), 8 * math.sin(phase * 0.9), 1)
    slide = [[0, 0, 40 * math.sin(phase)], [0, 0, 15 * math.sin(phase * 1.2)]]
    return np.asarray(motion + slide, float)


def frames(portrait: Path) -> Iterator[Frame]:
    side, margin = SIZE[1], (SIZE[0] - SIZE[1]) // 2
    square = cv2.resize(read_rgb(portrait), (side, side), interpolation=cv2.INTER_AREA)
    picture = cv2.copyMakeBorder(square, 0, 0, margin, margin, cv2.BORDER_REPLICATE)
    cv2.setRNGSeed(0)
    for index in range(STILL + MOVING):
        moved = cv2.warpAffine(picture, sway(index), SIZE, borderMode=cv2.BORDER_REPLICATE)
        noise = cv2.randn(np.empty(moved.shape, np.int16), np.zeros(3), np.full(3, NOISE, float))
        yield Frame.of(cv2.add(moved, noise, dtype=cv2.CV_8U), index / RATE)


def score(landmarks: Callable[[Frame], Floats], portrait: Path) -> tuple[float, float]:
    """Mean step at rest, and mean distance from the moved resting shape, in % of the IPD."""
    points = np.array([landmarks(frame)[:, :2] for frame in frames(portrait)])
    resting = points[SETTLING:STILL].mean(0)
    percent = 100 / np.linalg.norm(resting[468] - resting[473])
    truth = [transform(sway(index), resting) for index in range(STILL, len(points))]
    shake = np.linalg.norm(np.diff(points[SETTLING:STILL], axis=0), axis=2).mean()
    return shake * percent, np.linalg.norm(points[STILL:] - truth, axis=2).mean() * percent


def ours(portrait: Path, slots: int, backend: str = "litert") -> tuple[float, float]:
    with Tracker(slots, backend=backend) as tracker:
        return score(lambda frame: tracker.track(frame).faces[0].landmarks, portrait)


def with_the_package(portrait: Path, slots: int) -> tuple[float, ...]:
    """Our adapter's figures, then the package's own."""
    from benchmarks.peer import Peer

    os.environ["ARFX_MODELS"] = str(DATA / "models")
    peer = Peer(slots)
    own = score(lambda frame: peer.faces(frame)[0][0], portrait)
    peer.close()
    return *ours(portrait, slots, "mediapipe"), *own


def main() -> None:
    rows = []
    for portrait in PORTRAITS:
        for slots in (1, 4):
            figures = *ours(portrait, slots), *run_peer(with_the_package, portrait, slots)
            met = max(figures[0:4:2]) <= 0.02 and max(figures[1:4:2]) <= 0.5
            rows.append([portrait.name, slots, *figures, verdict(met)])
    trackers = "arfx", "arfx on mediapipe", "MediaPipe"
    columns = [f"{tracker}, {figure}" for tracker in trackers for figure in ("rest", "motion")]
    header = ["Portrait", "Slots", *columns, "At most 0.02 and 0.5"]
    print_table("Steadiness, in % of the distance between the pupils", header, rows)


if __name__ == "__main__":
    main()
