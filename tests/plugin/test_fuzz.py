"""Whatever a manifest or a look holds, it works or gets a message that names the file."""

import copy
import math
import random
import re
import tomllib

import pytest
import tomli_w
import trimesh
from PIL import Image

from arfx import ArfxError, Pipeline
from arfx.plugin.look import load_look
from arfx.plugin.manifest import Package
from arfx.testing import Actor, Studio

MANIFEST = """version = 1
description = "every kind of table"
needs = ["person"]
[[layer]]
kind = "sticker"
image = "$picture"
anchor = "nose"
offset = [0, "$count", 0]
size = 20
stretch = 1
pivot = [0.5, 1]
rotation = 5
spring = 0.5
opacity = "$level"
tint = "$ink"
[[layer]]
kind = "particles"
image = "dot.png"
anchor = "palm"
rate = 20
life = 1
velocity = [0, 9, 0]
spread = 1
gravity = 9
size = 9
[[layer]]
kind = "warp"
at = 4
radius = 30
grow = 0.2
shift = [1, 2]
amount = "$on"
[params.level]
type = "float"
range = [0, 2]
default = 1
follow = { signal = "smile", range = [0, 1], curve = "step", ease = 0.1, to = [0.5, 1] }
[params.on]
type = "bool"
default = true
follow = { event = "face_found", hold = 2 }
[params.count]
type = "int"
range = [-3, 9]
default = 2
follow = { signal = "yaw" }
[params.ink]
type = "color"
default = "red"
[params.picture]
type = "file"
choices = ["dot"]
extensions = [".png"]
default = "dot.png"
[params.mode]
type = "choice"
choices = ["a", "b"]
default = "a"
[presets.soft]
level = 0.5
mode = "b"
"""
PROP = """version = 1
[[layer]]
kind = "prop"
model = "box.obj"
anchor = "chin"
offset = [0, 0, 9]
rotation = [1, 2, 3]
scale = 1
spring = 1
"""
LOOK = """version = 1
gestures = { victory = "snapshot" }
[[effect]]
use = "lipstick"
color = "red"
finish = "gloss"
strength = 0.5
faces = [0, 1]
start = 1
end = 2
occlusion = false
[[effect]]
use = "./mine"
picture = "mine/dot.png"
count = 1
preset = "soft"
"""
ODD = [0, -1, 0.5, 1e5, -1e5, 1e-300, 1e308, 2**62, 10**400, math.nan, math.inf, True, [], {}]
ODD += ["", "$", "$level", "$ink", "$picture", "\0", "é" * 300, "..", "/", "~/a", "a\nb", "toggle"]
ODD += ["int", "file", "text", "color", "effect.toml", "loop", [1, 1], [9, 0], [""], [[1]], [0] * 3]
ODD += [{"a": 1}, [{}], [math.nan, math.inf], tomllib.loads("a = 2020-01-01")["a"]]


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "mine").mkdir()
    (folder / "effect.toml").write_text(MANIFEST)
    Image.new("RGB", (4, 4), "blue").save(folder / "dot.png")
    trimesh.creation.box([0.02] * 3).export(folder / "box.obj")
    for place in (folder, tmp_path):
        (place / "loop").symlink_to("loop")
    return folder


def damaged(text, choose):
    """One value replaced, removed or renamed; or a few characters of the text changed."""
    if choose.random() < 0.15:
        at = choose.randrange(len(text))
        return text[:at] + choose.choice("\"'[]=#\n\0$.") + text[at + choose.randrange(3) :]
    table = tomllib.loads(text)
    places, pending = [], [table]
    while pending:
        holder = pending.pop()
        for key in holder if isinstance(holder, dict) else range(len(holder)):
            places.append((holder, key))
            if isinstance(holder[key], dict | list):
                pending.append(holder[key])
    holder, key = choose.choice(places)
    if (action := choose.random()) < 0.85:
        holder[key] = copy.deepcopy(choose.choice(ODD))
    else:
        value = holder.pop(key)
        if action < 0.93 and isinstance(holder, dict):
            holder[choose.choice(["", "x", "preset", "faces", "é", "a.b", "in", "`"])] = value
    return tomli_w.dumps(table)


def outcomes(path, text, rounds, attempt):
    choose, seen = random.Random(0), set()
    for _ in range(rounds):
        path.write_text(changed := damaged(text, choose), "utf-8")
        try:
            attempt()
            seen.add("worked")
        except ArfxError as error:
            # An exception's name means that a fault of ours was passed off as the author's.
            message = str(error)
            if re.search(r": \w+(Error|Warning): ", message) or str(path.parent) not in message:
                pytest.fail(f"{message}\n{changed}")
            seen.add("explained")
    return seen


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize(("text", "rounds"), [(MANIFEST, 500), (PROP, 60)], ids=["flat", "prop"])
def test_a_damaged_manifest_draws_or_is_explained(folder, text, rounds):
    with Studio((96, 96)) as studio, Pipeline() as pipeline:
        shots = [studio.shot(Actor(smile=1, yaw=9 * n, gesture="fist"), n / 5) for n in range(2)]

        def draw():
            pipeline.set_effects([])
            pipeline.set_effects(folder)
            for shot in shots:
                shot.through(pipeline)

        assert outcomes(folder / "effect.toml", text, rounds, draw) == {"worked", "explained"}


def test_a_damaged_look_opens_or_is_explained(folder):
    path = folder.parent / "look.toml"
    assert outcomes(path, LOOK, 600, lambda: load_look(path)) == {"worked", "explained"}


def test_a_manifest_saved_by_notepad_means_the_same(folder):
    clean = Package(folder).manifest
    (folder / "effect.toml").write_text(MANIFEST, "utf-8-sig", newline="\r\n")
    assert Package(folder).manifest == clean
