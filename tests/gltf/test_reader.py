import base64
import io
import json
import socket
import struct
import zlib
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from arfx import ArfxError
from arfx.gltf.load import load_model
from arfx.gltf.model import Material, Texture, Toon
from arfx.gltf.rotation import between, from_angles, from_quaternion, to_angles, to_quaternion
from arfx.gltf.writer import encode_glb

CORNERS = np.array([(0, 0, 0), (1, 0, 0), (0, 1, 0), (1, 1, 0)], "<f4")


def uri(data):
    return "data:application/octet-stream;base64," + base64.b64encode(data).decode()


def document(data=None, accessors=None, primitive=None, **more):
    data = CORNERS.tobytes() if data is None else data
    return {
        "asset": {"version": "2.0"},
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, **(primitive or {})}]}],
        "accessors": accessors or [vectors(3)],
        "bufferViews": [{"buffer": 0, "byteLength": len(data)}],
        "buffers": [{"byteLength": len(data), "uri": uri(data)}],
        **more,
    }


def vectors(count, **more):
    return {"bufferView": 0, "componentType": 5126, "count": count, "type": "VEC3", **more}


def textured(image):
    return document(
        primitive={"material": 0},
        materials=[{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}],
        textures=[{"source": 0}],
        images=[{"uri": image}],
    )


def encoded(image, kind):
    image.save(stream := io.BytesIO(), kind, lossless=True)
    return stream.getvalue()


@pytest.fixture
def load(tmp_path):
    (folder := tmp_path / "model").mkdir()

    def run(stored, encoding="utf-8"):
        (folder / "m.gltf").write_text(json.dumps(stored), encoding)
        return load_model(folder / "m.gltf")

    run.folder = folder
    return run


def points(model):
    return np.vstack([model.points(model.rest_pose(), *part) for part in model.parts()])


def test_interleaved_quantised_accessors(load):
    rows = np.array([(0, 0, 0, 0, 0, 0, 32767, 0), (32767, 0, 0, 0, 0, 0, 32767, 0)] * 2, "<i2")
    rows[2, :3] = 0, -32768, 0
    shorts = {"componentType": 5122, "normalized": True}
    stored = document(
        rows.tobytes(),
        [vectors(3, **shorts), vectors(3, byteOffset=8, **shorts)],
        {"attributes": {"POSITION": 0, "NORMAL": 1}},
    )
    stored["bufferViews"][0]["byteStride"] = 16
    [(_, primitive)] = load(stored).parts()
    assert primitive.positions.tolist() == [[0, 0, 0], [1, 0, 0], [0, -1, 0]]
    assert primitive.normals.tolist() == [[0, 0, 1]] * 3


@pytest.mark.parametrize(("mode", "order"), [(5, [0, 1, 2, 3]), (6, [0, 1, 3, 2])])
def test_strips_and_fans_keep_their_winding(load, mode, order):
    [(_, primitive)] = load(
        document(CORNERS[order].tobytes(), [vectors(4)], {"mode": mode})
    ).parts()
    assert primitive.normals.tolist() == [[0, 0, 1]] * 6


def test_only_the_default_scene_is_drawn(load):
    nodes = [{"mesh": 0}, {"mesh": 0, "translation": [0, 0, 5]}]
    model = load(document(nodes=nodes, scenes=[{"nodes": [0]}, {"nodes": [1]}], scene=1))
    assert points(model)[:, 2].tolist() == [5, 5, 5]


def test_files_as_tools_really_write_them(load):
    """A byte-order mark, -1 for no index, names in a primitive, and an escaped Windows path."""
    (load.folder / "my data").mkdir()
    (load.folder / "my data" / "a.bin").write_bytes(CORNERS.tobytes())
    target = {"POSITION": 0, "NORMAL": -1, "extra": {"name": "x"}}
    stored = document(
        primitive={"indices": -1, "targets": [target], "extras": {"targetNames": ["A"]}}
    )
    stored["buffers"][0]["uri"] = "my%20data\\a.bin"
    [mesh] = load(stored, "utf-8-sig").meshes
    assert mesh.morph_names == ("A",)
    assert mesh.primitives[0].morphs[0].vertices.tolist() == [1, 2]


