"""Running an effect's Python, and saying where in it something went wrong."""

import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path

from arfx.errors import ArfxError
from arfx.plugin.effect import Effect
from arfx.plugin.manifest import Package


def effect_class(package: Package, file: str) -> type[Effect]:
    """Run the package's Python afresh, as a package, so that `from . import helper` works."""
    path = package.file(file)
    name = f"arfx_effect_{sha256(bytes(path)).hexdigest()[:12]}"
    for stale in [key for key in sys.modules if key.partition(".")[0] == name]:
        del sys.modules[stale]
    spec = spec_from_file_location(name, path, submodule_search_locations=[str(path.parent)])
    if spec is None or spec.loader is None:
        raise ArfxError(f"{package.path}: `python` must name a .py file")
    module = sys.modules[name] = module_from_spec(spec)
    # Bytecode is dated to the second, so it would hide a quick second save.
    wrote, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        spec.loader.exec_module(module)
    finally:
        sys.dont_write_bytecode = wrote
    found = [
        value
        for value in vars(module).values()
        if isinstance(value, type) and issubclass(value, Effect) and value.__module__ == name
    ]
    if len(found) != 1:
        raise ArfxError(f"{path}: define one subclass of Effect here, not {len(found)}")
    return found[0]


@contextmanager
def blaming(package: Package) -> Iterator[None]:
    """Turn whatever an effect raises into one message with the author's own file and line."""
    try:
        yield
    except ArfxError:
        raise
    except SyntaxError as error:
        raise ArfxError(f"{error.filename}:{error.lineno}: {error.msg}") from error
    except (Exception, SystemExit) as error:
        places = [
            f"{call.filename}:{call.lineno}"
            for call in traceback.extract_tb(error.__traceback__)
            if Path(call.filename).is_relative_to(package.folder)
        ]
        where = places[-1] if places else package.name
        raise ArfxError(f"{where}: {type(error).__name__}: {error}") from error
