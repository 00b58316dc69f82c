"""Effects on scripted people, with no camera and no tracker."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import NamedTuple, Self

from arfx.geometry import Pixels
from arfx.gestures import GESTURES
from arfx.media.frame import Frame
from arfx.pipeline import Pipeline
from arfx.plugin.look import EffectLike
from arfx.scene import Mask, Scene
from arfx.testing.actor import Actor, Cast, Director, by_id
from arfx.testing.mannequin import Mannequin
from arfx.testing.pictures import VISIBLE, difference

SIZE = 640, 480
Effects = Iterable[EffectLike] | EffectLike


class Shot(NamedTuple):
    """The two arguments of `Pipeline.render`."""

    frame: Frame
    scene: Scene

    def through(self, pipeline: Pipeline) -> Frame:
        """As with a real tracker, the effects get hands and masks only if they ask for them."""
        scene, needs = self.scene, pipeline.needs
        if "hands" not in needs:
            events = tuple(event for event in scene.events if event.name not in GESTURES)
            scene = replace(scene, hands=(), events=events)
        if "person" not in needs:
            scene = replace(scene, person=None)
        return pipeline.render(self.frame, scene)


class Studio:
    """Takes shots one after another. It holds an OpenGL context until it is closed."""

    def __init__(self, size: tuple[int, int] = SIZE) -> None:
        self._director = Director(*size)
        self._mannequin = Mannequin()
        self._last: tuple[dict[int, Actor], tuple[Pixels, Mask, Mask]] | None = None

    def shot(self, cast: Cast, time: float | None = None, *, cut: bool = False) -> Shot:
        """With no time it is a still."""
        scene, actors = self._director.scene(cast, time, cut=cut), by_id(cast)
        if self._last is None or self._last[0] != actors:
            self._last = actors, self._mannequin.photograph(scene, actors)
        rgb, people, hands = self._last[1]
        faces = [replace(face, occlusion=hands if scene.hands else None) for face in scene.faces]
        return Shot(Frame.of(rgb, time), replace(scene, faces=tuple(faces), person=people))

    def close(self) -> None:
        self._mannequin.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class Take(NamedTuple):
    """One frame, as (H, W, 3) 8-bit RGB without the effects and with them."""

    before: Pixels
    after: Pixels
    scene: Scene

    @property
    def changed(self) -> Pixels:
        """(H, W), true where the effects made a visible difference."""
        return difference(self.before, self.after) > VISIBLE


def still(effects: Effects, cast: Cast = Actor(), *, size: tuple[int, int] = SIZE) -> Take:  # noqa: B008 (frozen)
    """The effects on a photograph."""
    with Pipeline(effects) as pipeline, Studio(size) as studio:
        return _take(studio.shot(cast), pipeline)


def film(
    effects: Effects,
    script: Callable[[float], Cast],
    seconds: float,
    *,
    rate: float = 30,
    size: tuple[int, int] = SIZE,
) -> list[Take]:
    """The effects on a video, where `script(time)` says who is there and what they do."""
    with Pipeline(effects) as pipeline, Studio(size) as studio:
        times = (index / rate for index in range(round(seconds * rate)))
        return [_take(studio.shot(script(time), time), pipeline) for time in times]


def _take(shot: Shot, pipeline: Pipeline) -> Take:
    return Take(shot.frame.to_rgb(), shot.through(pipeline).to_rgb(), shot.scene)
