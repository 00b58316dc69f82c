import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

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
