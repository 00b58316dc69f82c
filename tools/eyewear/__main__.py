"""Write every frame to effects/glasses/frames as a GLB file in true size."""

from pathlib import Path

import numpy as np
import trimesh

from arfx.gltf.model import Material, Mesh, Model, Node, Primitive
from arfx.gltf.writer import encode_glb
from tools.eyewear.frame import FrameBuilder
from tools.eyewear.styles import STYLES

FOLDER = Path(__file__).parents[2] / "effects" / "glasses" / "frames"
MATERIALS = (
    Material("acetate", (0.01, 0.01, 0.01, 1), roughness=0.2),
    Material("metal", (1.0, 0.72, 0.36, 1), metallic=1, roughness=0.24),
    Material("tips", (0.025, 0.012, 0.007, 1), roughness=0.25),
    Material("pads", (0.85, 0.85, 0.85, 1), roughness=0.3, transmission=0.86),
    Material("lens", roughness=0.05, transmission=1),
)


def build(style: str, material: str) -> Model:
    parts, primitives = FrameBuilder(style, material).parts, []
    for index, name in enumerate(surface.name for surface in MATERIALS):
        if name in parts:
            joined = trimesh.util.concatenate(parts[name])
            assert isinstance(joined, trimesh.Trimesh)
            normals = np.vstack([part.vertex_normals for part in parts[name]])
            primitives.append(Primitive(joined.vertices / 1000, normals, joined.faces, index))
    return Model((Node(style, mesh=0),), (Mesh(style, tuple(primitives)),), MATERIALS)


if __name__ == "__main__":
    for style in STYLES:
        for material in ("acetate", "metal"):
            model = build(style, material)
            (FOLDER / f"{style}-{material}.glb").write_bytes(encode_glb(model))
            print(
                style, material, sum(len(part.triangles) for _, part in model.parts()), "triangles"
            )
