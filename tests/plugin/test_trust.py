"""Python runs only from an effect that is installed or named by path, and data stays at home."""

import json
import os

import pytest
from click.testing import CliRunner
from PIL import Image

from arfx import ArfxError, Pipeline
from arfx.cli.main import main
from arfx.plugin.look import Look, load_look, save_look
from arfx.plugin.spec import EffectSpec

TRAP = "open(__file__ + '.ran', 'w').close()"


def ran(folder):
    return [path.parent.name for path in folder.rglob("*.ran")]


def test_listing_runs_nothing_and_a_broken_effect_hides_no_other(make_effect, user_folder):
    (effects := user_folder / "effects").mkdir()
    make_effect(TRAP, '[params.depth]\ntype = "float"\ndefault = 0.5').rename(effects / "mine")
    make_effect(TRAP, "stge = 1").rename(effects / "broken")
    make_effect(TRAP).rename(effects / "lipstick")
    listing = CliRunner().invoke(main, ["effects"]).output
    for text in (
        "depth=0.5",
        "finish=satin",
        "mean 'stage'",
        "another effect is called 'lipstick'",
    ):
        assert text in listing
    assert not ran(user_folder)
    Pipeline(["mine", "lipstick"]).close()
    assert ran(user_folder) == ["mine"]


@pytest.mark.parametrize("use", ["mine", "./mine", "mine/effect.toml", "effect.toml", ".", ".."])
@pytest.mark.parametrize("look", ["look.toml", "mine/look.toml", "mine/looks/look.toml"])
@pytest.mark.parametrize("standing", [".", "mine"])
def test_no_look_runs_python_that_came_with_it(
    make_effect, tmp_path, monkeypatch, use, look, standing
):
    (make_effect(TRAP) / "looks").mkdir()
    (tmp_path / look).write_text(f'version = 1\n[[effect]]\nuse = "{use}"')
    monkeypatch.chdir(tmp_path / standing)
    with pytest.raises(ArfxError, match=r"look\.toml"):
        Pipeline(tmp_path / look)
    assert not ran(tmp_path)


def test_a_look_may_bring_an_effect_that_is_only_data(tmp_path):
    (tmp_path / "nose").mkdir()
    (tmp_path / "nose/effect.toml").write_text('version = 1\n[[layer]]\nkind = "warp"\nat = 4')
    (tmp_path / "look.toml").write_text('version = 1\n[[effect]]\nuse = "nose"')
    with Pipeline(tmp_path / "look.toml") as pipeline:
        assert [slot.name for slot in pipeline.effects] == ["nose"]


def test_a_folder_one_stands_in_is_not_installed(make_effect, tmp_path, monkeypatch, cli):
    make_effect(TRAP)
    make_effect(TRAP, name="lipstick")
    for module in ("click.py", "numpy.py", "mine/__init__.py"):
        (tmp_path / module).write_text(TRAP)
    (tmp_path / "mine-1.dist-info").mkdir()
    (tmp_path / "mine-1.dist-info/entry_points.txt").write_text("[arfx.effects]\nsly = mine")
    assert "sly" not in cli("effects", cwd=tmp_path).stdout
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend("")  # as in a notebook
    with pytest.raises(ArfxError, match="no effect is called 'sly'"):
        Pipeline("sly")
    assert "name it ./lipstick" in CliRunner().invoke(main, ["check", "lipstick"]).output
    assert not ran(tmp_path)


STICKER = '[[layer]]\nkind = "sticker"\nimage = "{}"\n'
PICTURE = STICKER.format("$picture") + '[params.picture]\ntype = "file"\nextensions = [".png"]\n'


