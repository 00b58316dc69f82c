"""Damaged files must end in an ArfxError or work, within a cap on memory and time.

For a longer hunt: python tests/fuzz.py ROUNDS SEED FILE...
A track file NAME.jsonl needs its footage beside it, as NAME.mp4.
"""

import json
import random
import struct
import sys
import tempfile
import warnings
from pathlib import Path

import numpy as np

ODD = [-1, 0, 1, 2, 3, 7, 255, 65536, 2**31, 2**64, 0.5, -1e9, 1e9, 1e-30, 1e300]
ODD += ["", "x", None, True, [], {}, [0], [[]], [0, 0, 0], [0, 0, 0, 0], [1e9] * 3, [1e-30] * 3]


def places(tree):
    if isinstance(tree, list) and len(tree) > 400:  # or a face's landmarks would get every change
        tree = tree[:3]
    for key in tree if isinstance(tree, dict) else range(len(tree)):
        yield tree, key
        if isinstance(tree[key], dict | list):
            yield from places(tree[key])


def changed(tree, chance):
    for _ in range(chance.choice([1, 1, 2, 4])):
        section = chance.choice([p for p in tree.values() if isinstance(p, dict | list)] or [tree])
        owner, key = chance.choice([*places(section)] or [(tree, "extras")])
        if isinstance(owner, dict) and chance.random() < 0.2:
            owner.pop(key, None)
        else:
            owner[key] = json.loads(json.dumps(chance.choice(ODD)))
    return json.dumps(tree).encode()


def damaged(data, chance):
    if data.startswith(b'{"version"') and chance.random() < 0.8:
        lines = data.splitlines()
        index = chance.randrange(len(lines))
        lines[index] = changed(json.loads(lines[index]), chance)
        return b"\n".join(lines)
    if not data.startswith(b"glTF") or chance.random() < 0.2:
        broken = bytearray(data[: chance.choice([len(data), chance.randrange(1, len(data))])])
        for _ in range(chance.choice([1, 3, 30])):
            broken[chance.randrange(len(broken))] = chance.choice(b"\0\xff\x7f9- \n")
        return bytes(broken)
    end = 20 + struct.unpack_from("<I", data, 12)[0]
    tree = json.loads(data[20:end])
    text = changed(tree, chance)
    return b"glTF" + struct.pack("<III4s", 2, 0, len(text), b"JSON") + text + data[end:]


def exercise(path, original):
    from arfx import Pipeline, render_file
    from arfx.plugin.cube import read_cube

    if path.suffix == ".jsonl":
        look, output = ["makeup", "glasses"], path.with_suffix(".mkv")
        render_file(original.with_suffix(".mp4"), output, look, tracks=path, overwrite=True)
    elif path.suffix == ".cube":
        read_cube(path)
    elif path.suffix == ".toml":
        Pipeline([path]).close()
    else:
        exercise_model(path)


def exercise_model(path):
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


def fuzz(rounds, seed, *files):
    import resource

    from arfx import ArfxError

    resource.setrlimit(resource.RLIMIT_DATA, (2 << 30, 2 << 30))
    resource.setrlimit(resource.RLIMIT_CPU, (60 + rounds // 10,) * 2)
    warnings.simplefilter("error", RuntimeWarning)
    chance, refused = random.Random(seed), 0
    with tempfile.TemporaryDirectory() as folder:
        for file in (Path(chance.choice(files)) for _ in range(rounds)):
            path = Path(folder, file.name)
            path.write_bytes(damaged(file.read_bytes(), chance))
            try:
                exercise(path, file)
            except ArfxError as error:
                refused += str(error).startswith(str(path))
    print(refused)


if __name__ == "__main__":
    fuzz(int(sys.argv[1]), int(sys.argv[2]), *sys.argv[3:])
