import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import trimesh
from click.testing import CliRunner
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from arfx import canonical
from arfx.cli.main import main
from arfx.testing import still


@pytest.fixture
def run():
    def invoke(*arguments, ok=True):
        result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
        assert (result.exit_code == 0) == ok, result.output
        return result.output

    return invoke


def test_each_kind_of_new_effect_passes_its_own_test(run, monkeypatch):
    for kind in ("paint", "prop", "shader", "python"):
        assert f"arfx live -e ./my-{kind} " in run("new", f"my-{kind}", "--kind", kind)
    monkeypatch.setenv("CI", "1")
    done = subprocess.run([sys.executable, "-m", "pytest"], capture_output=True, text=True)
    assert "12 passed" in done.stdout, done.stdout


def test_painting_over_the_templates_lips_paints_the_lips(run):
    run("new", "mine")
    template = np.array(Image.open("mine/uv-template.png"))
    x, y = (canonical.UV[[15, 16]].mean(axis=0) * 1024).astype(int)
    lip_color = np.median(template[y - 4 : y + 4, x - 9 : x + 9], axis=(0, 1))
    paint = (template == lip_color).all(axis=2)[..., None] * np.uint8([0, 0, 255, 255])
    Image.fromarray(paint).save("mine/paint.png")
    take = still("./mine")
    lips = take.scene.faces[0].landmarks[canonical.UPPER_LIP_OUTER + canonical.LOWER_LIP_OUTER, :2]
    changed = np.argwhere(take.changed)[:, ::-1]
    assert changed.min(axis=0) == pytest.approx(lips.min(axis=0), abs=4)
    assert changed.max(axis=0) == pytest.approx(lips.max(axis=0), abs=4)


def test_the_head_is_true_to_size_with_named_anchors(run):
    run("new", "mine", "--kind", "prop")
    head = trimesh.load_scene("mine/head.glb")
    assert head.extents == pytest.approx((0.155, 0.225, 0.21), abs=0.012)
    names = ("forehead", "nose", "ear_left", "ear_right", "crown", "chin")
    at = {name: head.graph[name][0][:3, 3] for name in names}
    (_, bottom, _), (side, top, front) = head.bounds
    found = at["chin"][1], at["ear_left"][0], -at["ear_right"][0], at["crown"][1], at["nose"][2]
    assert found == pytest.approx((bottom, side, side, top, front), abs=0.005)


def test_new_fills_an_empty_folder_and_overwrites_nothing(run):
    Path("mine/.git").mkdir(parents=True)
    run("new", "mine", "--kind", "shader")
    Path("mine/look.glsl").write_text("my work")
    assert "not empty" in run("new", "mine", "--kind", "shader", ok=False)
    assert "is a file" in run("new", "mine/look.glsl", ok=False)
    assert Path("mine/look.glsl").read_text() == "my work"


def test_check_draws_a_sheet_and_replaces_only_its_own(run):
    run("new", "mine", "--kind", "python")
    report = run("check", "mine")
    assert re.search(r"valid.*mine-sheet\.png \(12 poses\).*ms .* budget of 3 ms", report, re.S)
    assert "Warning" not in report
    assert "mine-sheet.png" in run("check", "mine:color=blue")
    sheet = Image.open("mine-sheet.png")
    assert (np.asarray(sheet) == (0, 0, 255)).all(axis=2).any()

    notes = PngInfo()
    notes.add_text(*next(iter(sheet.info.items())))
    sheet.rotate(180).save("mine-sheet.png", pnginfo=notes)
    edited = Path("mine-sheet.png").read_bytes()
    assert "mine-sheet-2.png" in run("check", "mine")
    assert "already exists" in run("check", "mine", "--sheet", "mine-sheet.png", ok=False)
    assert Path("mine-sheet.png").read_bytes() == edited


def test_check_warns_of_a_slow_idle_or_unsupported_effect(run, make_effect):
    body = """
        def draw_face(self, canvas, face):
            if canvas.frame.height == 720 and not face.blendshapes["tongueOut"]:
                __import__("time").sleep(0.02)
    """
    report = run("check", make_effect(body, 'needs = ["hands"]'))
    for text in ("effect.py:5: the blendshape tongueOut", "changed nothing", "OVER", "18 poses"):
        assert text in report


def test_check_finds_faults_that_only_a_choice_or_an_expression_brings_out(run, make_effect):
    choice = '[params.mode]\ntype = "choice"\nchoices = ["a", "b"]\ndefault = "a"'
    make_effect("def setup(self, canvas):\n    {'a': 1}[self.params.mode]", choice)
    assert re.search(r"mode=b: .*effect\.py:5: KeyError", run("check", "./mine", ok=False))
    make_effect("def on_event(self, event):\n    assert event.name != 'wink'")
    assert "effect.py:5: AssertionError" in run("check", "./mine", ok=False)
    assert "Did you mean 'lipstick'" in run("check", "lipstik", ok=False)
    assert not list(Path().glob("*.png"))