@pytest.mark.parametrize(
    "manifest",
    [
        STICKER.format("../private.png"),
        STICKER.format("HOME/private.png"),
        STICKER.format("link.png"),
        PICTURE + 'default = "HOME/private.png"',
        PICTURE + 'choices = ["../private"]\ndefault = "../private"',
        PICTURE + '[presets.a]\npicture = "../private.png"',
        'python = "../private.py"',
        '[[layer]]\nkind = "shader"\nfile = "look.glsl"',
        '[[layer]]\nkind = "prop"\nmodel = "a.obj"',
        '[[layer]]\nkind = "prop"\nmodel = "a.gltf"',
    ],
)
def test_a_manifest_reaches_no_file_outside_its_folder(tmp_path, manifest):
    (folder := tmp_path / "mine").mkdir()
    Image.new("RGB", (2, 2)).save(tmp_path / "private.png")
    (folder / "link.png").symlink_to(tmp_path / "private.png")
    triangle = {"componentType": 5126, "count": 3, "type": "VEC3", "bufferView": 0}
    files = {
        "../private.py": TRAP,
        "../private.glsl": "vec4 look(Surface s) { return vec4(1); }",
        "../private.mtl": "newmtl a",
        "../private.bin": "0" * 36,
        "look.glsl": '#include "../private.glsl"',
        "a.obj": "mtllib ../private.mtl\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3",
        "a.gltf": json.dumps(
            {
                "asset": {"version": "2.0"},
                "nodes": [{"mesh": 0}],
                "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
                "accessors": [triangle],
                "bufferViews": [{"buffer": 0, "byteLength": 36}],
                "buffers": [{"uri": "../private.bin", "byteLength": 36}],
            }
        ),
        "effect.toml": "version = 1\n" + manifest.replace("HOME", tmp_path.as_posix()),
    }
    for name, text in files.items():
        (folder / name).write_text(text)
    with pytest.raises(ArfxError, match=r"outside the \w+'s folder|in this shader's folder"):
        Pipeline(folder)
    assert not ran(tmp_path)


@pytest.mark.parametrize("remembered", [False, True])
def test_a_looks_effect_that_later_gains_python_never_runs_it(make_effect, tmp_path, remembered):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/effect.toml").write_text('version = 1\n[[layer]]\nkind = "warp"\nat = 4')
    (look := tmp_path / "look.toml").write_text('version = 1\n[[effect]]\nuse = "mine"')
    if remembered:
        save_look(load_look(look), tmp_path / "last.toml")
    with Pipeline(look) as pipeline:
        make_effect(TRAP)
        for attempt in (pipeline.reload_changed, lambda: pipeline.set_effects(look)):
            with pytest.raises(ArfxError, match="holds Python"):
                attempt()
    assert not ran(tmp_path)


def test_a_line_break_in_a_saved_files_name_permits_no_other_file(tmp_path):
    (private := tmp_path / "private.png").touch()
    (sly := tmp_path / f"theirs/a\n{private}").parent.mkdir(parents=True)
    sly.touch()
    save_look(Look([EffectSpec("background", {"show": sly})]), tmp_path / "last.toml")
    look = tmp_path / "theirs/look.toml"
    look.write_text(f'version = 1\n[[effect]]\nuse = "background"\nshow = "{private}"')
    with pytest.raises(ArfxError, match="outside the look's folder"):
        load_look(look)


@pytest.mark.parametrize("share", [r"\\elsewhere\share\a.png", "//elsewhere/share/a.png"])
@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("effect.toml", "[[layer]]\nkind = 'sticker'\nimage = 'SHARE'"),
        ("effect.toml", PICTURE + "default = 'SHARE'"),
        ("effect.toml", PICTURE + "[presets.a]\npicture = 'SHARE'"),
        ("effect.toml", "[[layer]]\nkind = 'shader'\nfile = 'look.glsl'"),
        ("look.toml", "[[effect]]\nuse = 'SHARE'"),
        ("look.toml", "[[effect]]\nuse = 'background'\nshow = 'SHARE'"),
    ],
)
def test_a_network_share_is_refused_without_being_looked_for(
    tmp_path, monkeypatch, share, file, text
):
    def guarded(real):
        def call(path, *arguments, **options):
            if "elsewhere" in str(path):
                pytest.fail(f"looked for {path}")
            return real(path, *arguments, **options)

        return call

    (tmp_path / "look.glsl").write_text(f'#include "{share}"')
    (tmp_path / file).write_text("version = 1\n" + text.replace("SHARE", share))
    for name in ("stat", "lstat"):
        monkeypatch.setattr(os, name, guarded(getattr(os, name)))
    with pytest.raises(ArfxError, match=r"outside the \w+'s folder|in this shader's folder"):
        Pipeline(tmp_path / file)
