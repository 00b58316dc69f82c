import random
import re

import pytest

from arfx import ArfxError, Pipeline
from arfx.plugin import Color
from arfx.plugin.look import Look, gather, load_look, save_look
from arfx.plugin.spec import EffectSpec, split

PICTURE = '[params.picture]\ntype = "file"'
TRAP = "open(__file__ + '.ran', 'w').close()"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("mesh", ("mesh", {})),
        ("a:color=#b0203a, finish=gloss", ("a", {"color": "#b0203a", "finish": "gloss"})),
        (r"C:\fx\a:model=D:\me, 2.vrm,b=1", (r"C:\fx\a", {"model": r"D:\me, 2.vrm", "b": "1"})),
        ("a:color=rgb(1,2,3)", ("a", {"color": "rgb(1,2,3)"})),
    ],
)
def test_typed_effects(text, expected):
    assert split(text) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("lipstick:colour=red", "Did you mean 'color'"),
        ("lipstick:strength=2", "from 0 to 1"),
        ("lipstick:strength=nan", "from 0 to 1"),
        ("lipstick:finish=glos", "Did you mean 'gloss'"),
        ("lipstick:gloss", "EFFECT:key=value"),
        ("lipstick:faces=me", "face ids"),
        ("lipstick:start=3,end=1", "before end"),
        ("./nowhere", "no effect.toml"),
        ("gone.toml", "gone.toml: no such file"),
    ],
)
def test_mistakes_are_explained(text, message):
    with pytest.raises(ArfxError, match=re.escape(message)):
        Pipeline([text])


def test_any_text_parses_or_is_explained():
    pieces = [
        "lipstick",
        ":",
        "=",
        ",",
        "color",
        "faces",
        "end",
        "#",
        "1e999",
        "/",
        "\0",
        "~",
        "é" * 200,
    ]
    choose, outcomes = random.Random(0), set()
    for _ in range(400):
        try:
            for spec in gather("".join(choose.choices(pieces, k=choose.randint(1, 6)))).effects:
                spec.package().parse(spec.params)
            outcomes.add("parsed")
        except ArfxError:
            outcomes.add("explained")
    assert outcomes == {"parsed", "explained"}


def test_a_saved_look_opens_whole(tmp_path, make_effect):
    picture = tmp_path / "mine.png"
    picture.touch()
    effects = [
        EffectSpec("lipstick", {"color": Color(1, 2, 3)}, frozenset({0, 2}), 1.5, 4, False),
        EffectSpec(str(make_effect(manifest=PICTURE)), {"picture": picture}),
    ]
    look = Look(effects, {"victory": "snapshot"})
    (tmp_path / "looks").mkdir()
    save_look(look, tmp_path / "looks/a.toml")
    assert load_look(tmp_path / "looks/a.toml") == look


def test_a_look_saved_by_notepad_opens(tmp_path):
    path = tmp_path / "a.toml"
    path.write_bytes(b'\xef\xbb\xbfversion = 1\r\n[[effect]]\r\nuse = "makeup"\r\nblush = 1\r\n')
    assert load_look(path).effects == [EffectSpec("makeup", {"blush": 1.0})]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("version = 2", "newer arfx"),
        ("version = 1\n[[effects]]", "Did you mean 'effect'"),
        ('version = 1\n[[effect]]\nuse = "./mine"', "a look may not run"),
        ('version = 1\n[[effect]]\nuse = "mesh"\nwith = 1', "no parameter"),
        ('version = 1\n[[effect]]\nuse = "glasses"\nmodel = "../private.glb"', "outside the look"),
        ('version = 1\ngestures.victry = "snapshot"', "Did you mean 'victory'"),
    ],
)
def test_a_strangers_look_runs_and_reads_nothing(tmp_path, make_effect, text, message):
    (tmp_path / "private.glb").touch()
    (tmp_path / "shared").mkdir()
    make_effect(TRAP, name="shared/mine")
    (tmp_path / "shared/look.toml").write_text(text)
    with pytest.raises(ArfxError, match=rf"look\.toml.*{message}"):
        Pipeline([tmp_path / "shared/look.toml"])
    assert not list(tmp_path.rglob("*.ran"))


def test_standing_in_a_folder_runs_none_of_its_python(tmp_path, make_effect, monkeypatch):
    make_effect(TRAP, name="lipstick")
    make_effect(TRAP)
    monkeypatch.chdir(tmp_path)
    Pipeline(["lipstick"]).close()
    with pytest.raises(ArfxError, match=r"name it \./mine"):
        Pipeline(["mine"])
    assert not list(tmp_path.rglob("*.ran"))
    Pipeline(["./mine"]).close()
    assert list(tmp_path.rglob("*.ran"))