def test_eight_joints_become_the_strongest_four(load):
    joints = np.tile(np.arange(8, dtype="u1"), 3).reshape(3, 2, 4).swapaxes(0, 1)
    weights = np.array([[[10, 0, 0, 20]] * 3, [[30, 1, 40, 0]] * 3], "u1")
    quads = [vectors(3, type="VEC4", componentType=5121, byteOffset=48 + 12 * n) for n in range(4)]
    names = ["POSITION", "JOINTS_0", "JOINTS_1", "WEIGHTS_0", "WEIGHTS_1"]
    stored = document(
        CORNERS.tobytes() + joints.tobytes() + weights.tobytes(),
        [vectors(3), *quads],
        {"attributes": {name: index for index, name in enumerate(names)}},
    )
    [(_, primitive)] = load(stored).parts()
    assert primitive.joints[0].tolist() == [6, 4, 3, 0]
    assert primitive.weights[0] == pytest.approx([0.4, 0.3, 0.2, 0.1])


def test_webp_textures(load):
    stored = textured(uri(encoded(Image.new("RGBA", (4, 4), (10, 20, 30, 40)), "WEBP")))
    stored["textures"] = [{"extensions": {"EXT_texture_webp": {"source": 0}}}]
    stored["extensionsRequired"] = ["EXT_texture_webp"]
    assert load(stored).images[0][0, 0].tolist() == [10, 20, 30, 40]


def test_a_large_texture_shrinks_and_keeps_the_colour_under_its_transparency(load):
    [image] = load(textured(uri(encoded(Image.new("RGBA", (4096, 8), (9, 8, 7, 0)), "PNG")))).images
    assert image.shape == (4, 2048, 4)
    assert image[0, 0].tolist() == [9, 8, 7, 0]


@pytest.mark.parametrize("kind", ["buffer", "image"])
@pytest.mark.parametrize(
    "name", ["../secret", "%2e%2e/secret", "..\\secret", "link", "ABSOLUTE", "FILE"]
)
def test_a_model_reads_nothing_outside_its_folder(load, kind, name):
    secret = load.folder.parent / "secret"
    secret.write_bytes(encoded(Image.new("RGB", (9, 9)), "PNG"))
    (load.folder / "link").symlink_to(secret)
    name = {"ABSOLUTE": str(secret), "FILE": secret.as_uri()}.get(name, name)
    stored = textured(name)
    if kind == "buffer":
        stored = document(buffers=[{"byteLength": 48, "uri": name}])
    with pytest.raises(ArfxError, match=rf"{kind}s\[0\].* outside the model's folder"):
        load(stored)


def test_a_model_fetches_nothing(load):
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        with pytest.raises(ArfxError, match="outside the model's folder"):
            load(textured(f"http://127.0.0.1:{server.getsockname()[1]}/a.png"))
        with pytest.raises(BlockingIOError):
            server.accept()


def huge_png():
    png = bytearray(encoded(Image.new("L", (1, 1)), "PNG"))
    png[16:24] = struct.pack(">II", 9000, 9000)
    png[29:33] = struct.pack(">I", zlib.crc32(png[12:29]))
    return bytes(png)


CHAIN = [{"children": [n + 1], "scale": [1e9] * 3} for n in range(300)]
BROKEN = {
    r"accessors\[0\]: it runs past": document(accessors=[vectors(5)]),
    r"accessors\[0\]: the model has over": document(accessors=[vectors(10**9, bufferView=-1)]),
    r"accessors\[0\]: .* not finite": document(np.full(9, np.nan, "<f4").tobytes()),
    r"accessors\[7\] does not exist": document(primitive={"indices": 7}),
    r"primitives\[0\]: its indices run": document(
        accessors=[vectors(3), vectors(9, type="SCALAR", componentType=5125)],
        primitive={"indices": 1},
    ),
    r"NORMAL: it has 4 rows for 3": document(
        accessors=[vectors(3), vectors(4)], primitive={"attributes": {"POSITION": 0, "NORMAL": 1}}
    ),
    r"nodes\[0\] lies in or under a loop": document(nodes=[{"mesh": 0, "children": [0]}]),
    r"nodes\[2\] has two parents": document(nodes=[{"children": [2]}, {"children": [2]}, {}]),
    "256 levels": document(nodes=[*CHAIN, {"mesh": 0}]),
    r"nodes\[1\]: .* absurdly large": document(nodes=[*CHAIN[:5], {"mesh": 0}]),
    "4,000 primitives": document(nodes=[{"mesh": 0}] * 5000),
    r"images\[0\]: .* pixels in one texture": textured(uri(huge_png())),
    r"images\[0\]: 'gone.png': no such file": textured("gone.png"),
    r"images\[0\]: not a PNG": textured(uri(b"text")),
    r"KHR_texture_basisu.*ktxdecompress": document(extensionsRequired=["KHR_texture_basisu"]),
    r"\$.nodes\[0\].scale": document(nodes=[{"scale": "big"}]),
    "no triangles": document(primitive={"mode": 0}),
}


