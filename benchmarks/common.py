"""What the benchmarks share: the test data, timing, tables and MediaPipe as the peer."""

import os
import pickle
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple, TypeVar

import av
import numpy as np
from PIL import Image

from arfx.geometry import Floats, Pixels
from arfx.media.color import ColorSpec
from arfx.media.frame import Frame
from arfx.tracking.region import sample
from arfx.tracking.tracker import Tracker

ROOT = Path(__file__).parents[1]
DATA = Path(os.environ.get("ARFX_DATA") or ROOT.parent / "shared" / "data")
ONE_FACE_CLIPS = [
    "expressions_glasses_webcam.mp4",
    "glasses_near_profile_desk.mp4",
    "hand_over_face_cry_laugh.mp4",
    "laughing_turning_720p.mp4",
    "mouth_wide_open.mp4",
    "still_face_busy_room_720p.mp4",
    "talking_dark_skin_goatee.mpg",
    "talking_grey_hair_woman.mpg",
    "thumb_up_over_face_720p.mp4",
]
VIDEO_COLOR = ColorSpec("bt709", full_range=False)

T = TypeVar("T")


def rgb_frames(clip: str | Path, limit: int | None = None) -> Iterator[Frame]:
    """A clip under the data's video/ folder, or at a full path, as timed RGB frames."""
    with av.open(str(DATA / "video" / clip)) as container:
        for frame in islice(container.decode(video=0), limit):
            yield Frame.of(frame.to_ndarray(format="rgb24"), frame.time)


def read_rgb(path: Path) -> Pixels:
    return np.asarray(Image.open(path).convert("RGB"))


def as_yuv(frame: Frame) -> Frame:
    """An RGB frame in the 4:2:0 planes that decoders and cameras give."""
    chroma = (frame.height + 1) // 2, (frame.width + 1) // 2
    shapes = (frame.height, frame.width), chroma, chroma
    blank = Frame(tuple(np.empty(shape, np.uint8) for shape in shapes), VIDEO_COLOR, frame.time)
    return blank.showing(frame.planes[0])


def close_up(
    clip: str | Path, limit: int | None = None, size: tuple[int, int] = (1280, 720)
) -> Iterator[Frame]:
    """A clip enlarged to a call's close-up, in YUV: the face is 400 px wide at 720p."""
    with Tracker(max_faces=1) as tracker:
        scenes = map(tracker.track, rgb_frames(clip, min(limit or 60, 60)))
        faces = np.array([scene.faces[0].landmarks[:, :2] for scene in scenes if scene.faces])
    step = np.median(np.ptp(faces[..., 0], axis=1)) / (400 * size[1] / 720)
    corner = np.median((faces.min(1) + faces.max(1)) / 2, axis=0) - np.multiply(size, step / 2)
    to_clip = np.column_stack([np.eye(2) * step, corner])
    for frame in rgb_frames(clip, limit):
        yield as_yuv(Frame.of(sample(frame, to_clip, size), frame.time))


class Timing(NamedTuple):
    """Milliseconds for each call. CPU time covers every thread of the process."""

    wall: Floats
    cpu: Floats

    def percentile(self, share: float) -> float:
        return float(np.percentile(self.wall, share))


def timed(work: Callable[[Any], T], items: Iterable[Any]) -> tuple[list[T], Timing]:
    """Call `work` on each item, timing only the calls. Return little: the results are all kept."""
    results, times = [], []
    for item in items:
        wall, cpu = time.perf_counter(), time.process_time()
        results.append(work(item))
        times.append((time.perf_counter() - wall, time.process_time() - cpu))
    return results, Timing(*np.array(times).T * 1000)


def verdict(met: object) -> str:
    return "met" if met else "**missed**"


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """In Markdown, floats to three significant digits."""
    print(f"\n### {title}\n")
    for row in [header, ["---"] * len(header), *rows]:
        cells = (f"{cell:.3g}" if isinstance(cell, float | np.floating) else cell for cell in row)
        print("|", " | ".join(map(str, cells)), "|", flush=True)


def run_peer(job: Callable[..., T], *arguments: object) -> T:
    """Call a module-level function where `mediapipe` is installed, with the network cut off.

    That package reports to Google and brings a second OpenCV, so it has an environment of its own,
    whose interpreter ARFX_PEER_PYTHON names. The job uses benchmarks.peer.Peer.
    """
    python = os.environ.get("ARFX_PEER_PYTHON")
    if not python:
        sys.exit("Set ARFX_PEER_PYTHON to the Python of an environment with arfx[mediapipe].")
    module = getattr(sys.modules[job.__module__].__spec__, "name", job.__module__)
    with TemporaryDirectory() as scratch:
        exchange = Path(scratch) / "job.pickle"
        exchange.write_bytes(pickle.dumps((module, job.__name__, arguments)))
        command = ["unshare", "-rn", python, "-m", "benchmarks.peer", str(exchange)]
        done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
        if done.returncode:
            sys.exit(f"MediaPipe's run failed:\n{done.stderr}")
        result: T = pickle.loads(exchange.read_bytes())
    return result
