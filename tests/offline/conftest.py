"""Footage is made, and results are checked, with the ffmpeg and ffprobe programs."""

import json
import shlex
import shutil
import subprocess

import numpy as np
import pytest

from arfx.resources import ASSETS


class FFmpeg:
    """In a command, {} stands for the next file."""

    def run(self, command, *files, program="ffmpeg"):
        names = iter(f"file:{file}" for file in files)
        words = [next(names) if word == "{}" else word for word in shlex.split(command)]
        done = subprocess.run([program, "-v", "error", *words], capture_output=True, input=b"")
        assert done.returncode == 0, done.stderr
        return done.stdout

    def pattern(self, path, options="", *, size="96x64", seconds=0.4, rate="25", sound=False):
        inputs = f"-f lavfi -i testsrc2=s={size}:r={rate}:d={seconds}"
        inputs += f" -f lavfi -i sine=d={seconds}" * sound
        self.run(f"{inputs} {options} {{}}", path)
        return path

    def face(self, path, filters="null", options="-pix_fmt yuv420p", *, seconds=0.4):
        """The portrait's head at 256 x 256, drifting sideways."""
        graph = f"loop=-1:1,setpts=N/25/TB,crop=256:256:90+n/2:10,{filters}"
        self.run(
            f'-i {{}} -vf "{graph}" -t {seconds} {options} {{}}', ASSETS / "portrait.jpg", path
        )
        return path

    def probe(self, path, sections="-show_format -show_streams -show_chapters"):
        return json.loads(self.run(f"{sections} -of json {{}}", path, program="ffprobe"))

    def video(self, path):
        return self.streams(path, "video")[0]

    def streams(self, path, kind):
        return [stream for stream in self.probe(path)["streams"] if stream["codec_type"] == kind]

    def times(self, path):
        frames = self.probe(path, "-select_streams v:0 -show_entries frame=pts_time")["frames"]
        return np.array([float(frame["pts_time"]) for frame in frames])

    def raw(self, path, options="", decoder=""):
        return self.run(f"{decoder} -i {{}} -fps_mode passthrough {options} -f rawvideo -", path)

    def pixels(self, path, width, height, layout="rgb24", decoder=""):
        flags = "-sws_flags bicubic+accurate_rnd+full_chroma_int"
        raw = self.raw(path, f"{flags} -pix_fmt {layout}", decoder)
        channels = {"gray": 1, "rgb24": 3, "rgba": 4}[layout]
        return np.frombuffer(raw, np.uint8).reshape(-1, height, width, channels).astype(int)


@pytest.fixture(scope="session")
def ff():
    if not (shutil.which("ffmpeg") and shutil.which("ffprobe")):
        pytest.skip("needs ffmpeg and ffprobe")
    return FFmpeg()


@pytest.fixture(scope="session")
def face_clip(ff, tmp_path_factory):
    return ff.face(tmp_path_factory.mktemp("footage") / "face.mp4")


@pytest.fixture(scope="session")
def effect_folder(tmp_path_factory):
    """Makes an effect whose `process` method has this body."""

    def make(body, manifest='stage = "grade"'):
        folder = tmp_path_factory.mktemp("effect")
        (folder / "effect.toml").write_text(f'version = 1\npython = "effect.py"\n{manifest}\n')
        (folder / "effect.py").write_text(
            "import os, signal, time\nfrom dataclasses import replace\nfrom pathlib import Path\n"
            "import numpy as np\nfrom arfx.plugin import Effect\n"
            "class Test(Effect):\n    def process(self, frame, scene):\n"
            + "".join(f"        {line}\n" for line in body.splitlines())
            + "        return frame, scene\n"
        )
        return str(folder)

    return make
