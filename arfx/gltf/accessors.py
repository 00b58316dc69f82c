"""glTF accessors as arrays: interleaved, quantised and sparse ones too."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from arfx.errors import ArfxError
from arfx.geometry import Floats, Ints
from arfx.gltf import schema
from arfx.gltf.container import Container
from arfx.gltf.limits import limit, pick, within


def read(source: Container, index: int, *widths: int) -> NDArray[Any]:
    """(count, width), in the stored type unless it is normalised."""
    accessor = pick(source.file.accessors, index, "accessors")
    with within(f"accessors[{index}]"):
        width = schema.WIDTHS.get(accessor.type, 0)
        if width not in widths:
            raise ArfxError(f"its type {accessor.type[:20]!r} does not suit this use")
        limit("triangles", accessor.count * width // 12)
        source.budget.spend("array values", accessor.count * width)
        shape, dtype = (accessor.count, width), _dtype(accessor.component_type)
        if accessor.buffer_view < 0:
            rows = np.zeros(shape, dtype)
        else:
            rows = _rows(source, accessor, shape, dtype)
        if sparse := accessor.sparse:
            if sparse.count > accessor.count:
                raise ArfxError("it has more sparse values than rows")
            index_type = _dtype(sparse.indices.component_type)
            where = _rows(source, sparse.indices, (sparse.count, 1), index_type)
            rows = rows.copy()
            rows[as_indices(where, len(rows))[:, 0]] = _rows(
                source, sparse.values, (sparse.count, width), dtype
            )
        return finish(rows, accessor)


def finish(rows: NDArray[Any], accessor: schema.Accessor) -> NDArray[Any]:
    """Check stored numbers and undo their quantisation."""
    if rows.dtype.kind == "f":
        if not -schema.LARGEST <= rows.min(initial=0) <= rows.max(initial=0) <= schema.LARGEST:
            raise ArfxError("it holds numbers that are not finite, or absurdly large")
    elif accessor.normalized:
        rows = np.maximum(rows.astype(np.float32) / np.iinfo(rows.dtype).max, -1)
    return rows


def as_floats(rows: NDArray[Any]) -> Floats:
    return np.ascontiguousarray(rows, np.float32)


def as_indices(rows: NDArray[Any], count: int) -> Ints:
    if rows.dtype.kind == "f":
        raise ArfxError("its indices are not integers")
    if rows.size and not 0 <= rows.min() <= rows.max() < count:
        raise ArfxError(f"its indices run from {rows.min()} to {rows.max()}, with {count} items")
    return rows.astype(np.int32)


def _dtype(component_type: int) -> np.dtype[Any]:
    if component_type not in schema.COMPONENTS:
        raise ArfxError(f"componentType {component_type} is not one of glTF's")
    return np.dtype(schema.COMPONENTS[component_type])


def _rows(
    source: Container,
    place: schema.Accessor | schema.SparseArray,
    shape: tuple[int, int],
    dtype: np.dtype[Any],
) -> NDArray[Any]:
    data = source.view(place.buffer_view)
    row_size = shape[1] * dtype.itemsize
    stride = source.file.buffer_views[place.buffer_view].byte_stride or row_size
    if not shape[0]:
        return np.zeros(shape, dtype)
    if stride < row_size:
        raise ArfxError(f"the byteStride of bufferViews[{place.buffer_view}] is less than a row")
    if place.byte_offset + stride * (shape[0] - 1) + row_size > len(data):
        raise ArfxError(f"it runs past the end of bufferViews[{place.buffer_view}]")
    return np.ndarray(shape, dtype, data, place.byte_offset, (stride, dtype.itemsize))
