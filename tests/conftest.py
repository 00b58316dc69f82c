import os
import shutil
import subprocess
import sys
from pathlib import Path
from textwrap import dedent, indent

import cv2
import numpy as np
import pytest
from PIL import Image

import arfx
from arfx.resources import ASSETS

DATA = Path(os.environ.get("ARFX_DATA") or Path(__file__).parents[2] / "shared" / "data")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI has the data and the tools, so a skip there is a test that silently stopped running."""
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"skipped in CI: {report.longrepr}"
    return report


@pytest.fixture(autouse=True)
def user_folder(tmp_path_factory, monkeypatch):
    """Tests never read or write the real user's effects and settings."""
    folder = tmp_path_factory.mktemp("arfx-home")
    monkeypatch.setenv("ARFX_HOME", str(folder))
    return folder


@pytest.fixture(scope="session")
def data():
    if not DATA.is_dir():
        pytest.skip(f"needs the test footage in {DATA}; set ARFX_DATA to its folder")
    return DATA


@pytest.fixture(scope="session")
def portrait():
    """The bundled public-domain portrait: 512 x 512 RGB, read-only."""
    return np.asarray(Image.open(ASSETS / "portrait.jpg"))


@pytest.fixture(scope="session")
def cli():
    """Run arfx in a process of its own, and check its exit status and that nothing crashed."""

    def run(*arguments, ok=True, **options):
        command = [sys.executable, "-m", "arfx", *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, text=True, timeout=300, **options)
        assert "Traceback" not in done.stderr, done.stderr
        assert (done.returncode == 0) == ok, done.stderr
        return done

    return run


@pytest.fixture(scope="session")
def close_up(portrait):
    """The portrait's face enlarged to about 290 px, and its scene."""
    rgb = cv2.resize(portrait[10:230, 120:330], None, fx=3, fy=3, interpolation=cv2.INTER_CUBIC)
    rgb.flags.writeable = False
    with arfx.Tracker(needs={"light"}) as tracker:
        return rgb, tracker.track(rgb)


@pytest.fixture
def make_effect(tmp_path):
    """Write an effect folder whose class has the given body, and return its path."""

    def make(body="pass", manifest="", name="mine", **files):
        folder = tmp_path / name
        folder.mkdir(exist_ok=True)
        (folder / "effect.toml").write_text(f'version = 1\npython = "effect.py"\n{manifest}\n')
        head = "import moderngl\nfrom arfx.plugin import Box, Effect\nclass Mine(Effect):\n"
        (folder / "effect.py").write_text(head + indent(dedent(body).strip("\n"), "    ") + "\n")
        for stem, text in files.items():
            (folder / f"{stem}.frag").write_text(text)
        return folder

    return make


@pytest.fixture(scope="session")
def ffmpeg_path():
    return shutil.which("ffmpeg") or pytest.skip("needs ffmpeg and ffprobe on the PATH")


@pytest.fixture(scope="session")
def fuzz():
    """Damage these files under a memory and time cap, and count the refusals that name the file."""
    if sys.platform != "linux":
        pytest.skip("the caps are Linux's")

    def run(rounds, *files):
        command = [sys.executable, "-P", Path(__file__).with_name("fuzz.py"), str(rounds), "0"]
        done = subprocess.run([*command, *files], capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return int(done.stdout)

    return run
