"""Reading the small TOML files that people edit, into typed records."""

import re
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeVar, get_type_hints

import msgspec
from msgspec import inspect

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
            raise ArfxError(f"{path}: it must begin with `version = {newest_version}`")
        if version > newest_version:
            raise ArfxError(f"{path}: version {version} needs a newer arfx than this one")
    try:
        return msgspec.convert(table, kind)
    except msgspec.ValidationError as error:
        raise ArfxError(_explain(path, kind, table, str(error))) from None


def place_of(path: Path, key: str, header: str = "", index: int = 0) -> str:
    """`path:line` of a key, under the index-th such header; just the path if that is unclear."""
    lines = list(enumerate(path.read_text("utf-8-sig").split("\n"), 1))
    starts = [number for number, line in lines if header and line.lstrip().startswith(header)]
    pattern = re.compile(rf"(^|[\s{{,.\[]){re.escape(key)}\s*[=.\]]")
    found = [number for number, line in lines if pattern.search(line.partition("#")[0])]
    if index >= len(starts):
        return f"{path}:{found[0]}" if len(found) == 1 else str(path)
    start = starts[index]
    end = next((number for number, line in lines[start:] if line.startswith("[")), len(lines))
    return f"{path}:{next((number for number in found if start < number <= end), start)}"


def _explain(path: Path, kind: type, table: dict[str, Any], message: str) -> str:
    """msgspec's message, with the line, and a suggestion out of what is allowed just there."""
    problem, _, where = message.rpartition(" - at ") if " - at " in message else (message, "", "")
    route = where.partition("$")[2].strip(".`")
    steps = re.findall(r"\w+|\.\.\.", route)
    header, index = "", 0
    if steps[1:2] == ["..."] or where.startswith("`key`"):
        name = _first_faulty(get_type_hints(kind, include_extras=True)[steps[0]], table[steps[0]])
        route, header = route.replace("[...]", f".{name}", 1), f"[{steps[0]}.{name}]"
        if where.startswith("`key`"):
            problem = f"the name {name!r} must be in lower case, with words joined by _"
    elif steps[1:2] and steps[1].isdigit():
        header, index = f"[[{steps[0]}]]", int(steps[1])

    key = next((step for step in reversed(steps) if step.isidentifier()), "")
    hint, types = "", _types_at(inspect.type_info(kind), table, steps)
    if unknown := re.fullmatch(r"Object contains unknown field `(.*)`", problem):
        key, problem = unknown[1], f"no key `{unknown[1]}`"
        hint = suggest(key, (f.encode_name for t in types for f in getattr(t, "fields", ())))
    elif invalid := re.fullmatch(r"Invalid (?:enum )?value '(.*)'", problem):
        hint = suggest(invalid[1], (str(v) for t in types for v in getattr(t, "values", ())))
    problem = problem.replace("Object missing required field", "missing the key")
    return (
        f"{place_of(path, key, header, index)}: {problem}"
        f"{f' in `{route}`' if route else ''}{f'. {hint}' if hint else ''}"
    )


def _first_faulty(kind: Any, entries: dict[str, Any]) -> str:
    """msgspec does not say which entry of a dict it refused."""
    for name, value in entries.items():
        try:
            msgspec.convert({name: value}, kind)
        except msgspec.ValidationError:
            return name
    return ""


def _types_at(kind: Any, value: Any, steps: list[str]) -> Iterator[inspect.Type]:
    """Each type that may stand at the end of a route through `value`."""
    if isinstance(kind, inspect.UnionType):
        for member in kind.types:
            yield from _types_at(member, value, steps)
    elif isinstance(kind, inspect.StructType):
        table = value if isinstance(value, dict) else {}
        if steps == [kind.tag_field]:
            yield inspect.LiteralType((str(kind.tag),))
        elif table.get(kind.tag_field, kind.tag) == kind.tag:
            if not steps:
                yield kind
            for field in kind.fields:
                if steps[:1] == [field.encode_name]:
                    yield from _types_at(field.type, table.get(steps[0]), steps[1:])
    elif not steps:
        yield kind
    elif isinstance(kind, inspect.DictType):
        yield from _types_at(kind.value_type, None, steps[1:])
    elif isinstance(kind, inspect.CollectionType) and steps[0].isdigit():
        yield from _types_at(kind.item_type, value and value[int(steps[0])], steps[1:])
