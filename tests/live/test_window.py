"""The real window, under Xvfb and a window manager, worked by clicks and keys."""

import io
import os
import shutil
import subprocess
import sys
import tomllib
from contextlib import ExitStack, contextmanager
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from arfx.media.reader import read_frames
from arfx.media.writer import VideoWriter

# Places in the window. An effect named by its path is listed first.
PREVIEW_LEFT, PREVIEW_MIDDLE, PREVIEW_RIGHT = (110, 400), (416, 400), (730, 400)
SNAPSHOT, RECORD, SHOW_ME = (90, 527), (250, 527), (740, 527)
FIRST_SWITCH, SAVE_LOOK = (1165, 188), (1100, 670)
ROW = [(1100, 226 + 34 * index) for index in range(4)]

WASH = """\
[params.level]
type = "float"
default = 0
[params.on]
type = "bool"
default = false
[params.hue]
type = "choice"
default = "blue"
choices = ["blue", "yellow"]
[params.picture]
type = "file"
"""
FILL = """\
color = (0, 0, 255) if self.params.hue == "blue" else (255, 255, 0)
return frame.filled(color) if self.params.on else frame, scene"""


@contextmanager
def running(*command, **options):
    with subprocess.Popen(list(map(str, command)), **options) as process:
        try:
            yield process
        finally:
            process.terminate()


@pytest.fixture(scope="module")
def screen(until):
    if not all(map(shutil.which, ("Xvfb", "xdotool", "openbox"))):
        pytest.skip("needs Xvfb, xdotool and openbox")
    server = "Xvfb -displayfd 1 -screen 0 1400x900x24 -nolisten tcp -noreset"
    with ExitStack() as stack:
        number = stack.enter_context(running(*server.split(), stdout=subprocess.PIPE)).stdout
        display = {"DISPLAY": f":{int(number.readline())}"}
        options = {"env": os.environ | display, "stderr": subprocess.DEVNULL}
        stack.enter_context(running("openbox", **options))
        until(lambda: not subprocess.run(["xdotool", "get_desktop"], **options).returncode)
        yield display


class Window:
    def __init__(self, title, process, environment, until):
        self.process, self._environment, self._until = process, environment, until
        self.id = until(lambda: self.x("search", "--onlyvisible", "--name", f"^{title}$")).strip()

    def x(self, *command):
        assert self.process.poll() is None, self.process.stderr.read()
        command = ["xdotool", *map(str, command)]
        return subprocess.run(command, env=self._environment, capture_output=True, text=True).stdout

    def click(self, place):
        self.x("mousemove", "--window", self.id, *place, "sleep", 0.1, "click", 1, "sleep", 0.1)

    def pick_second(self, place):
        """Of a drop-down list, once it is open and lit under the pointer."""
        self.click(place)
        entry = place[0] + 50, place[1] + 62
        self.x("mousemove", "--window", self.id, *entry)
        self.wait_for((58, 62, 75), entry)
        self.click(entry)

    def key(self, name):
        self.x("windowactivate", "--sync", self.id, "key", name)

    def screenshot(self):
        command = f"ffmpeg -v error -f x11grab -draw_mouse 0 -window_id {self.id} -i"
        command += f" {self._environment['DISPLAY']} -frames:v 1 -c:v bmp -f image2pipe -"
        return Image.open(io.BytesIO(subprocess.check_output(command.split()))).convert("RGB")

    def wait_for(self, color, place):
        self._until(
            lambda: np.abs(np.subtract(self.screenshot().getpixel(place), color)).max() < 12
        )

    def close(self):
        """As its close button does."""
        self.key("alt+F4")
        errors = self.process.communicate(timeout=120)[1]
        assert self.process.returncode == 0, errors
        assert "Traceback" not in errors
        return errors


@pytest.fixture
def start(screen, picture, tmp_path, until):
    """Open arfx on a slow clip, with no desktop file dialog to be found."""
    with VideoWriter(tmp_path / "slow.mp4", rate=4) as writer:
        for _ in range(8):
            writer.write(picture())
    environment = os.environ | screen
    with ExitStack() as stack:

        def open_window(*arguments, title="arfx"):
            command = [sys.executable, "-m", "arfx", "live", "--source", tmp_path / "slow.mp4"]
            command += ["--loop", "--captures", tmp_path, "--budget-ms", 1000, *arguments]
            options = {"env": environment | {"PATH": ""}, "stderr": subprocess.PIPE, "text": True}
            process = stack.enter_context(running(*command, **options))
            return Window(title, process, environment, until)

        yield open_window


