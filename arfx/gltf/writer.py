"""Models, and one animation of them, as GLB files."""

import io
import struct
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import msgspec
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from arfx.geometry import Floats, Ints
from arfx.gltf import schema
from arfx.gltf.model import Material, Mesh, Model, Node, Primitive, Texture, Toon
from arfx.gltf.rotation import split_scale, to_quaternion

_COMPONENT_TYPES = {np.dtype(name): code for code, name in schema.COMPONENTS.items()}
_TYPES = {width: name for name, width in schema.WIDTHS.items()}
_WRAP_CODES = {name: code for code, name in schema.WRAPS.items()}


@dataclass(frozen=True)
class Track:
    """One property of one node, with a row for each time."""

    node: int
    path: Literal["translation", "rotation", "weights"]
    values: Floats


def encode_glb(model: Model, times: Floats | None = None, tracks: Sequence[Track] = ()) -> bytes:
    writer = _Writer(model)
    if times is not None:
        writer.animate(times, tracks)
    return writer.encode()


class _Writer:
    def __init__(self, model: Model) -> None:
        self._binary = bytearray()
        self._file = file = schema.Document(schema.Asset("2.0", "arfx"), scene=0)
        file.extensions, file.extras = dict(model.extensions), dict(model.extras) or None
        file.extensions_used = list(model.extensions)
        file.scenes = [schema.Scene([i for i, n in enumerate(model.nodes) if n.parent is None])]
        file.nodes = [_node(node) for node in model.nodes]
        for index, node in enumerate(model.nodes):
            if node.parent is not None:
                file.nodes[node.parent].children.append(index)
        # glTF allows no empty mesh, and the reader leaves one for each that no node shows.
        kept = [index for index, mesh in enumerate(model.meshes) if mesh.primitives]
        file.meshes = [self._mesh(model.meshes[index]) for index in kept]
        renumbered = {old: new for new, old in enumerate(kept)}
        for stored in file.nodes:
            stored.mesh = renumbered.get(stored.mesh, -1)
        file.materials = [self._material(material) for material in model.materials]
        for skin in model.skins:
            binds = self._accessor(skin.inverse_binds.transpose(0, 2, 1).reshape(-1, 16))
            file.skins.append(schema.Skin(skin.joints.tolist(), binds))
        for pixels in model.images:
            Image.fromarray(pixels).save(png := io.BytesIO(), "PNG")
            file.images.append(schema.Image(None, self._view(png.getvalue()), "image/png"))

    def animate(self, times: Floats, tracks: Sequence[Track]) -> None:
        clock = self._accessor(times[:, None], bounded=True)
        samplers, channels = [], []
        for index, track in enumerate(tracks):
            rows = track.values.reshape(-1, 1) if track.path == "weights" else track.values
            samplers.append({"input": clock, "output": self._accessor(rows)})
            channels.append({"sampler": index, "target": {"node": track.node, "path": track.path}})
        self._file.animations = [{"name": "arfx", "samplers": samplers, "channels": channels}]

    def encode(self) -> bytes:
        self._file.buffers = [schema.Buffer(len(self._binary))]
        text = msgspec.json.encode(self._file, enc_hook=lambda number: number.tolist())
        text += b" " * (-len(text) % 4)
        return b"".join(
            [
                struct.pack("<4sII", b"glTF", 2, 28 + len(text) + len(self._binary)),
                struct.pack("<I4s", len(text), b"JSON"),
                text,
                struct.pack("<I4s", len(self._binary), b"BIN\0"),
                self._binary,
            ]
        )

    def _view(self, data: bytes) -> int:
        self._file.buffer_views.append(schema.BufferView(0, len(data), len(self._binary)))
        self._binary += data + bytes(-len(data) % 4)
        return len(self._file.buffer_views) - 1

    def _accessor(self, rows: NDArray[Any], dtype: str = "<f4", *, bounded: bool = False) -> int:
        rows = rows.astype(dtype)
        accessor = schema.Accessor(_COMPONENT_TYPES[rows.dtype], len(rows), _TYPES[rows.shape[1]])
        accessor.buffer_view = self._view(rows.tobytes())
        if bounded:
            accessor.min, accessor.max = rows.min(axis=0).tolist(), rows.max(axis=0).tolist()
        self._file.accessors.append(accessor)
        return len(self._file.accessors) - 1

    def _sparse(self, count: int, vertices: Ints, offsets: Floats) -> int:
        offsets = offsets.astype("<f4")
        accessor = schema.Accessor(_COMPONENT_TYPES[offsets.dtype], count, "VEC3")
        every = offsets if len(vertices) == count else np.vstack([offsets, np.zeros(3)])
        accessor.min, accessor.max = every.min(axis=0).tolist(), every.max(axis=0).tolist()
        if len(vertices):
            indices = vertices.astype(_index_type(count))
            accessor.sparse = schema.Sparse(
                len(indices),
                schema.SparseArray(
                    self._view(indices.tobytes()), 0, _COMPONENT_TYPES[indices.dtype]
                ),
                schema.SparseArray(self._view(offsets.tobytes())),
            )
        self._file.accessors.append(accessor)
        return len(self._file.accessors) - 1

    def _mesh(self, mesh: Mesh) -> schema.Mesh:
        names = {"targetNames": mesh.morph_names} if mesh.morph_names else None
        return schema.Mesh([self._primitive(p) for p in mesh.primitives], mesh.name, extras=names)

    def _primitive(self, primitive: Primitive) -> schema.Primitive:
        count = len(primitive.positions)
        attributes = {
            "POSITION": self._accessor(primitive.positions, bounded=True),
            "NORMAL": self._accessor(primitive.normals),
        }
        for index, uv in enumerate(primitive.uvs):
            attributes[f"TEXCOORD_{index}"] = self._accessor(uv)
        if primitive.colors is not None:
            attributes["COLOR_0"] = self._accessor(primitive.colors)
        if primitive.joints is not None and primitive.weights is not None:
            attributes["JOINTS_0"] = self._accessor(primitive.joints, "<u2")
            attributes["WEIGHTS_0"] = self._accessor(primitive.weights)
        targets = [
            schema.Target(
                self._sparse(count, morph.vertices, morph.positions),
                -1 if morph.normals is None else self._sparse(count, morph.vertices, morph.normals),
            )
            for morph in primitive.morphs
        ]
        indices = self._accessor(primitive.triangles.reshape(-1, 1), _index_type(count))
        return schema.Primitive(attributes, indices, primitive.material, targets=targets)

    def _uses(self, extension: str) -> None:
        if extension not in self._file.extensions_used:
            self._file.extensions_used.append(extension)

    def _texture(self, texture: Texture | None, **factors: float) -> schema.TextureUse | None:
        if texture is None:
            return None
        file = self._file
        wraps = (_WRAP_CODES[wrap] for wrap in texture.wrap)
        file.samplers.append(schema.Sampler(schema.NEAREST if texture.nearest else 9729, *wraps))
        file.textures.append(schema.Texture(texture.image, len(file.samplers) - 1))
        use = schema.TextureUse(len(file.textures) - 1, texture.uv_set)
        transform = schema.UvTransform(texture.offset, texture.rotation, texture.scale)
        if transform != schema.UvTransform():
            self._uses("KHR_texture_transform")
            use.extensions = schema.TextureUseExtensions(transform)
        return msgspec.structs.replace(use, **factors)

    def _material(self, material: Material) -> schema.Material:
        extensions = schema.MaterialExtensions(
            unlit=schema.Json() if material.unlit else None,
            transmission=schema.Factors(material.transmission) if material.transmission else None,
            ior=schema.Factors(ior=material.ior) if material.ior != Material().ior else None,
            toon=self._toon(material.toon) if material.toon else None,
        )
        used = msgspec.to_builtins(extensions, enc_hook=lambda number: number.tolist())
        for name in used:
            self._uses(name)
        return schema.Material(
            material.name,
            schema.MetallicRoughness(
                material.color,
                self._texture(material.color_texture),
                material.metallic,
                material.roughness,
                self._texture(material.metallic_roughness_texture),
            ),
            self._texture(material.normal_texture, scale=material.normal_scale),
            self._texture(material.occlusion_texture, strength=material.occlusion_strength),
            self._texture(material.emissive_texture),
            material.emissive,
            material.alpha_mode,
            material.alpha_cutoff
            if material.alpha_mode == "MASK"
            else schema.Material().alpha_cutoff,
            material.double_sided,
            extensions if used else None,
        )

    def _toon(self, toon: Toon) -> schema.MToon:
        fields = {stored: getattr(toon, name) for name, stored in schema.TOON_VALUES.items()}
        for name, stored in schema.TOON_TEXTURES.items():
            fields[stored] = self._texture(getattr(toon, name))
        fields["shading_shift_texture"] = self._texture(toon.shift_texture, scale=toon.shift_scale)
        mode = next(stored for stored, name in schema.OUTLINES.items() if name == toon.outline)
        return schema.MToon("1.0", outline_width_mode=mode, **fields)


def _index_type(vertices: int) -> str:
    return "<u2" if vertices < 0xFFFF else "<u4"


def _node(node: Node) -> schema.Node:
    """As translation, rotation and scale, which an animated node must have."""
    rotation, scale = split_scale(node.matrix)
    return schema.Node(
        node.name,
        translation=tuple(node.matrix[:3, 3].tolist()),
        rotation=tuple(to_quaternion(rotation).tolist()),
        scale=tuple(scale.tolist()),
        mesh=-1 if node.mesh is None else node.mesh,
        skin=-1 if node.skin is None else node.skin,
        weights=list(node.weights),
        extensions=dict(node.extensions),
    )
