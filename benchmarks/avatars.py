"""The time an avatar takes for a 720p close-up, tracking included.

python -m benchmarks.avatars [person] [fox] [readyplayerme] [vtuber]
"""

import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from arfx import Frame, Pipeline, Scene, Tracker
from arfx.avatar.performer import Performer
from arfx.avatar.puppet import Puppet
from arfx.avatar.rig import load_rig
from arfx.gltf.writer import encode_glb
from arfx.plugin.spec import EffectSpec
from arfx.render.canvas import Canvas
from arfx.render.solid.renderer import ModelRenderer
from benchmarks.common import DATA, Timing, close_up, print_table, timed, verdict
from benchmarks.vtuber import vtuber

CLIP, FRAMES, WARM_UP = "laughing_turning_720p.mp4", 110, 10
TARGETS = {"person": 12, "fox": 12, "readyplayerme": 20, "vtuber": None}
CPU_SIDE_TARGET = 3


def warm(timing: Timing) -> Timing:
    return Timing(timing.wall[WARM_UP:], timing.cpu[WARM_UP:])


def whole_frames(name: str, model: str, frames: list[Frame]) -> Iterator[list[object]]:
    for mode, background in (("head", "camera"), ("alone", "#00ff00")):
        with Pipeline(
            [EffectSpec("avatar", {"model": model, "background": background})]
        ) as pipeline:
            timing = warm(timed(lambda frame: pipeline.process(frame).time, frames)[1])
        slowest, target = timing.percentile(99), TARGETS[name]
        judged = f"{target}: {verdict(slowest <= target)}" if target else "none"
        yield [name, mode, timing.percentile(50), slowest, judged]


def cpu_side(model: str, frames: list[Frame]) -> Iterator[list[object]]:
    """Everything but the drawing, which software OpenGL also does on the CPU: the renderer is
    given a place far outside the picture, so it morphs, skins its bounds, and draws nothing."""
    with Tracker() as tracker:
        scenes = [tracker.track(frame) for frame in frames]
    rig, performer, canvas = load_rig(model), Performer(), Canvas()
    puppet, aside = Puppet(rig), np.eye(4)
    aside[:3, 3] = 100, 0, -1

    def work(scene: Scene) -> None:
        face = scene.faces[0] if scene.faces else None
        renderer.draw(aside, puppet.pose(performer.follow(face, scene.time), scene.time))

    with canvas.current():
        canvas.begin(frames[0])
        renderer = ModelRenderer(canvas, rig.model)
        timing = warm(timed(work, scenes)[1])
    canvas.close()
    triangles = sum(len(primitive.triangles) for _, primitive in rig.model.parts())
    slowest = timing.percentile(99)
    yield [
        f"{triangles:,} triangles, {len(puppet.springs.nodes)} spring joints",
        "retargeting, springs and morphs",
        timing.percentile(50),
        slowest,
        f"{CPU_SIDE_TARGET}: {verdict(slowest < CPU_SIDE_TARGET)}",
    ]


def main() -> None:
    frames, rows = list(close_up(CLIP, FRAMES)), list[list[object]]()
    with TemporaryDirectory() as folder:
        generated = Path(folder) / "vtuber.vrm"
        files = {
            "readyplayerme": DATA / "gltf/avatars/readyplayerme_arkit.glb",
            "vtuber": generated,
        }
        for name in sys.argv[1:] or TARGETS:
            if name == "vtuber":
                generated.write_bytes(encode_glb(vtuber()))
                rows += cpu_side(str(generated), frames)
            rows += whole_frames(name, str(files.get(name, name)), frames)
    print_table("Avatars at 720p, ms a frame", ["Model", "Mode", "p50", "p99", "Target"], rows)


if __name__ == "__main__":
    main()