def test_someone_who_never_codes_makes_a_look_and_finds_it_again(
    start, install, tmp_path, user_folder, until
):
    folder = install("wash", FILL, manifest=f"hides = true\n{WASH}").rename(tmp_path / "wash")
    window = start("-e", folder)
    window.wait_for((220, 30, 30), PREVIEW_RIGHT)  # the picture's left edge: it is mirrored

    def remembered():
        file = user_folder / "last-look.toml"
        return file.exists() and tomllib.loads(file.read_text())["effect"]

    window.click(SNAPSHOT)
    (snapshot,) = until(lambda: list(tmp_path.glob("arfx-*.png")))
    assert Image.open(snapshot).getpixel((10, 100))[0] > 200, "a snapshot is not mirrored"

    window.click(ROW[0])
    window.click((990, ROW[1][1]))
    window.wait_for((0, 0, 255), PREVIEW_MIDDLE)
    window.pick_second(ROW[2])
    window.wait_for((255, 255, 0), PREVIEW_MIDDLE)
    window.pick_second(ROW[3])
    window.wait_for((115, 115, 0), PREVIEW_LEFT)  # dimmed behind the box that asks
    window.x("type", snapshot)
    window.key("Return")
    until(lambda: remembered() and "picture" in remembered()[0])

    window.click(SAVE_LOOK)
    window.wait_for((115, 115, 0), PREVIEW_LEFT)
    window.key("Return")
    (look,) = until(lambda: list(user_folder.glob("looks/*.toml")))
    (saved,) = tomllib.loads(look.read_text())["effect"]
    assert 0.4 < saved["level"] < 0.8
    assert (saved["on"], saved["hue"], saved["picture"]) == (True, "yellow", str(snapshot))
    window.close()

    window = start()
    window.wait_for((255, 255, 0), PREVIEW_MIDDLE)
    window.key("n")
    until(lambda: len(remembered()) == 2)
    window.key("h")
    window.wait_for((38, 40, 46), PREVIEW_RIGHT)
    window.click(FIRST_SWITCH)
    until(lambda: len(remembered()) == 1)
    window.click(SHOW_ME)
    window.wait_for((220, 30, 30), PREVIEW_RIGHT)
    window.close()


def test_output_goes_on_while_minimised_and_closing_finishes_it(start, install, tmp_path, until):
    tally = tmp_path / "tally"
    install("count", f"open({str(tally)!r}, 'a').write('.')\nreturn frame, scene")
    window = start("-e", "count", "--sink", "window", "--sink", tmp_path / "call.mp4")
    window.wait_for((220, 30, 30), PREVIEW_RIGHT)
    window.x("windowminimize", "--sync", window.id)
    before = tally.stat().st_size
    until(lambda: tally.stat().st_size > before + 5)
    assert "Saved" in window.close()
    assert len(list(read_frames(tmp_path / "call.mp4"))) > 5


def test_the_record_button_and_its_key(start, tmp_path, until):
    window = start()
    window.wait_for((220, 30, 30), PREVIEW_RIGHT)
    window.click(RECORD)
    window.wait_for((212, 63, 78), (RECORD[0] - 60, RECORD[1]))
    window.key("r")
    (video,) = until(lambda: list(tmp_path.glob("arfx-*.mp4")))
    assert next(read_frames(video)).to_rgb()[100, 10, 0] > 200
    window.close()


def test_the_avatar_demo_stands_on_the_key_colour(screen, clip, until):
    demo = Path(__file__).parents[2] / "demos" / "drive_avatar.py"
    environment = os.environ | screen
    still = clip.with_suffix(".png")
    Image.fromarray(next(read_frames(clip)).to_rgb()).save(still)
    options = {"env": environment, "stderr": subprocess.PIPE, "text": True}
    with running(
        sys.executable, demo, "fox", still, stdout=subprocess.DEVNULL, **options
    ) as process:
        window = Window("arfx stage", process, environment, until)
        window.wait_for((0, 255, 0), (5, 100))
        assert window.screenshot().getpixel((160, 120)) != (0, 255, 0)
        window.close()


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere there is always a screen")
def test_with_no_screen_it_says_what_to_do(cli, clip):
    environment = {key: value for key, value in os.environ.items() if "DISPLAY" not in key}
    assert "--sink virtual" in cli("live", "--source", clip, ok=False, env=environment).stderr
