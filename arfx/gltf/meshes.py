"""glTF meshes as triangles with sparse morph targets."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arfx.errors import ArfxError
from arfx.geometry import Floats, Ints
from arfx.gltf import accessors, draco, schema
from arfx.gltf.accessors import as_floats, as_indices
from arfx.gltf.container import Container
from arfx.gltf.limits import pick, within
from arfx.gltf.model import Mesh, Morph, Primitive

_TRIANGLES, _STRIP, _FAN = 4, 5, 6
_WIDTHS = {
    "POSITION": (3,), "NORMAL": (3,), "TEXCOORD_0": (2,), "TEXCOORD_1": (2,), "COLOR_0": (3, 4),
    "JOINTS_0": (4,), "WEIGHTS_0": (4,), "JOINTS_1": (4,), "WEIGHTS_1": (4,),
}  # fmt: skip

Attributes = dict[str, NDArray[Any]]


class MeshReader:
    def __init__(self, source: Container, wanted: Iterable[int]) -> None:
        self._source = source
        # VRM exporters give every primitive of a mesh the same vertices and targets.
        self._arrays: dict[tuple[int, tuple[int, ...]], NDArray[Any]] = {}
        self._morphs: dict[tuple[int, int, int], Morph] = {}
        views = {
            primitive.extensions.draco.buffer_view
            for index in wanted
            for primitive in source.file.meshes[index].primitives
            if primitive.extensions and primitive.extensions.draco
        }
        source.budget.spend("array values", sum(len(source.view(view)) for view in views))
        decoded = draco.decode([bytes(source.view(view)) for view in views])
        self._draco = dict(zip(views, decoded, strict=True))

    def mesh(self, index: int) -> Mesh:
        stored = self._source.file.meshes[index]
        self._source.budget.spend("primitives", len(stored.primitives))
        count = max((len(primitive.targets) for primitive in stored.primitives), default=0)
        self._source.budget.spend("morph targets", count * len(stored.primitives))
        primitives = []
        for number, primitive in enumerate(stored.primitives):
            if primitive.mode in (_TRIANGLES, _STRIP, _FAN) and "POSITION" in primitive.attributes:
                with within(f"meshes[{index}].primitives[{number}]"):
                    primitives.append(self._primitive(primitive, count))
        drawn = tuple(primitive for primitive in primitives if len(primitive.triangles))
        return Mesh(stored.name, drawn, _morph_names(stored, count))

    def _primitive(self, stored: schema.Primitive, morph_count: int) -> Primitive:
        file, budget = self._source.file, self._source.budget
        attributes, corners = self._attributes(stored)
        count = len(attributes["POSITION"])
        triangles = _triangles(as_indices(corners, count).ravel(), stored.mode)
        budget.spend("triangles", len(triangles))
        if "NORMAL" in attributes:
            used, triangles = compact(triangles)
        else:  # glTF asks for flat shading, so no vertex is shared
            used, triangles = triangles.ravel(), np.arange(triangles.size, dtype=np.int32)
        triangles = triangles.reshape(-1, 3)
        budget.spend("vertices", len(used))
        budget.spend("array values", len(used) * morph_count)
        attributes = {name: rows[used] for name, rows in attributes.items()}

        morphs = []
        for target in stored.targets + [schema.Target()] * (morph_count - len(stored.targets)):
            morphs.append(self._morph(target, count).taking(used))
            budget.spend("moved vertices in morph targets", len(morphs[-1].vertices))
        if stored.material >= 0:
            pick(file.materials, stored.material, "materials")
        positions = as_floats(attributes["POSITION"])
        normals = attributes.get("NORMAL")
        colors = attributes.get("COLOR_0")
        if colors is not None:
            colors = np.pad(colors, ((0, 0), (0, 4 - colors.shape[1])), constant_values=1)
        return Primitive(
            positions,
            _unit(_flat_normals(positions) if normals is None else as_floats(normals)),
            triangles,
            stored.material if stored.material >= 0 else len(file.materials),
            tuple(
                as_floats(attributes[n]) for n in ("TEXCOORD_0", "TEXCOORD_1") if n in attributes
            ),
            None if colors is None else as_floats(colors.clip(0, 1)),
            *_influences(attributes),
            tuple(morphs),
        )

    def _attributes(self, stored: schema.Primitive) -> tuple[Attributes, NDArray[Any]]:
        packed = stored.extensions and stored.extensions.draco
        attributes: Attributes = {}
        for name, widths in _WIDTHS.items():
            index = stored.attributes.get(name, -1)
            if index < 0 and name != "POSITION":
                continue
            with within(name):
                if packed and name in packed.attributes:
                    rows = self._draco[packed.buffer_view][1].get(packed.attributes[name])
                    if rows is None or rows.ndim != 2 or rows.shape[1] not in widths:
                        raise ArfxError("the Draco data does not hold it")
                    accessor = pick(self._source.file.accessors, index, "accessors")
                    self._source.budget.spend("array values", rows.size)
                    attributes[name] = accessors.finish(rows, accessor)
                else:
                    attributes[name] = self._shared(index, widths)
                _expect_rows(attributes[name], len(attributes["POSITION"]))
        if packed:
            return attributes, self._draco[packed.buffer_view][0]
        if stored.indices < 0:
            return attributes, np.arange(len(attributes["POSITION"]))
        return attributes, accessors.read(self._source, stored.indices, 1)

    def _shared(self, index: int, widths: tuple[int, ...]) -> NDArray[Any]:
        if (index, widths) not in self._arrays:
            rows = self._arrays[index, widths] = accessors.read(self._source, index, *widths)
            self._source.budget.spend("array values", 3 * rows.size)  # it is held, so costs more
        return self._arrays[index, widths]

    def _morph(self, target: schema.Target, count: int) -> Morph:
        def offsets(index: int) -> Floats:
            if index < 0:
                self._source.budget.spend("array values", 3 * count)
                return np.zeros((count, 3), np.float32)
            with within("a morph target"):
                return as_floats(_expect_rows(accessors.read(self._source, index, 3), count))

        key = target.position, target.normal, count
        if key not in self._morphs:
            normals = None if target.normal < 0 else offsets(target.normal)
            self._morphs[key] = Morph.from_dense(offsets(target.position), normals)
            # Those that no triangle uses are held too, until the model is read.
            held = len(self._morphs[key].vertices)
            self._source.budget.spend("moved vertices in morph targets", held)
        return self._morphs[key]


def compact(triangles: Ints) -> tuple[Ints, Ints]:
    """The vertices that triangles use, and the triangles numbered by those."""
    used, renumbered = np.unique(triangles, return_inverse=True)
    return used, renumbered.reshape(-1, 3).astype(np.int32)


def _expect_rows(rows: NDArray[Any], count: int) -> NDArray[Any]:
    if len(rows) != count:
        raise ArfxError(f"it has {len(rows)} rows for {count} vertices")
    return rows


def _triangles(corners: Ints, mode: int) -> Ints:
    if mode == _TRIANGLES or len(corners) < 3:
        return corners[: len(corners) // 3 * 3].reshape(-1, 3)
    triangles = np.column_stack([corners[:-2], corners[1:-1], corners[2:]])
    if mode == _FAN:
        triangles[:, 0] = corners[0]
    else:
        triangles[1::2] = triangles[1::2, ::-1]
    return triangles


def _flat_normals(positions: Floats) -> Floats:
    first, second, third = (positions[corner::3].astype(float) for corner in range(3))
    return np.cross(second - first, third - first).repeat(3, axis=0)


def _unit(vectors: Floats) -> Floats:
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return as_floats(np.where(lengths > 1e-20, vectors / np.maximum(lengths, 1e-20), (0, 0, 1)))


def _influences(attributes: Attributes) -> tuple[Ints | None, Floats | None]:
    """The four strongest joints of each vertex."""
    sets = [n for n in "01" if {f"JOINTS_{n}", f"WEIGHTS_{n}"} <= attributes.keys()]
    if not sets:
        return None, None
    joints = np.hstack([attributes[f"JOINTS_{n}"] for n in sets])
    weights = np.hstack([as_floats(attributes[f"WEIGHTS_{n}"]) for n in sets]).clip(0)
    if len(sets) > 1:
        strongest = np.argsort(-weights, axis=1)[:, :4]
        joints, weights = (np.take_along_axis(a, strongest, axis=1) for a in (joints, weights))
    joints = np.where(weights > 0, joints, 0).clip(0, None).astype(np.int32).clip(0)
    weights[weights.sum(axis=1) < 1e-9, 0] = 1
    return joints, weights / weights.sum(axis=1, keepdims=True)


def _morph_names(mesh: schema.Mesh, count: int) -> tuple[str, ...]:
    """Exporters keep them in the mesh's extras or, in older VRM files, in a primitive's."""
    names: list[Any] = []
    for extras in [mesh.extras, *(primitive.extras for primitive in mesh.primitives)]:
        if isinstance(extras, dict) and isinstance(extras.get("targetNames"), list):
            names = names or extras["targetNames"][:count]
    names += range(len(names), count)
    return tuple(str(name)[:200] for name in names)