@pytest.mark.parametrize("message", BROKEN)
def test_a_broken_model_names_the_part_at_fault(load, message):
    with pytest.raises(ArfxError, match=rf"m\.gltf: .*{message}"):
        load(BROKEN[message])


def test_obj_with_a_material_and_a_texture(tmp_path):
    Image.new("RGB", (2, 2), (0, 200, 0)).save(tmp_path / "skin.png")
    (tmp_path / "a.mtl").write_text("newmtl m\nKd 1 1 1\nd 0.5\nmap_Kd skin.png\n", "utf-8-sig")
    text = "mtllib a.mtl\nusemtl m\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n"
    (tmp_path / "a.obj").write_text(text, "utf-8-sig", newline="\r\n")
    model = load_model(tmp_path / "a.obj")
    material = model.materials[0]
    assert points(model).tolist() == CORNERS[:3].tolist()
    assert (material.metallic, material.alpha_mode) == (0, "BLEND")
    assert model.images[material.color_texture.image][0, 0].tolist() == [0, 200, 0, 255]

    (tmp_path / "a.mtl").write_text("newmtl m\nmap_Kd ../skin.png\n")
    with pytest.raises(ArfxError, match="outside the model's folder"):
        load_model(tmp_path / "a.obj")


def test_the_sparse_sample_has_its_three_peaks(data):
    model = load_model(data / "gltf/khronos/SimpleSparseAccessor/SimpleSparseAccessor.gltf")
    assert {(x, y) for x, y, _ in points(model) if y > 1} == {(1, 2), (3, 3), (5, 4)}


def test_draco_gives_the_same_figure(data):
    plain = load_model(data / "gltf/khronos/RiggedFigure/RiggedFigure.glb")
    packed = load_model(data / "gltf/khronos/RiggedFigure_draco/RiggedFigure.gltf")
    gaps = np.linalg.norm(points(plain)[:, None] - points(packed), axis=2)
    assert max(gaps.min(axis=0).max(), gaps.min(axis=1).max()) < 0.002


def test_damaged_draco_is_an_error(data, load):
    folder = data / "gltf/khronos/RiggedFigure_draco"
    stored, binary = (
        json.loads((folder / "RiggedFigure.gltf").read_text()),
        (folder / "0.bin").read_bytes(),
    )
    start = binary.index(b"DRACO") + 12
    stored["buffers"][0]["uri"] = uri(binary[:start] + b"\xff" * 40 + binary[start + 40 :])
    with pytest.raises(ArfxError, match="Draco data is damaged"):
        load(stored)


def test_meshopt_is_refused_with_a_way_out(data):
    with pytest.raises(ArfxError, match=r"EXT_meshopt_compression.*gltf-transform copy"):
        load_model(data / "gltf/avatars/valid_meshopt_webp.glb")


def test_vrm0_mtoon_is_converted(data):
    material = load_model(data / "gltf/vrm/vrm0_cool_loops.vrm").materials[0]
    assert material.toon.shade == pytest.approx(np.array([0.97, 0.81, 0.86]) ** 2.2)
    assert (material.toon.toony, material.toon.shift) == pytest.approx((0.95, -0.05))


def test_what_is_written_reads_back(data, tmp_path):
    model = load_model(data / "gltf/khronos/MorphStressTest/MorphStressTest.glb")
    texture = Texture(0, 1, ("clamp", "mirror"), True, (0.5, 0.25), 1.0, (2, 3))
    toon = Toon((0.5, 0.25, 0), texture, outline="screen", outline_width=0.125, queue=2)
    materials = (Material("toon", toon=toon, unlit=True), *model.materials[1:])
    (tmp_path / "m.glb").write_bytes(encode_glb(replace(model, materials=materials)))
    again = load_model(tmp_path / "m.glb")
    assert again.materials[:-1] == materials
    pose = model.rest_pose()
    pose = replace(pose, weights={n: np.linspace(0, 1, len(w)) for n, w in pose.weights.items()})
    for before, after in zip(model.parts(), again.parts(), strict=True):
        assert again.points(pose, *after) == pytest.approx(model.points(pose, *before), abs=1e-6)


def test_rotations_agree_with_each_other():
    random = np.random.default_rng(0)
    for angles in random.uniform(-1, 1, (200, 3)) * (np.pi, 1.5, np.pi):
        matrix = from_angles(*angles)
        assert to_angles(matrix) == pytest.approx(angles)
        assert from_quaternion(to_quaternion(matrix)) == pytest.approx(matrix)
        assert between(angles, matrix @ angles * 2) @ angles == pytest.approx(matrix @ angles)
