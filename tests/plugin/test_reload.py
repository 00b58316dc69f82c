import subprocess
import sys
import time
from dataclasses import replace
from itertools import groupby

import numpy as np
import pytest

from arfx import Frame, Pipeline
from arfx.media.reader import read_frames
from arfx.media.writer import VideoWriter

FILL = """
def setup(self, canvas):
    self.flat = self.shader(self.package.file("flat.frag"))
def draw(self, canvas, scene):
    self.flat.fill(canvas.frame.box)
"""


def flat(color):
    return f"out vec4 o;\nvoid main() {{ o = vec4({color}, 1); }}"


@pytest.mark.parametrize(
    ("mistake", "place"),
    [
        ({"flat": flat("oops")}, "flat.frag:2"),
        ({"body": "def broken(:"}, "effect.py:4"),
        ({"body": FILL + "    1 / 0"}, "effect.py:8"),
        ({"manifest": "stge = 1"}, "effect.toml:3"),
    ],
)
def test_a_save_reloads_and_a_mistake_keeps_the_last_good_version(
    make_effect, close_up, mistake, place
):
    errors = []

    def save(**changes):
        make_effect(**{"body": FILL, "flat": flat("1, 1, 1"), **changes})
        pipeline.reload_changed()
        for _ in range(2):
            result = pipeline.render(Frame.of(close_up[0]), close_up[1])
        return tuple(result.to_rgb()[0, 0])

    with Pipeline(make_effect(FILL, flat=flat("1,0,0")), on_error=errors.append) as pipeline:
        assert pipeline.reload_changed() == []
        assert save(flat=flat("0, 1,0")) == (0, 255, 0)
        assert save(**mistake) == (0, 255, 0)
        assert pipeline.reload_changed() == []
        assert save(flat=flat("0,  0, 1.0")) == (0, 0, 255)
    assert [place in str(error) for error in errors] == [True]


def test_state_belongs_to_one_face_and_ends_at_a_cut(make_effect, close_up):
    counter = make_effect(
        "def draw_face(self, canvas, face):\n"
        "    self.seen = self.state(face, list)\n    self.seen.append(1)"
    )
    frame, scene = Frame.of(close_up[0]), close_up[1]
    counts = []
    with Pipeline(counter) as pipeline:
        for seconds, face_id, cut in [
            (0, 0, False),
            (0.1, 0, False),
            (0.2, 1, False),
            (0.3, 0, False),
            (0.4, 0, True),
        ]:
            faces = (replace(scene.faces[0], id=face_id),)
            pipeline.render(frame, replace(scene, time=seconds, faces=faces, cut=cut))
            counts.append(len(pipeline.effects[0].parts[0].seen))
    assert counts == [1, 2, 1, 3, 1]


def test_arfx_live_follows_each_save_and_outlives_a_mistake(make_effect, portrait, tmp_path):
    clip, video, log = tmp_path / "clip.mp4", tmp_path / "call.mp4", tmp_path / "log"
    with VideoWriter(clip, rate=10) as writer:
        for _ in range(10):
            writer.write(np.ascontiguousarray(portrait[40:232, 128:320]))
    # The effect counts its frames in a file, so that the test can wait for them.
    ticks = tmp_path / "ticks"
    ticks.touch()
    body = FILL + f"    with open({str(ticks)!r}, 'a') as file:\n        file.write('.')"
    folder = make_effect(body, flat=flat("1, 0, 0"))
    arguments = ["live", "--source", clip, "--loop", "--sink", video, "-e", folder]
    command = [sys.executable, "-m", "arfx", *arguments]

    def until(condition):
        deadline = time.monotonic() + 200
        while not condition():
            assert live.poll() is None, log.read_text()
            assert time.monotonic() < deadline, log.read_text()
            time.sleep(0.02)

    def three_frames():
        wanted = ticks.stat().st_size + 3
        until(lambda: ticks.stat().st_size >= wanted)

    def save(color, answer):
        heard = len(log.read_text())
        (draft := tmp_path / "draft").write_text(flat(color))
        draft.replace(folder / "flat.frag")
        until(lambda: answer in log.read_text()[heard:])
        three_frames()

    with log.open("w") as stderr, subprocess.Popen(command, stderr=stderr) as live:
        try:
            three_frames()
            save("0, 1, 0", "Reloaded mine")
            save("oops", f"{folder / 'flat.frag'}:2")
            save("0, 0, 1", "Reloaded mine")
        finally:
            live.terminate()
    shown = (tuple(frame.to_rgb()[0, 0] > 128) for frame in read_frames(video))
    assert [color for color, _ in groupby(shown)] == [(1, 0, 0), (0, 1, 0), (0, 0, 1)]
