import csv

import numpy as np
import pytest
from pythonosc.dispatcher import Dispatcher
from pythonosc.osc_server import BlockingOSCUDPServer

from arfx import ArfxError, Scene
from arfx.avatar.export import write_animation, write_live_link
from arfx.avatar.vmc import VmcSender
from arfx.gltf import accessors
from arfx.gltf.container import Container, Folder
from arfx.gltf.load import load_model
from arfx.gltf.rotation import from_quaternion, to_angles
from arfx.signals.names import BLENDSHAPES


@pytest.fixture
def take(make_face):
    """Two seconds at 25 frames a second: the jaw opens as the head turns left, winking."""
    faces = (make_face(turn=(n / 100, 0.1, 0), jawOpen=n / 50, eyeBlinkLeft=1) for n in range(51))
    return [Scene(320, 240, 10 + n / 25, (face,)) for n, face in enumerate(faces)]


def test_live_link_csv(take, tmp_path):
    write_live_link(tmp_path / "take.csv", iter(take))
    rows = list(csv.DictReader((tmp_path / "take.csv").read_text().splitlines()))
    header = list(rows[0])
    assert (len(header), len(rows)) == (63, 121)
    assert sorted(name.lower() for name in header[2:54]) == sorted(map(str.lower, BLENDSHAPES))
    landmarks = {0: "Timecode", 2: "EyeBlinkLeft", 9: "EyeBlinkRight", 17: "JawRight"}
    landmarks |= {25: "MouthSmileLeft", 53: "TongueOut", 54: "HeadYaw", 62: "RightEyeRoll"}
    assert {index: header[index] for index in landmarks} == landmarks
    row = rows[90]
    assert (row["Timecode"], row["BlendShapeCount"]) == ("00:00:01:30.000", "61")
    values = [
        float(row[n]) for n in ("JawOpen", "EyeBlinkLeft", "EyeBlinkRight", "HeadYaw", "HeadPitch")
    ]
    assert values == pytest.approx([0.75, 1, 0, -0.375, 0.1], abs=1e-5)


def test_glb_animation(take, tmp_path):
    write_animation(path := tmp_path / "take.glb", iter(take))
    model, source = load_model(path), Container(path.read_bytes(), Folder(tmp_path))
    [animation], last = source.file.animations, {}
    for channel in animation["channels"]:
        sampler, target = animation["samplers"][channel["sampler"]], channel["target"]
        assert accessors.read(source, sampler["input"], 1)[[0, -1], 0].tolist() == [0, 2]
        values = accessors.read(source, sampler["output"], 1, 3, 4).reshape(51, -1)
        last[model.nodes[target["node"]].name, target["path"]] = values[-1]
    assert to_angles(from_quaternion(last["Head", "rotation"])) == pytest.approx(
        (0.5, 0.1, 0), abs=1e-5
    )
    [names] = {mesh.morph_names for mesh in model.meshes} - {()}
    shapes = dict(zip(names, last["Face", "weights"], strict=True))
    assert {name for name, value in shapes.items() if value} == {"jawOpen", "eyeBlinkLeft"}


@pytest.mark.parametrize("write", [write_live_link, write_animation])
def test_footage_without_a_face_is_an_error(write, tmp_path):
    with pytest.raises(ArfxError, match="no face"):
        write(tmp_path / "take", [Scene(320, 240, 0)])


def received(scene, **options):
    messages, dispatcher = [], Dispatcher()
    dispatcher.set_default_handler(lambda *message: messages.append(message))
    with BlockingOSCUDPServer(("127.0.0.1", 0), dispatcher) as server:
        server.timeout = 60
        with VmcSender(str(server.server_address[1]), **options) as sender:
            sender.send(scene)
        server.handle_request()
    assert (messages[0], messages[-1]) == (("/VMC/Ext/OK", 1), ("/VMC/Ext/Blend/Apply",))
    bones = {m[1]: m[2:] for m in messages if m[0] == "/VMC/Ext/Bone/Pos"}
    blends = {m[1]: m[2] for m in messages if m[0] == "/VMC/Ext/Blend/Val"}
    assert {type(value) for value in (*blends.values(), *sum(bones.values(), ()))} == {float}
    return bones, blends


def in_unity(bones, chain, vector):
    for name in reversed(chain):
        vector = from_quaternion(bones[name][3:]) @ vector
    return vector


@pytest.mark.parametrize("mirror", [False, True])
def test_vmc_reaches_an_osc_server(make_face, mirror):
    face = make_face(turn=(0.5, 0.2, 0), gaze=(0.3, 0), jawOpen=1, eyeBlinkLeft=1)
    bones, blends = received(Scene(320, 240, 1.5, (face,)), mirror=mirror)
    assert {name for name, value in blends.items() if value} == {
        "A",
        "Blink_R" if mirror else "Blink_L",
    }
    # A Unity avatar faces +z, and its left is -x.
    left = 1 if mirror else -1
    forward = in_unity(bones, ["Spine", "Neck", "Head"], (0, 0, 1))
    assert forward[:2] == pytest.approx((left * np.sin(0.5) * np.cos(0.2), np.sin(0.2)), abs=1e-5)
    assert in_unity(bones, ["LeftEye"], (0, 0, 1))[0] * left > 0.1
    assert in_unity(bones, ["LeftUpperArm", "LeftLowerArm"], (-1, 0, 0))[1] < -0.9
    assert bones["LeftLowerArm"][0] < 0


def test_vmc_perfect_sync_sends_arkit_names_alone(make_face):
    _, blends = received(Scene(320, 240, 0, (make_face(jawOpen=0.5),)), perfect_sync=True)
    assert (len(blends), blends["JawOpen"]) == (52, 0.5)


@pytest.mark.parametrize("address", ["127.0.0.1:port", "70000", "0", "127.0.0.1/x"])
def test_a_bad_vmc_address_is_an_error(address):
    with pytest.raises(ArfxError, match="cannot send VMC"):
        VmcSender(address)
