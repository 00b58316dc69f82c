"""How well the signals follow MediaPipe's blendshapes and the face, and what they cost.

ARFX_PEER_PYTHON=... python -m benchmarks.signals [agreement] [stills] [video] [speed]
"""

import sys
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from arfx.geometry import Floats
from arfx.media.frame import Frame
from arfx.scene import Face, Scene
from arfx.signals import names
from arfx.signals.network import bundled_network
from arfx.signals.reader import SignalReader
from arfx.signals.reading import turn
from arfx.tracking.faces import FaceTracker
from arfx.tracking.tracker import Tracker
from benchmarks.common import DATA, print_table, read_rgb, rgb_frames, run_peer, timed, verdict
from benchmarks.peer import Peer

# Nobody in these is in tools/signal_network's training clips.
COVERED_MOUTH = "sign_hand_at_mouth_second_face_at_edge.mkv"
HELD_OUT = [
    "laughing_turning_720p.mp4",
    "mouth_wide_open.mp4",
    "smile_then_cut_to_no_face.mov",
    "still_face_busy_room_720p.mp4",
    "talking_grey_hair_woman.mpg",
    COVERED_MOUTH,
]
TARGETS = {
    **dict.fromkeys(("jawOpen", "eyeBlink", "mouthSmile"), 0.9),
    **dict.fromkeys(("brow", "mouthPucker", "mouthFunnel", "eyeLook"), 0.8),
}
# Frames in which both eyes are shut, model-labelled from the pictures.
SHUT = {
    "expressions_glasses_webcam.mp4": [14, 39, 366, 382, 423, 452],
    "laughing_turning_720p.mp4": [43, 67],
    "mouth_wide_open.mp4": [95, 186],
    "smile_then_cut_to_no_face.mov": [27],
    "still_face_busy_room_720p.mp4": [9, 162],
}
TURNED = [
    "glasses_near_profile_desk.mp4",
    "still_face_busy_room_720p.mp4",
    "two_people_head_roll.gif",
]
PHOTOS = sorted([*DATA.glob("labelled/london/*/*.jpg"), *DATA.glob("labelled/utkface/*.jpg")])
NO_FACE = [np.nan] * len(names.BLENDSHAPES)


def sources() -> Iterator[Iterable[Frame]]:
    """The held-out clips, then the photographs."""
    yield from map(rgb_frames, HELD_OUT)
    yield (Frame.of(read_rgb(photo)) for photo in PHOTOS)


def as_row(faces: list[dict[str, float]]) -> list[float]:
    return [faces[0].get(name, 0) for name in names.BLENDSHAPES] if faces else NO_FACE


def peer_scores() -> list[Floats]:
    scores = []
    for number, frames in enumerate(sources()):
        peer = Peer(video=number < len(HELD_OUT))
        scores.append(np.array([as_row([shapes for _, shapes in peer.faces(f)]) for f in frames]))
        peer.close()
    return scores


def track(frames: Iterable[Frame], max_faces: int = 1) -> list[Scene]:
    with Tracker(max_faces) as tracker:
        return [tracker.track(frame) for frame in frames]


def correlations(pairs: list[Floats]) -> Floats:
    ours, theirs = np.concatenate(pairs, axis=1)
    both = np.isfinite(ours + theirs).all(axis=1)
    ours, theirs = (scores[both] - scores[both].mean(axis=0) for scores in (ours, theirs))
    spreads = np.linalg.norm(ours, axis=0) * np.linalg.norm(theirs, axis=0)
    found: Floats = (ours * theirs).sum(axis=0) / spreads.clip(1e-12)
    return found


def agreement() -> None:
    ours = (
        [as_row([dict(face.blendshapes) for face in scene.faces]) for scene in track(frames)]
        for frames in sources()
    )
    *clips, photos = (np.array(pair) for pair in zip(ours, run_peer(peer_scores), strict=True))
    columns = map(correlations, (clips, clips[:-1], [photos]))
    strongest = np.nanmax(np.concatenate(clips, axis=1)[1], axis=0)
    rows: list[list[object]] = []
    for name, most, *found in zip(names.BLENDSHAPES, strongest, *columns, strict=True):
        target = next((aim for start, aim in TARGETS.items() if name.startswith(start)), None)
        if names.SUPPORT[name] == "measured":
            judged = f"{target}: {verdict(found[0] >= target)}" if target else ""
            rows.append([name, *(f"{value:.2f}" for value in (most, *found)), judged])
        else:
            rows.append([name, "", "", "", "", names.SUPPORT[name]])
    header = ["Channel", "MediaPipe's peak", "Clips", "Without the covered mouth", "Photographs"]
    print_table(
        "Correlation with MediaPipe on people left out of training", [*header, "Target"], rows
    )


