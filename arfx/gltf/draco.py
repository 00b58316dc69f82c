"""Draco meshes, decoded in a process of their own.

On damaged data the decoder can crash, or allocate whatever a header asks for.
"""

import os
import pickle
import subprocess
import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arfx.errors import ArfxError
from arfx.gltf.limits import Budget

# The triangles, and each attribute by its id.
Decoded = tuple[NDArray[Any], dict[int, NDArray[Any]]]

_SECONDS = 60
_BYTES = 1 << 30


def decode(blobs: list[bytes]) -> list[Decoded]:
    if not blobs:
        return []
    try:
        done = subprocess.run(
            [sys.executable, "-P", "-m", __name__],
            input=pickle.dumps(blobs),
            capture_output=True,
            timeout=_SECONDS,
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
        )
    except subprocess.TimeoutExpired as error:
        raise ArfxError(f"its Draco data took over {_SECONDS} s to decode") from error
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise ArfxError(f"its Draco data is damaged or too large: {said or 'the decoder stopped'}")
    meshes: list[Decoded] = pickle.loads(done.stdout)
    return meshes


def _serve() -> None:
    import DracoPy

    if sys.platform == "linux":
        import resource

        ceiling = resource.getrlimit(resource.RLIMIT_DATA)[1]
        if not 0 <= ceiling < _BYTES:
            resource.setrlimit(resource.RLIMIT_DATA, (_BYTES, ceiling))
    budget, meshes = Budget(), []
    for blob in pickle.load(sys.stdin.buffer):
        mesh = DracoPy.decode(blob)
        budget.spend("triangles", len(mesh.faces))
        attributes = {item["unique_id"]: np.asarray(item["data"]) for item in mesh.attributes}
        meshes.append((np.asarray(mesh.faces), attributes))
    pickle.dump(meshes, sys.stdout.buffer)


if __name__ == "__main__":
    _serve()
