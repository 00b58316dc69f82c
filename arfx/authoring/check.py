"""Trying an effect out: its other settings, and what it costs."""

from collections.abc import Iterator
from dataclasses import replace
from statistics import median
from time import perf_counter

import numpy as np

from arfx.errors import ArfxError
from arfx.media.color import ColorSpec
from arfx.media.frame import Frame
from arfx.pipeline import Pipeline
from arfx.plugin.slot import Slot
from arfx.plugin.spec import EffectSpec
from arfx.signals.names import SUPPORT
from arfx.testing import Actor, Shot, Studio

FACE_BUDGET_MS, PICTURE_BUDGET_MS = 3, 10
_WHOLE_PICTURE = {"background", "grade", "framing"}
_WIDTH, _HEIGHT = 1280, 720
_CLOSE_UP = Actor(position=(0, -0.01, -0.385))  # the face is 400 px wide
_WARM_UP, _TIMED = 25, 20  # frames


def budget_ms(slot: Slot) -> int:
    """A whole frame has 10 ms, which an effect on the face shares with tracking and others."""
    whole = slot.package.stages & _WHOLE_PICTURE or not slot.shows_camera
    return PICTURE_BUDGET_MS if whole else FACE_BUDGET_MS


def cost_ms(pipeline: Pipeline) -> float:
    """The median time to draw a 720p close-up, at rest or in full expression, whichever is more."""
    lively = replace(
        _CLOSE_UP,
        mouth_open=1,
        smile=1,
        brows=1,
        gesture="open_palm" if "hands" in pipeline.needs else None,
    )
    costs = []
    with Studio((_WIDTH, _HEIGHT)) as studio:
        for actor in (_CLOSE_UP, lively):
            video, seconds = _as_video(studio.shot(actor).frame), []
            for index in range(_WARM_UP + _TIMED):
                scene = studio.shot(actor, index / 30, cut=index == 0).scene
                started = perf_counter()
                Shot(Frame.of(video, scene.time), scene).through(pipeline)
                seconds.append(perf_counter() - started)
            costs.append(1000 * median(seconds[_WARM_UP:]))
    return max(costs)


def _as_video(frame: Frame) -> Frame:
    """In the planes that cameras and decoders give."""
    planes = tuple(np.empty((_HEIGHT // step, _WIDTH // step), np.uint8) for step in (1, 2, 2))
    return Frame(planes, ColorSpec("bt709", full_range=False)).showing(frame.to_rgb())


def try_choices(spec: EffectSpec) -> int:
    """Draw with each preset and choice, since each is set up afresh. Returns how many."""
    package = spec.package()
    choices = [(name, word) for name, param in package.params.items() for word in param.choices]
    if not choices:
        return 0
    with Pipeline() as pipeline, Studio((320, 240)) as studio:
        shot = studio.shot(Actor(mouth_open=1, smile=1))
        for name, word in choices:
            try:
                pipeline.set_effects(replace(spec, params={**spec.params, name: word}))
                shot.through(pipeline)
            except ArfxError as error:
                raise ArfxError(f"with {name}={word}: {error}") from error
    return len(choices)


def unsupported_blendshapes(slot: Slot) -> Iterator[str]:
    """Where an effect's Python names one. The manifest's own are refused as it loads."""
    if not slot.package.manifest.python:
        return
    names = [name for name, support in SUPPORT.items() if support == "unsupported"]
    for path in sorted(slot.package.file(slot.package.manifest.python).parent.glob("*.py")):
        for number, line in enumerate(path.read_text("utf-8-sig", "replace").splitlines(), 1):
            for name in (name for name in names if name in line):
                yield f"{path}:{number}: the blendshape {name} is unsupported: it always reads 0"