def stills() -> None:
    def london(folder: str) -> dict[str, Face]:
        photos = sorted(DATA.glob(f"labelled/london/{folder}/*.jpg"))
        scenes = track(Frame.of(read_rgb(photo)) for photo in photos)
        return {p.name[:3]: scene.faces[0] for p, scene in zip(photos, scenes, strict=True)}

    neutral, smiling = london("neutral"), london("smiling")
    mouth, left, right, smile = np.array([face.signals for face in neutral.values()]).T
    eye, calm = min(*left, *right), np.mean((mouth <= 0.25) & (smile <= 0.25))
    rise = np.median(
        [face.signals.smile - neutral[who].signals.smile for who, face in smiling.items()]
    )
    print_table(
        f"London portraits as stills: {len(neutral)} neutral, {len(smiling)} smiling",
        ["Measure", "Result", "Target", ""],
        [
            ["Lowest neutral eye_open", eye, "at least 0.7", verdict(eye >= 0.7)],
            [
                "Share with smile and mouth_open at most 0.25",
                calm,
                "at least 0.9",
                verdict(calm >= 0.9),
            ],
            ["Median rise in smile", rise, "at least 0.4", verdict(rise >= 0.4)],
        ],
    )


def count_events(scenes: Iterable[Scene], *wanted: str) -> int:
    return sum(event.name in wanted for scene in scenes for event in scene.events)


def video() -> None:
    shut, brief, fired = [], [], 0
    for clip, numbers in SHUT.items():
        frames = list(rgb_frames(clip, max(numbers) + 1))
        scenes = track(frames)
        shut += [max(scenes[number].faces[0].signals[1:3]) for number in numbers]
        for number in numbers:
            # The nearest earlier frame with open eyes, held, with three shut frames cut in.
            awake = next(
                frames[n]
                for n in range(number, -1, -1)
                if min(scenes[n].faces[0].signals[1:3]) > 0.9
            )
            cut = [awake] * 15 + [frames[number]] * 3 + [awake] * 5
            blink = track(replace(frame, time=n / 30) for n, frame in enumerate(cut))
            brief.append(min(max(scene.faces[0].signals[1:3]) for scene in blink))
            fired += count_events(blink, names.BLINK) == 1
    turned = [
        (face, [event for event in scene.events if event.id == face.id])
        for clip in TURNED
        for scene in track(rgb_frames(clip), max_faces=2)
        for face in scene.faces
        if abs(turn(face)) > np.radians(20)
    ]
    false = sum(event.name in (names.WINK, names.SMILE) for _, events in turned for event in events)
    print_table(
        "In video",
        ["Measure", "Result", "Target", ""],
        [
            [
                f"Highest eye_open in {len(shut)} shut frames",
                max(shut),
                "at most 0.1",
                verdict(max(shut) <= 0.1),
            ],
            [
                "Highest eye_open in three-frame blinks",
                max(brief),
                "at most 0.1",
                verdict(max(brief) <= 0.1),
            ],
            ["Those that fire one blink", fired, f"all {len(brief)}", verdict(fired == len(brief))],
            [
                f"Winks and smiles in {len(turned)} faces turned over 20 degrees",
                false,
                "none",
                verdict(not false),
            ],
        ],
    )


def speed() -> None:
    """Each call follows the tracker's own, which leaves the caches as cold as they are in use."""
    frames = list(rgb_frames("expressions_glasses_webcam.mp4", 300))
    network = bundled_network()
    rows = []
    for label, work, target in (
        ("The network", lambda scene: network(scene.faces[0].landmarks), 0.1),
        ("SignalReader.read", SignalReader().read, None),
    ):
        _, timing = timed(work, map(FaceTracker(1).track, frames))
        judged = f"{target}: {verdict(timing.wall.mean() <= target)}" if target else ""
        rows.append([label, timing.wall.mean(), timing.percentile(99), judged])
    print_table("Milliseconds a face", ["Step", "Mean", "99th percentile", "Target"], rows)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (agreement, stills, video, speed)}
    for chosen in sys.argv[1:] or parts:
        parts[chosen]()
