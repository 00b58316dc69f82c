"""Damaged models must end in an ArfxError or work, within a cap on memory and time.

For a longer hunt: python tests/avatar/test_fuzz.py ROUNDS SEED MODEL...
"""

import json
import random
import struct
import subprocess
import sys
import tempfile
import warnings
from pathlib import Path

import numpy as np
import pytest

ODD = [-1, 0, 1, 2, 3, 7, 255, 65536, 2**31, 2**64, 0.5, -1e9, 1e9, 1e-30, 1e300]
ODD += ["", "x", None, True, [], {}, [0], [[]], [0, 0, 0], [0, 0, 0, 0], [1e9] * 3, [1e-30] * 3]


def places(tree):
    for key in tree if isinstance(tree, dict) else range(len(tree)):
        yield tree, key
        if isinstance(tree[key], dict | list):
            yield from places(tree[key])


def damaged(data, chance):
    if not data.startswith(b"glTF") or chance.random() < 0.2:
        broken = bytearray(data[: chance.choice([len(data), chance.randrange(1, len(data))])])
        for _ in range(chance.choice([1, 3, 30])):
            broken[chance.randrange(len(broken))] = chance.choice(b"\0\xff\x7f9- \n")
        return bytes(broken)
    end = 20 + struct.unpack_from("<I", data, 12)[0]
    tree = json.loads(data[20:end])
    for _ in range(chance.choice([1, 1, 2, 4])):
        section = chance.choice([part for part in tree.values() if isinstance(part, dict | list)])
        owner, key = chance.choice([*places(section)] or [(tree, "extras")])
        if isinstance(owner, dict) and chance.random() < 0.2:
            owner.pop(key, None)
        else:
            owner[key] = json.loads(json.dumps(chance.choice(ODD)))
    text = json.dumps(tree).encode()
    return b"glTF" + struct.pack("<III4s", 2, 0, len(text), b"JSON") + text + data[end:]


def exercise(path):
    from arfx.avatar.framing import Framer
    from arfx.avatar.performance import Performance
    from arfx.avatar.puppet import Puppet
    from arfx.avatar.report import describe
    from arfx.avatar.rig import load_rig
    from arfx.geometry import Camera

    rig = load_rig(path)
    describe(rig)
    rig.anatomy.cut(rig.head)
    puppet = Puppet(rig, dict.fromkeys(rig.targets, 0.7))
    for time in (0, 0.03):
        pose = puppet.pose(Performance(np.full(52, 0.6), turn=np.full(3, time)), time)
    view = Framer(rig).view(Camera(64, 48), "bust")
    assert all(np.isfinite(m).all() for m in (pose.world, puppet.to_head(pose), view.to_camera))


def fuzz(rounds, seed, *models):
    import resource

    from arfx import ArfxError

    resource.setrlimit(resource.RLIMIT_DATA, (2 << 30, 2 << 30))
    resource.setrlimit(resource.RLIMIT_CPU, (60 + rounds // 10,) * 2)
    warnings.simplefilter("error", RuntimeWarning)
    chance, refused = random.Random(seed), 0
    with tempfile.TemporaryDirectory() as folder:
        for model in (Path(chance.choice(models)) for _ in range(rounds)):
            path = Path(folder, model.name)
            path.write_bytes(damaged(model.read_bytes(), chance))
            try:
                exercise(path)
            except ArfxError as error:
                refused += str(error).startswith(str(path))
    print(refused)


@pytest.mark.skipif(sys.platform != "linux", reason="the caps are Linux's")
def test_damaged_models_give_clear_errors(make_figure, tmp_path):
    models = [make_figure(kind).rename(tmp_path / f"{kind}.vrm") for kind in ("1.0", "0.x", "gltf")]
    models.append(tmp_path / "a.obj")
    models[-1].write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvn 0 0 1\nf 1/1/1 2/1/1 3/1/1\n")
    done = subprocess.run(
        [sys.executable, __file__, "400", "0", *models], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert 100 < int(done.stdout) < 380


if __name__ == "__main__":
    fuzz(int(sys.argv[1]), int(sys.argv[2]), *sys.argv[3:])
