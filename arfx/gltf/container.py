"""A model's bytes: the GLB wrapper, the JSON, and the files in its folder."""

import base64
import binascii
import codecs
import struct
from pathlib import Path
from urllib.parse import unquote

import msgspec

from arfx.errors import ArfxError
from arfx.gltf import schema
from arfx.gltf.limits import Budget, limit, pick, within

_CONVERT = "`gltf-transform copy IN OUT.glb` writes a copy without it"
_REFUSED = {
    "EXT_meshopt_compression": _CONVERT,
    "KHR_meshopt_compression": _CONVERT,
    "KHR_texture_basisu": "`gltf-transform ktxdecompress IN OUT.glb` turns KTX2 textures into PNG",
}
# The materials and lights that arfx does not know only refine the look.
_ACCEPTED = (
    "KHR_draco_mesh_compression", "KHR_mesh_quantization", "KHR_texture_transform",
    "EXT_texture_webp", "EXT_texture_avif", "KHR_materials_", "KHR_lights_", "VRM",
)  # fmt: skip


class Folder:
    """The only place a model may read from."""

    def __init__(self, path: Path) -> None:
        self._path = path.resolve()
        self.budget = Budget()

    def read(self, name: str) -> bytes:
        name = name.replace("\\", "/")
        # Refused before resolving, which on Windows would already contact a //server.
        if name.startswith("/") or ":" in name or "\0" in name:
            raise ArfxError(f"{name[:200]!r} is outside the model's folder")
        try:
            path = (self._path / name).resolve()
        except (OSError, RuntimeError) as error:
            raise ArfxError(f"cannot read {name[:200]!r}: {error}") from error
        if not path.is_relative_to(self._path):
            raise ArfxError(f"{name[:200]!r} is outside the model's folder")
        with within(repr(name[:200])):
            return self.read_file(path)

    def read_file(self, path: Path) -> bytes:
        try:
            if not path.is_file():
                raise ArfxError("not a file" if path.exists() else "no such file")
            self.budget.spend("bytes in its files", path.stat().st_size)
            return path.read_bytes()
        except OSError as error:
            raise ArfxError(f"cannot read it: {error.strerror}") from error


class Container:
    def __init__(self, data: bytes, folder: Folder) -> None:
        self.budget = folder.budget
        self._folder = folder
        text, self._binary = _split_glb(data) if data.startswith(b"glTF") else (data, None)
        self.file = _parse(text)
        self._buffers: dict[int, memoryview] = {}

    def fetch(self, uri: str) -> bytes:
        if not uri.startswith("data:"):
            return self._folder.read(unquote(uri))
        try:
            return base64.b64decode(uri.partition(",")[2])
        except (binascii.Error, ValueError) as error:
            raise ArfxError(f"its data URI is not base64: {error}") from error

    def view(self, index: int) -> memoryview:
        view = pick(self.file.buffer_views, index, "bufferViews")
        data = self._buffer(view.buffer)[view.byte_offset : view.byte_offset + view.byte_length]
        if len(data) < view.byte_length:
            raise ArfxError(f"bufferViews[{index}] runs past the end of buffers[{view.buffer}]")
        return data

    def _buffer(self, index: int) -> memoryview:
        if index not in self._buffers:
            uri = pick(self.file.buffers, index, "buffers").uri
            with within(f"buffers[{index}]"):
                if uri is not None:
                    self._buffers[index] = memoryview(self.fetch(uri))
                elif index == 0 and self._binary is not None:
                    self._buffers[index] = self._binary
                else:
                    raise ArfxError("it has no data")
        return self._buffers[index]


def _split_glb(data: bytes) -> tuple[bytes, memoryview | None]:
    if len(data) < 20:
        raise ArfxError("the GLB header is cut short")
    version, length, text_length, kind = struct.unpack_from("<III4s", data, 4)
    if version != 2:
        raise ArfxError(f"this is GLB version {version}; export it as glTF 2.0")
    if length > len(data):
        raise ArfxError(f"the file is cut short: {len(data):,} of {length:,} bytes")
    end = 20 + text_length
    if kind != b"JSON" or end > len(data):
        raise ArfxError("the GLB's JSON chunk is damaged")
    has_binary = data[end + 4 : end + 8] == b"BIN\0"
    return data[20:end].rstrip(b"\0"), memoryview(data)[end + 8 :] if has_binary else None


def _parse(text: bytes) -> schema.Document:
    limit("JSON objects", text.count(b"{"))
    limit("JSON values", text.count(b",") + text.count(b"["))
    try:
        file = msgspec.json.decode(
            text.removeprefix(codecs.BOM_UTF8), type=schema.Document, strict=False
        )
    except msgspec.ValidationError as error:
        raise ArfxError(f"not valid glTF 2.0: {error}") from error
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise ArfxError(f"not a glTF, GLB or VRM file: {error}") from error
    if not file.asset.version.startswith("2."):
        raise ArfxError(f"this is glTF {file.asset.version[:20]!r}; export it as glTF 2.0")
    for name in file.extensions_required:
        if not name.startswith(_ACCEPTED):
            advice = _REFUSED.get(name, "export it again without that extension")
            raise ArfxError(f"it requires {name[:80]!r}, which arfx cannot read; {advice}")
    return file
