"""Write assets/canonical_face.npz from Google's npm package.

npm pack @mediapipe/face_mesh@0.4.1657299874
python tools/make_canonical_face.py mediapipe-face_mesh-0.4.1657299874.tgz
"""

import sys
import tarfile
from typing import Any

import numpy as np
from google.protobuf.empty_pb2 import Empty
from google.protobuf.unknown_fields import UnknownFieldSet

from arfx.resources import ASSETS

PACKED_ASSETS = "package/face_mesh_solution_packed_assets.data"
GEOMETRY_METADATA = slice(3737848, 3757224)


def field(message: bytes, number: int) -> list[Any]:
    """The values of one protobuf field, read without its schema."""
    entries = UnknownFieldSet(Empty.FromString(message))
    return [entry.data for entry in entries if entry.field_number == number]


def floats(words: list[int]) -> np.ndarray:
    return np.array(words, np.uint32).view(np.float32)


def main(package: str) -> None:
    with tarfile.open(package) as archive:
        packed = archive.extractfile(PACKED_ASSETS)
        assert packed is not None
        metadata = packed.read()[GEOMETRY_METADATA]
    (mesh,) = field(metadata, 1)
    rows = floats(field(mesh, 3)).reshape(468, 5)
    np.savez_compressed(
        ASSETS / "canonical_face.npz",
        vertices=rows[:, :3] / 100,
        uv=rows[:, 3:],
        triangles=np.array(field(mesh, 4), np.int32).reshape(898, 3),
    )


if __name__ == "__main__":
    main(sys.argv[1])
