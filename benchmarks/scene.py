"""Occlusion, gestures, light and background: python -m benchmarks.scene [PART ...]

Covered lip pixels are those that `lipstick` changes with occlusion off and that lie under a known
mask: a composite's own, or an outline in hand_outlines.txt. They count as painted if it still
changes them by over 8 codes with occlusion on. Lost makeup is how much less `makeup` changes the
picture with occlusion on than off. Both sides are drawn from the same tracking.
"""

import sys
from collections.abc import Callable, Iterable
from dataclasses import replace

import cv2
import numpy as np

from arfx.geometry import Pixels
from arfx.gestures import GESTURES
from arfx.media.frame import Frame
from arfx.pipeline import Pipeline
from arfx.plugin.catalog import list_installed
from arfx.scene import Scene
from arfx.tracking.chart import Chart
from arfx.tracking.surroundings import Surroundings
from arfx.tracking.tracker import Tracker
from benchmarks import occluders
from benchmarks.common import DATA, close_up, print_table, read_rgb, rgb_frames, timed, verdict

HAND_CLIPS = ["hand_over_face_cry_laugh.mp4", "thumb_up_over_face_720p.mp4"]
# With the seconds that a thing takes to reach the mouth; the last appears all at once.
COMPOSITE_CLIPS = {
    "talking_dark_skin_goatee.mpg": 0.4,
    "expressions_glasses_webcam.mp4": 0.25,
    "talking_grey_hair_woman.mpg": 1.5,
    "mouth_wide_open.mp4": 0.01,
}
TALKING_CLIPS = [*COMPOSITE_CLIPS, "laughing_turning_720p.mp4", "still_face_busy_room_720p.mp4"]
CLEAR_CLIPS = [
    *TALKING_CLIPS,
    "glasses_near_profile_desk.mp4",
    "smile_then_cut_to_no_face.mov",
    "two_people_head_roll.gif",
]
LABELLED_GESTURES = {
    "one_thumb_up.jpg": ["thumbs_up"],
    "two_thumbs_up_overlapping.jpg": ["thumbs_up", "thumbs_up"],
    "victory_masked_blurred_face.jpg": ["victory"],
    "woman_pointing_up.jpg": ["pointing"],
    "woman_thumbs_up.jpg": ["thumbs_up"],
}
VISIBLE = 8  # codes


def changes(pipeline: Pipeline, frame: Frame, scene: Scene) -> list[Pixels]:
    """How much each pixel is changed: with occlusion, then without."""
    bare = replace(scene, faces=tuple(replace(face, occlusion=None) for face in scene.faces))
    drawn = (pipeline.render(frame, view).planes[0] for view in (scene, bare))
    return [cv2.absdiff(picture, frame.planes[0]).max(axis=2) for picture in drawn]


def painted_share(footage: Iterable[tuple[Frame, Pixels | None]]) -> float:
    painted = covered = 0
    with Pipeline("lipstick") as pipeline, Tracker(1, needs=pipeline.needs) as tracker:
        for frame, mask in footage:
            scene = tracker.track(frame)
            if mask is not None and mask.any():
                on, off = changes(pipeline, frame, scene)
                painted += int(np.count_nonzero(on[mask] > VISIBLE))
                covered += int(np.count_nonzero(off[mask] > VISIBLE))
    return painted / covered


def lost_share(frames: Iterable[Frame]) -> float:
    totals = np.zeros(2)
    with Pipeline("makeup") as pipeline, Tracker(needs=pipeline.needs) as tracker:
        for index, frame in enumerate(frames):
            scene = tracker.track(frame)
            # Frames with no mask lose nothing, so one in ten stands for them.
            if any(face.occlusion for face in scene.faces):
                totals += [change.sum() for change in changes(pipeline, frame, scene)]
            elif index % 10 == 0:
                totals += 10 * changes(pipeline, frame, scene)[1].sum()
    return float(1 - totals[0] / totals[1])


def covered() -> None:
    shares = {clip: [painted_share(occluders.labelled_clip(clip))] for clip in HAND_CLIPS}
    for name, sprite in occluders.THINGS.items():
        shares[f"{name}, on {len(COMPOSITE_CLIPS)} clips"] = [
            painted_share(occluders.covered_clip(clip, sprite, travel))
            for clip, travel in COMPOSITE_CLIPS.items()
        ]
    _print_shares("Covered lip pixels painted", shares, 0.05)


