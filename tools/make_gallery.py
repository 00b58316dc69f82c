"""Writes docs/gallery.md and its pictures: python -m tools.make_gallery"""

from functools import cache
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from arfx import Frame, Pipeline
from arfx.geometry import Pixels
from arfx.plugin.catalog import installed_folders
from arfx.plugin.manifest import Package
from arfx.resources import ASSETS, EFFECTS
from arfx.testing import Actor, Director, film

DOCS = Path(__file__).parents[1] / "docs"
SIZE = 300, 360
# What to show of each effect; any other is shown with its defaults. "" is the defaults.
SETTINGS = {
    "animal": ["", "preset=cat", "preset=bunny", "preset=bear"],
    "avatar": ["", "model=fox", "background=#cfe0ee", "model=fox,background=#d9e8cf"],
    "background": ["", "show=#2b6f77"],
    "eye-color": ["", "preset=green", "preset=amber"],
    "face-paint": ["", "design=tiger", "design=skull", "design=stars"],
    "glasses": ["", "frame=round,lens=clear", "frame=aviator", "frame=cat-eye,color=#8a1030"],
    "hat": ["", "preset=cowboy", "preset=top", "preset=beanie"],
    "hearts": ["", "picture=star", "picture=bubble"],
    "lipstick": ["", "finish=gloss,color=#d8507a", "finish=matte,color=#6e1f3a"],
    "lut": ["", "file=warm", "file=film", "file=mono"],
    "makeup": ["", "preset=evening", "preset=smoky", "preset=stage"],
}
# The part of the portrait to show, as its left, top and width: closer for small changes.
USUAL_VIEW = 126, 0, 200
VIEWS = {
    **dict.fromkeys(["eye-color", "lipstick", "makeup", "reshape", "retouch"], (163, 45, 124)),
    **dict.fromkeys(["face-paint", "glasses", "mesh"], (154, 32, 142)),
    **dict.fromkeys(["animal", "hat"], (116, -45, 220)),
    **dict.fromkeys(["autoframe", "background"], (40, 0, 426)),
}
INTRODUCTION = """# Gallery

Every built-in effect. The portrait is NASA's, in the public domain; it is enlarged from a face 95
pixels wide. `python -m tools.make_gallery` makes this page.
"""


@cache
def portrait(left: int, top: int, width: int) -> Pixels:
    """At twice the final size, so that effects are drawn on a face as large as a call's."""
    scale = 2 * SIZE[0] / width
    view = np.array([[scale, 0, -scale * left], [0, scale, -scale * top]])
    source = np.asarray(Image.open(ASSETS / "portrait.jpg"))
    size = 2 * SIZE[0], 2 * SIZE[1]
    rgb = cv2.warpAffine(source, view, size, flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
    if (above := round(-scale * top)) > 0:  # room for a hat: the wall goes on, without streaks
        rgb[:above] = cv2.blur(rgb[:above], (size[0] // 5, 1))
    return rgb


def picture(pipeline: Pipeline, name: str, effect: str) -> Pixels:
    pipeline.set_effects(effect)
    photograph = portrait(*VIEWS.get(name, USUAL_VIEW))
    if "hands" in pipeline.needs:  # the portrait shows none
        actor = Actor(gesture="victory", smile=1, position=(-0.04, -0.04, -0.5))
        return film(effect, lambda _: actor, seconds=0.7, size=SIZE)[-1].after
    if not pipeline.shows_camera:
        scene = Director(*photograph.shape[1::-1]).scene(Actor(yaw=12, smile=0.9, mouth_open=0.15))
        return pipeline.render(Frame.of(photograph), scene).to_rgb()
    return pipeline.process(photograph)


def main() -> None:
    (folder := DOCS / "gallery").mkdir(exist_ok=True)
    for old in folder.glob("*.jpg"):
        old.unlink()
    page = INTRODUCTION
    with Pipeline() as pipeline:
        for name, home in installed_folders():
            if home.parent != EFFECTS:
                break
            effects = [f"{name}:{values}".rstrip(":") for values in SETTINGS.get(name, [""])]
            tiles = [picture(pipeline, name, effect) for effect in effects]
            captions = [f"`{effect}`" for effect in effects]
            if len(tiles) == 1 and "hands" not in pipeline.needs:
                tiles.insert(0, portrait(*VIEWS.get(name, USUAL_VIEW)))
                captions.insert(0, "without it")
            row = np.hstack([cv2.resize(t, SIZE, interpolation=cv2.INTER_AREA) for t in tiles])
            Image.fromarray(row).save(folder / f"{name}.jpg", quality=80, optimize=True)
            page += (
                f"\n## {name}\n\n{Package(home).manifest.description}.\n\n"
                f"![{name}](gallery/{name}.jpg)\n\nShown: {', '.join(captions)}.\n"
            )
    (DOCS / "gallery.md").write_text(page, "utf-8")


if __name__ == "__main__":
    main()
