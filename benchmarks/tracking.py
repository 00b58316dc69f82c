"""The tracker beside MediaPipe's FaceLandmarker: speed, faces found and contour error."""

import argparse
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np

from arfx import canonical
from arfx.geometry import Floats
from arfx.media.frame import Frame
from arfx.tracking.tracker import Tracker
from benchmarks.common import (
    DATA,
    ONE_FACE_CLIPS,
    Timing,
    print_table,
    read_rgb,
    rgb_frames,
    run_peer,
    timed,
    verdict,
)

NO_FACE = "open_hand_no_face.mp4"
LONDON = sorted(DATA.glob("labelled/london/neutral/*.jpg"))
# Closed outlines: the London set's points (DeBruine & Jones 2017), then the mesh's.
LIPS = [([*range(87, 94), *range(104, 109)], canonical.UPPER_LIP_OUTER, canonical.LOWER_LIP_OUTER)]
EYES = [
    ([*range(18, 23), *range(28, 31)], canonical.UPPER_LID["right"], canonical.LOWER_LID["right"]),
    ([*range(23, 28), *range(31, 34)], canonical.UPPER_LID["left"], canonical.LOWER_LID["left"]),
]


def our_runs(clips: list[str], limit: int | None, slots: int) -> list[tuple[list[bool], Timing]]:
    """For each clip, which frames had a face, and the times."""

    def run(clip: str) -> tuple[list[bool], Timing]:
        with Tracker(slots) as tracker:
            return timed(lambda frame: bool(tracker.track(frame).faces), rgb_frames(clip, limit))

    return [run(clip) for clip in clips]


def peer_runs(clips: list[str], limit: int | None) -> list[tuple[list[bool], Timing]]:
    from benchmarks.peer import Peer

    def run(clip: str) -> tuple[list[bool], Timing]:
        peer = Peer()
        runs = timed(lambda frame: bool(peer.detect(frame).face_landmarks), rgb_frames(clip, limit))
        peer.close()
        return runs

    return [run(clip) for clip in clips]


def speed(clips: list[str], limit: int | None) -> None:
    """The first frame, on which both trackers search and warm up, is left out."""
    # Clip by clip, so that a change in the machine's speed falls on all three alike.
    runs = [
        our_runs([clip], limit, 1) + our_runs([clip], limit, 4) + run_peer(peer_runs, [clip], limit)
        for clip in clips
    ]
    one, four, peer = ([np.array(run[which][1])[:, 1:] for run in runs] for which in range(3))
    for times in (one, four, peer):
        times.append(np.hstack(times))
    rows = []
    for clip, ours, spare, theirs in zip([*clips, "All"], one, four, peer, strict=True):
        faster = theirs.mean(1) / ours.mean(1)
        added = 100 * (spare[0].mean() / ours[0].mean() - 1)
        met = verdict(min(faster) >= 3 and added < 15)
        worst = np.percentile(spare[0], 99)
        rows.append([clip, ours[0].mean(), theirs[0].mean(), *faster, added, worst, met])
    header = ["Clip", "arfx, ms", "MediaPipe, ms", "Faster, wall", "Faster, CPU"]
    header += ["4 slots add, %", "4 slots p99, ms", "3x and under 15%"]
    print_table("Speed of Tracker.track, signals on", header, rows)


def found(limit: int | None) -> None:
    clips = sorted(path.name for path in (DATA / "video").iterdir())
    runs = our_runs(clips, limit, 1), run_peer(peer_runs, clips, limit)
    rows = []
    for clip, (ours, _), (theirs, _) in zip(clips, *runs, strict=True):
        met = not any(ours) if clip == NO_FACE else sum(ours) >= sum(theirs)
        only_theirs = np.flatnonzero(np.greater(theirs, ours))[:8].tolist() or ""
        rows.append([clip, len(ours), sum(ours), sum(theirs), only_theirs, verdict(met)])
    header = ["Clip", "Frames", "arfx", "MediaPipe", "Frames only MediaPipe's", "At least as many"]
    print_table("Frames with a face", header, rows)


def contour_error(photo: Path, landmarks: Floats) -> list[float]:
    """Mean distance from the labelled points to the mesh's outline: lips and eyes, % of the IPD."""
    labels = np.loadtxt(photo.with_suffix(".tem"), skiprows=1, max_rows=189)
    points = landmarks[:, :2].astype(np.float32)
    gaps = [
        [
            abs(cv2.pointPolygonTest(points[upper + lower[::-1]], label, True))
            for labelled, upper, lower in outlines
            for label in labels[labelled].tolist()
        ]
        for outlines in (LIPS, EYES)
    ]
    return [100 * np.mean(part) / np.linalg.norm(labels[0] - labels[1]) for part in gaps]


def contour_errors(landmarks: Callable[[Frame], Floats]) -> Floats:
    errors = [contour_error(path, landmarks(Frame.of(read_rgb(path)))) for path in LONDON]
    return np.asarray(np.mean(errors, axis=0))


def peer_contour_errors() -> Floats:
    from benchmarks.peer import Peer

    peer = Peer(video=False)
    errors = contour_errors(lambda frame: peer.faces(frame)[0][0])
    peer.close()
    return errors


def contours() -> None:
    with Tracker(1) as tracker:
        ours = contour_errors(lambda frame: tracker.track(frame).faces[0].landmarks)
    pairs = zip(["Lips", "Eyes"], ours, run_peer(peer_contour_errors), strict=True)
    print_table(
        f"Contour error on {len(LONDON)} London faces, in % of the distance between the pupils",
        ["Outline", "arfx", "MediaPipe", "Ratio", "At most 1.1"],
        [[name, a, b, a / b, verdict(a <= 1.1 * b)] for name, a, b in pairs],
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["speed", "found", "contours"])
    parser.add_argument("--frames", type=int, help="use only this many of each clip")
    parser.add_argument("clips", nargs="*", help="time these instead of all the one-face clips")
    options = parser.parse_args()
    if options.only in (None, "speed"):
        speed(options.clips or ONE_FACE_CLIPS, options.frames)
    if options.only in (None, "found"):
        found(options.frames)
    if options.only in (None, "contours"):
        contours()


if __name__ == "__main__":
    main()
