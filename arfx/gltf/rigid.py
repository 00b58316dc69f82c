"""Formats without morphs or skins: trimesh reads them, and hands them on as GLB."""

import io
import logging
import warnings
from typing import Any

from PIL import Image

from arfx.errors import ArfxError
from arfx.gltf.container import Folder
from arfx.gltf.images import decode_image, open_image
from arfx.gltf.limits import limit, within

RIGID_SUFFIXES = (".obj", ".ply", ".stl")


class _Resolver:
    """Gives trimesh the files beside a model. It ignores errors, so they are kept here."""

    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self.errors: list[ArfxError] = []

    def get(self, name: str) -> bytes:
        name = name.strip()
        try:
            data = self._folder.read(name)
            if name.lower().endswith(".mtl"):
                return data.decode("utf-8-sig", errors="replace").encode()
            with within(repr(name)):
                image = Image.fromarray(decode_image(open_image(data, self._folder.budget)))
        except ArfxError as error:
            self.errors.append(error)
            raise
        image.save(png := io.BytesIO(), "PNG", compress_level=1)
        return png.getvalue()

    __getitem__ = get


def rigid_to_glb(data: bytes, suffix: str, folder: Folder) -> bytes:
    import trimesh  # a fifth of a second, which glTF files need not pay

    limit("bytes in an OBJ, PLY or STL file", len(data))
    if suffix == ".obj":
        data = data.decode("utf-8-sig", errors="replace").encode()
    logging.getLogger("trimesh").setLevel(logging.CRITICAL)  # it logs what it recovers from
    resolver: Any = _Resolver(folder)
    try:
        with warnings.catch_warnings(action="ignore"):
            scene = trimesh.load_scene(io.BytesIO(data), suffix[1:], resolver, process=False)
            for mesh in scene.geometry.values():
                if material := getattr(mesh.visual, "material", None):
                    mesh.visual.material = _as_plastic(material)
            glb: bytes = scene.export(file_type="glb")  # type: ignore[no-untyped-call]
    except Exception as error:  # trimesh's parsers raise whatever the data trips them into
        raise ArfxError(f"not a valid {suffix[1:].upper()} file: {error}") from error
    if resolver.errors:
        raise resolver.errors[0]
    return glb


def _as_plastic(material: Any) -> Any:
    """trimesh would leave it metallic, as glTF's default is, and drop its transparency."""
    surface = material.to_pbr()
    surface.name, surface.metallicFactor = material.name, 0.0
    stored = material.kwargs.get("d", 1)
    opacity = min(max(float(stored[0] if isinstance(stored, list) else stored), 0), 1)
    if opacity < 1:
        surface.alphaMode = "BLEND"
        surface.baseColorFactor = [*surface.baseColorFactor[:3] / 255, opacity]
    return surface
