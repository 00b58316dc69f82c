"""GLSL sources: includes, and compiler errors in terms of the author's own files."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import moderngl

from arfx.errors import ArfxError
from arfx.files import on_other_share
from arfx.resources import SHADERS

MAX_SOURCE_BYTES = 1 << 20
_INCLUDE = re.compile(r'\s*#\s*include\s+["<](.+?)[">]')
_VERSION = re.compile(r"\s*#\s*version\b")
# Mesa, Apple and AMD write 0:12; NVIDIA writes 0(12).
_LOCATION = re.compile(r"\b0(?::(\d+)(?:\(\d+\))?|\((\d+)\))")


@dataclass
class Source:
    """One shader's whole text, with where each line came from."""

    lines: list[str] = field(default_factory=list)
    origins: list[str] = field(default_factory=list)
    _included: set[Path] = field(default_factory=set)

    @classmethod
    def build(cls, defines: Mapping[str, object], *parts: Path | str) -> "Source":
        """Join files and literal GLSL. Each file is included once, however often it is named."""
        source = cls().defining(defines)
        for part in parts:
            if isinstance(part, Path):
                source._add_file(part)
            else:
                source._add(part, "<inline>", SHADERS)
        return source

    def defining(self, defines: Mapping[str, object]) -> "Source":
        """A copy with these macros in front."""
        macros = [
            f"#define {name} {int(value) if isinstance(value, bool) else value}"
            for name, value in defines.items()
        ]
        return Source(macros + self.lines, ["<host>"] * len(macros) + self.origins)

    @property
    def text(self) -> str:
        return "\n".join(["#version 330 core", *self.lines, ""])

    def _add_file(self, path: Path) -> None:
        if path.resolve() in self._included:
            return
        self._included.add(path.resolve())
        if not path.is_file():
            raise ArfxError(f"{path}: no such shader file")
        if path.stat().st_size > MAX_SOURCE_BYTES:
            raise ArfxError(f"{path}: a shader may be at most {MAX_SOURCE_BYTES >> 20} MB")
        self._add(path.read_text("utf-8-sig", errors="replace"), str(path), path.parent)

    def _add(self, text: str, name: str, folder: Path) -> None:
        for number, line in enumerate(text.split("\n"), 1):
            if include := _INCLUDE.match(line):
                self._add_file(_find_include(include[1], folder, f"{name}:{number}"))
            elif not _VERSION.match(line):
                self.lines.append(line)
                self.origins.append(f"{name}:{number}")

    def explain(self, log: str) -> str:
        def origin(match: re.Match[str]) -> str:
            number = int(match[1] or match[2]) - 1  # less the #version line
            return self.origins[min(number, len(self.origins)) - 1]

        messages = [line for line in log.splitlines() if "error" in line.lower()][1:]
        lines = [_LOCATION.sub(origin, line, count=1) for line in messages[:5]]
        return "\n".join(lines) or log


def _find_include(name: str, folder: Path, where: str) -> Path:
    for root in (folder, SHADERS):
        if on_other_share(name, root):
            continue
        path = root / name
        if path.is_file() and path.resolve().is_relative_to(root.resolve()):
            return path
    raise ArfxError(f"{where}: no {name!r} in this shader's folder or among arfx's includes")


def link(gl: moderngl.Context, vertex: Source, fragment: Source) -> moderngl.Program:
    try:
        return gl.program(vertex_shader=vertex.text, fragment_shader=fragment.text)
    except moderngl.Error as error:
        log = str(error).replace("failed", "error", 1)
        raise ArfxError((vertex if "vertex_shader" in log else fragment).explain(log)) from None
