"""Reading the small TOML files that people edit, into typed records."""

import re
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from arfx.errors import ArfxError, suggest

MAX_TOML_BYTES = 1 << 20
Record = TypeVar("Record")


def read_toml(path: Path, kind: type[Record], *, newest_version: int | None = None) -> Record:
    """With `newest_version`, the file must state a version, and none newer."""
    if not path.is_file():
        raise ArfxError(f"{path}: no such file")
    if path.stat().st_size > MAX_TOML_BYTES:
        raise ArfxError(f"{path}: larger than the limit of {MAX_TOML_BYTES >> 20} MB")
    try:
        table = tomllib.loads(path.read_text("utf-8-sig"))
    except UnicodeDecodeError:
        raise ArfxError(f"{path}: not UTF-8 text; save it as UTF-8") from None
    except (ValueError, RecursionError) as error:
        raise ArfxError(f"{path}: not valid TOML: {error}") from None
    if newest_version is not None:
        version = table.get("version")
        if type(version) is not int or version < 1:
            raise ArfxError(f"{path}: its first line must be `version = {newest_version}`")
        if version > newest_version:
            raise ArfxError(f"{path}: version {version} needs a newer arfx than this one")
    try:
        return msgspec.convert(table, kind)
    except msgspec.ValidationError as error:
        message = str(error).replace("$.", "").replace("Object contains unknown field", "no key")
        if wrong := re.search(r"no key `(.*?)`|Invalid (?:enum )?value '(.*?)'", message):
            known = set(_words(msgspec.json.schema(kind), keys=wrong[1] is not None))
            message += f". {suggest(wrong[1] or wrong[2] or '', known - {wrong[1], wrong[2]})}"
        raise ArfxError(f"{_place_of_fault(path, message)}: {message}") from None


def place_of(path: Path, key: str, header: str = "", index: int = 0) -> str:
    """`path:line` of a key, under the index-th such header; just the path if that is unclear."""
    lines = list(enumerate(path.read_text("utf-8-sig").splitlines(), 1))
    if starts := [number for number, line in lines if header and line.startswith(header)][index:]:
        lines = lines[starts[0] :]
    pattern = re.compile(rf"(^|[\s{{,.\[]){re.escape(key)}\s*[=.\]]")
    found = [number for number, line in lines if pattern.search(line.partition("#")[0])]
    return f"{path}:{found[0]}" if len(found) == 1 or (found and starts) else str(path)


def _place_of_fault(path: Path, message: str) -> str:
    key = re.search(r"no key `(.*?)`|(\w+)(?:\[\d+\])?`(?:$|\.)", message)
    table = re.search(r"at `(\w+)\[(\d+)\]", message)
    under = (f"[[{table[1]}]]", int(table[2])) if table else ("", 0)
    return place_of(path, key[1] or key[2] or "", *under) if key else str(path)


def _words(schema: Any, *, keys: bool) -> Iterator[str]:
    """Every key, or every named value, that a JSON schema allows anywhere."""
    if isinstance(schema, dict):
        yield from map(str, schema.get("properties" if keys else "enum", ()))
        schema = list(schema.values())
    if isinstance(schema, list):
        for part in schema:
            yield from _words(part, keys=keys)
