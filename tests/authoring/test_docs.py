"""The authoring pages, held to the code."""

import ast
import re
import shlex
import subprocess
import sys
from pathlib import Path
from typing import get_args

import msgspec
import numpy as np
import pytest
from click.testing import CliRunner

import arfx.plugin
from arfx.cli.main import main
from arfx.media.reader import read_frames
from arfx.media.writer import VideoWriter
from arfx.plugin.follow import Follow
from arfx.plugin.layer_tables import LayerTable
from arfx.plugin.manifest import Manifest
from arfx.plugin.params import Param
from arfx.resources import EFFECTS
from arfx.testing import Actor, Studio, film, still

DOCS = Path(__file__).parents[2] / "docs"


def blocks(page):
    return re.findall(r"```(\w+)\n(.*?)```", (DOCS / page).read_text("utf-8"), re.DOTALL)


def test_every_step_of_the_tutorial(monkeypatch):
    monkeypatch.setattr("gc.freeze", lambda: None)
    with Studio((320, 320)) as studio, VideoWriter(Path("me.mp4"), rate=5) as writer:
        for _ in range(4):
            writer.write(bare := studio.shot(Actor(mouth_open=1)).frame.to_rgb())

    def run(program, *arguments):
        if program == "mkdir":
            Path(*arguments).mkdir()
        elif program == "arfx":
            # The mannequin stands in for the camera, and a file for the window.
            call = "--source me.mp4 --sink call.mp4 --overwrite" * (arguments[0] == "live")
            result = CliRunner().invoke(main, [*arguments, *call.split()], catch_exceptions=False)
            assert result.exit_code == 0, result.output
            if call:
                shown = (frame.to_rgb().astype(int) for frame in read_frames(Path("call.mp4")))
                drawn = [(abs(picture - bare) > 50).any(axis=2).mean() for picture in shown]
                assert 0.0005 < max(drawn) < 0.2
        else:
            start = {"python": [], "pytest": ["-m", "pytest"]}[program]
            done = subprocess.run([sys.executable, *start, *arguments], capture_output=True)
            assert done.returncode == 0, (done.stdout + done.stderr).decode()

    for language, text in blocks("tutorial.md"):
        if language == "sh":
            for line in text.splitlines():
                run(*shlex.split(line))
        else:
            Path(text.split()[1]).write_text(text)

    assert Path("stripes-sheet.png").exists()
    gold = still("./gold")
    x, y = gold.scene.faces[0].landmarks[[15, 50], :2].astype(int).T
    assert list(gold.changed[y, x]) == [True, False]  # the lip, and not the cheek
    takes = film("./ripple", lambda time: Actor(eye_open_right=time < 0.3), seconds=2, rate=5)
    assert [takes[index].changed.any() for index in (1, 4, 9)] == [False, True, False]
    assert np.nonzero(takes[4].changed)[1].mean() < 300


def test_the_testing_pages_example_runs(monkeypatch):
    monkeypatch.delenv("CI", raising=False)
    CliRunner().invoke(main, ["new", "mine", "--kind", "prop"])
    with pytest.warns(UserWarning, match="turned.png"):
        exec(blocks("testing.md")[0][1], {})


@pytest.mark.parametrize("table", [Manifest, Param, Follow, *get_args(LayerTable)])
def test_the_reference_has_every_key(table):
    headings = {Manifest: "The manifest", Param: "Parameters", Follow: "Following"}
    heading = headings.get(table) or table.__struct_config__.tag
    section = (DOCS / "authoring.md").read_text("utf-8").split(f"## {heading}")[1].split("\n#")[0]
    documented = re.findall(r"`(\w+)`", " ".join(re.findall(r"^\| (`.*?) \|", section, re.M)))
    assert set(documented) == {field.name for field in msgspec.structs.fields(table)}


def public_names():
    page = (DOCS / "python-effects.md").read_text("utf-8")
    assert [name for name in arfx.plugin.__all__ if not re.search(rf"\b{name}\b", page)] == []
    rows = re.findall(r"^\| `(arfx[\w.]*)` \| (.*?) \|", page, re.M)
    names = {(module, name) for module, cell in rows for name in re.findall(r"`(\w+)`", cell)}
    return names | {("arfx.plugin", name) for name in arfx.plugin.__all__}


def test_built_in_effects_import_only_what_is_documented():
    def resolve(module, name):
        return getattr(__import__(module, fromlist=[name]), name)

    public = [resolve(*pair) for pair in public_names()]
    private = []
    for path in EFFECTS.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import):
                private += [(path, a.name) for a in node.names if a.name.startswith("arfx")]
            elif isinstance(node, ast.ImportFrom) and (node.module or "").startswith("arfx"):
                for alias in node.names:
                    if not any(resolve(node.module, alias.name) is known for known in public):
                        private.append((path, f"{node.module}.{alias.name}"))
    assert private == []
