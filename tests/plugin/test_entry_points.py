import os
import subprocess
import sys

import numpy as np
from PIL import Image

from arfx.resources import ASSETS

PROJECT = """
[build-system]
requires = ["hatchling"]
build-backend = "hatchling.build"
[project]
name = "party-pack"
version = "1.0"
[project.entry-points."arfx.effects"]
flood = "party_pack.flood"
lost = "party_pack.nowhere"
garbled = "not a module"
"""
FLOOD = """
def setup(self, canvas):
    from .inks import GREEN
    self.flat = self.shader(f"out vec4 o; void main() {{ o = vec4{GREEN}; }}")
def draw(self, canvas, scene):
    self.flat.fill(canvas.frame.box)
"""


def test_a_built_and_installed_package_adds_its_effects(tmp_path, make_effect, cli):
    source, site = tmp_path / "source", tmp_path / "site"
    (source / "party_pack").mkdir(parents=True)
    (source / "pyproject.toml").write_text(PROJECT)
    (source / "party_pack/__init__.py").write_text("raise SystemExit('imported needlessly')")
    effect = make_effect(FLOOD, 'description = "All green"', "source/party_pack/flood")
    (effect / "inks.py").write_text("GREEN = (0, 1, 0, 1)")
    build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel"]
    subprocess.run(build, cwd=source, check=True, capture_output=True)
    install = [sys.executable, "-m", "pip", "install", "--no-index", "--target", site]
    subprocess.run([*install, *source.glob("dist/*.whl")], check=True, capture_output=True)
    source.rename(tmp_path / "gone")
    (site / "damaged-1.dist-info").mkdir()
    (site / "damaged-1.dist-info/entry_points.txt").write_text("[arfx.effects]\nno equals sign")

    env = {**os.environ, "PYTHONPATH": str(site)}
    listing = cli("effects", env=env).stdout
    for text in ("flood  All green", "lost  is broken", "garbled  is broken", "finish=satin"):
        assert text in listing
    cli("render", ASSETS / "portrait.jpg", tmp_path / "out.png", "-e", "flood", env=env)
    assert (np.asarray(Image.open(tmp_path / "out.png")) == (0, 255, 0)).all()
