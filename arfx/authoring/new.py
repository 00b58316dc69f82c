"""Writing a working effect to start from."""

import re
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image

from arfx.authoring import guides
from arfx.errors import ArfxError
from arfx.testing import Actor, still

_TEMPLATES = Path(__file__).with_name("templates")


def write_effect(path: Path, kind: str) -> list[Path]:
    """Make the folder, or fill an empty one. Returns the files, relative to it."""
    if path.exists() and not path.is_dir():
        raise ArfxError(f"{path}: this is a file; give the name of a new folder")
    if path.exists() and any(not entry.name.startswith(".") for entry in path.iterdir()):
        raise ArfxError(f"{path}: this folder is not empty; give the name of a new one")
    with TemporaryDirectory() as scratch:
        (draft := Path(scratch, "effect")).mkdir()
        _draft(draft, kind, re.sub(r"\W", "_", path.resolve().name)[:64])
        files = sorted(file.relative_to(draft) for file in draft.rglob("*") if file.is_file())
        for file in files:
            (path / file).parent.mkdir(parents=True, exist_ok=True)
            with (path / file).open("xb") as target:
                target.write((draft / file).read_bytes())
    return files


def _draft(folder: Path, kind: str, name: str) -> None:
    for file in (_TEMPLATES / kind).glob("*.*"):
        shutil.copyfile(file, folder / file.name)
    # pytest refuses two test files of one name, and an author may have several effects.
    shutil.copyfile(_TEMPLATES / "test_effect.py", folder / f"test_{name}.py")
    if kind == "paint":
        Image.fromarray(guides.uv_template()).save(folder / "uv-template.png")
        Image.fromarray(guides.starter_paint()).save(folder / "paint.png")
    if kind == "prop":
        (folder / "head.glb").write_bytes(guides.head_glb())
        (folder / "prop.glb").write_bytes(guides.starter_prop_glb())
    (folder / "pictures").mkdir()
    Image.fromarray(still(folder, Actor(smile=1)).after).save(folder / "pictures" / "smile.png")
