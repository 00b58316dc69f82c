"""Plot a face's signals and events beside the video.

python demos/signals.py clip.mp4 signals.mp4
"""

from collections import deque
from collections.abc import Callable, Iterable
from contextlib import closing
from pathlib import Path

import click
import cv2
import numpy as np

from arfx.cli import options
from arfx.errors import ArfxError
from arfx.files import check_output
from arfx.geometry import Pixels
from arfx.media.reader import open_source, read_frames
from arfx.media.standard import to_srgb
from arfx.media.writer import VideoWriter
from arfx.scene import Face, Scene
from arfx.tracking.tracker import Tracker

HEIGHT, PLOT_WIDTH, MARGIN = 720, 560, 16
SECONDS = 5.0
BACKGROUND, GRID, TEXT = (22, 24, 30), (52, 56, 66), (225, 228, 235)
COLORS = (90, 190, 255), (255, 170, 80)

# Each row's lines, from 0 to 1, and the events marked on it.
ROWS: list[tuple[dict[str, Callable[[Face], float]], set[str]]] = [
    (
        {
            "eye_open_left": lambda face: face.signals.eye_open_left,
            "eye_open_right": lambda face: face.signals.eye_open_right,
        },
        {"blink", "wink"},
    ),
    ({"mouth_open": lambda face: face.signals.mouth_open}, {"mouth_opened"}),
    ({"smile": lambda face: face.signals.smile}, {"smile"}),
    (
        {
            "browInnerUp": lambda face: face.calibrated["browInnerUp"],
            "before calibration": lambda face: face.blendshapes["browInnerUp"],
        },
        {"brows_raised"},
    ),
    (
        {
            "gaze.yaw": lambda face: 0.5 + face.gaze.yaw,
            "gaze.pitch": lambda face: 0.5 + face.gaze.pitch,
        },
        {"face_found", "face_lost"},
    ),
]


def write(panel: Pixels, text: str, x: int, y: int, color: tuple[int, int, int]) -> None:
    cv2.putText(panel, text, (x, y), cv2.FONT_HERSHEY_SIMPLEX, 0.5, color, 1, cv2.LINE_AA)


def plot(history: Iterable[Scene], now: float) -> Pixels:
    panel = np.full((HEIGHT, PLOT_WIDTH, 3), BACKGROUND, np.uint8)
    left, right, row_height = MARGIN, PLOT_WIDTH - MARGIN, HEIGHT // len(ROWS)
    placed = [(right - (now - (s.time or 0)) / SECONDS * (right - left), s) for s in history]
    for row, (lines, events) in enumerate(ROWS):
        top, bottom = row * row_height + 32, (row + 1) * row_height - 22
        cv2.rectangle(panel, (left, top), (right, bottom), GRID)
        for x, scene in placed:
            for event in scene.events:
                if event.name in events:
                    cv2.line(panel, (round(x), top), (round(x), bottom + 4), GRID, 2)
                    write(
                        panel,
                        event.name,
                        min(round(x) - 16, right - 8 * len(event.name)),
                        bottom + 17,
                        TEXT,
                    )
        for number, (label, read) in enumerate(lines.items()):
            write(panel, label, left + 170 * number, top - 8, COLORS[number])
            points = [(x, bottom - read(s.faces[0]) * (bottom - top)) for x, s in placed if s.faces]
            line = np.array(points).round().astype(np.int32).reshape(-1, 2)
            cv2.polylines(panel, [line], False, COLORS[number], 2, cv2.LINE_AA)
    return panel


@click.command(help=__doc__)
@click.argument("clip", type=options.FILE)
@click.argument("out", type=options.FILE)
@options.calibration
@options.overwrite
def main(clip: Path, out: Path, calibration: Path | None, overwrite: bool) -> None:
    history: deque[Scene] = deque()
    try:
        check_output(out, overwrite=overwrite, inputs=[clip])
        with (
            Tracker(max_faces=1, calibration=calibration) as tracker,
            VideoWriter(out, rate=open_source(clip).rate, overwrite=overwrite) as writer,
            closing(read_frames(clip)) as frames,
        ):
            for frame in frames:
                now = frame.time or 0
                history.append(tracker.track(frame))
                while (history[0].time or 0) < now - SECONDS:
                    history.popleft()
                width = round(frame.width * HEIGHT / frame.height / 2) * 2
                picture = cv2.resize(
                    to_srgb(frame).to_rgb(), (width, HEIGHT), interpolation=cv2.INTER_AREA
                )
                writer.write(np.hstack([picture, plot(history, now)]), now)
    except ArfxError as error:
        raise click.ClickException(str(error)) from error


if __name__ == "__main__":
    main()