def clear() -> None:
    shares = {clip: [lost_share(rgb_frames(clip))] for clip in CLEAR_CLIPS}
    for light in occluders.LIGHTS:
        shares[f"{light}, on {len(COMPOSITE_CLIPS)} clips"] = [
            lost_share(occluders.relit_clip(clip, light)) for clip in COMPOSITE_CLIPS
        ]
    _print_shares("Makeup lost with nothing in front", shares, 0.01)


def _print_shares(title: str, shares: dict[str, list[float]], limit: float) -> None:
    rows = (
        [name, ", ".join(f"{share:.1%}" for share in values), verdict(max(values) < limit)]
        for name, values in shares.items()
    )
    print_table(title, ["Footage", "Share", f"Under {limit:.0%}"], rows)


def gestures() -> None:
    rows = []
    with Tracker(hands=True) as tracker:
        for name, expected in LABELLED_GESTURES.items():
            hands = tracker.track(read_rgb(DATA / "labelled" / "gestures" / name)).hands
            found = [str(hand.gesture) for hand in hands]
            rows.append([name, ", ".join(expected), ", ".join(found), verdict(found == expected)])
        for clip in CLEAR_CLIPS:
            tracker.reset()
            scenes = map(tracker.track, rgb_frames(clip))
            fired = [e.name for scene in scenes for e in scene.events if e.name in GESTURES]
            rows.append([clip, "none", ", ".join(fired) or "none", verdict(not fired)])
    print_table("Gestures", ["Footage", "Shown", "Found", ""], rows)


def light() -> None:
    people = []
    with Tracker(1, needs=["light"]) as tracker:
        for path in sorted((DATA / "labelled" / "london" / "neutral").glob("*.jpg")):
            frame = Frame.of(cv2.resize(read_rgb(path), None, fx=0.5, fy=0.5))
            face = tracker.track(frame).faces[0]
            cheeks = Chart.of(frame, face.landmarks).rgb[22:28, 12:36].mean()
            white = np.multiply(face.light.key, face.light.direction[2]) + face.light.ambient
            people.append([cheeks, white[1], white[0] / white[2]])
    fifths = np.array_split(np.array(sorted(people)), 5)
    header = ["Skin, mean code", "Level of a white card", "Its red over blue"]
    print_table("One studio's light, by skin tone", header, (f.mean(axis=0) for f in fifths))


def speed() -> None:
    call = ["makeup", "glasses", "retouch", "background", "reactions"]
    installed = list_installed()
    looks = {("makeup", "glasses"): 10, tuple(name for name in call if name in installed): 20}
    rows = []
    for clip in ("laughing_turning_720p.mp4", "expressions_glasses_webcam.mp4"):
        frames = list(close_up(clip, 240))
        with Tracker() as tracker:
            scenes = [(frame, tracker.track(frame)) for frame in frames]
        rows.append([clip, "occlusion and light alone", *_times(_watcher(), scenes), "", ""])
        for effects, limit in looks.items():
            with Pipeline(effects) as pipeline:
                median, slow = _times(pipeline.process, [(frame,) for frame in frames])
            rows.append([clip, ", ".join(effects), median, slow, limit, verdict(slow <= limit)])
    print_table("Milliseconds at 720p", ["Clip", "Work", "Median", "p99", "Target", ""], rows)


def _watcher() -> Callable[[Frame, Scene], Scene]:
    surroundings = Surroundings()
    return lambda frame, scene: surroundings.read(frame, scene, ("occlusion", "light"))


def _times(work: Callable[..., object], calls: Iterable[tuple[object, ...]]) -> list[float]:
    """The median and the 99th percentile, after a second of warming up."""
    _, timing = timed(lambda arguments: work(*arguments) is None, calls)
    return [float(value) for value in np.percentile(timing.wall[30:], (50, 99))]


if __name__ == "__main__":
    parts = {part.__name__: part for part in (covered, clear, gestures, light, speed)}
    for chosen in sys.argv[1:] or parts:
        parts[chosen]()
