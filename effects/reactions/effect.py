"""Points here are complex numbers: x + iy, in pixels."""

from typing import NamedTuple

import numpy as np

from arfx import gestures
from arfx.geometry import Floats, Pixels
from arfx.plugin import Canvas, Color, Effect, Hand, Scene
from arfx.render.shader import QUAD_UV, quads

from . import art

SECONDS = 2.4
STILL_AGE = 0.55  # the moment that a still picture shows
MOST_AT_ONCE = 3
PIECES = 110
COLORS = np.array(
    [
        Color.parse(name).linear
        for name in ("#ff4d6d", "#ffc933", "#2fd6a3", "#3aa0ff", "#b56bff", "#ff8a3d")
    ]
)


class Reaction(NamedTuple):
    gesture: str
    start: float
    origin: complex
    away: float  # 1 or -1: the way across the picture that leads from the nearest face
    seed: int


class Reactions(Effect):
    def setup(self, canvas: Canvas) -> None:
        self.badge = canvas.texture(art.badge(self.params.color))
        self.sparkle = canvas.texture(art.sparkle())
        self.paper = self.shader(self.package.file("confetti.frag"))
        self.playing: list[Reaction] = []

    def draw(self, canvas: Canvas, scene: Scene) -> None:
        now = scene.time or 0.0
        continues = scene.time is not None and not scene.cut
        self.playing = [r for r in self.playing if continues and 0 <= now - r.start < SECONDS]
        hands = {hand.id: hand for hand in scene.hands}
        for name, hand, _ in scene.events:
            if name in (gestures.THUMBS_UP, gestures.VICTORY) and hand in hands:
                self.playing.append(_begin(name, hands[hand], scene))
        del self.playing[:-MOST_AT_ONCE]

        unit = 0.25 * self.params.size * min(scene.width, scene.height)
        for reaction in self.playing:
            play = self.thumbs_up if reaction.gesture == gestures.THUMBS_UP else self.confetti
            play(canvas, reaction, now - reaction.start, unit)

    def thumbs_up(self, canvas: Canvas, reaction: Reaction, age: float, unit: float) -> None:
        """A badge springs from the thumb to beside it, rocks, and floats off."""
        rest = reaction.origin + unit * complex(1.15 * reaction.away, -0.2)
        width, height = canvas.camera
        rest = complex(
            np.clip(rest.real, 0.6 * unit, width - 0.6 * unit),
            np.clip(rest.imag, 0.8 * unit, height - 0.6 * unit),
        )
        spring = 1 - np.exp(-7 * age) * np.cos(13 * age)
        centre = rest + (reaction.origin - rest) * np.exp(-9 * age) - 0.1j * unit * age
        leaving = _fade(age, SECONDS - 0.35, SECONDS)
        rock = 0.35 * np.exp(-2 * age) * np.sin(9 * age)
        size = unit * spring * (0.7 + 0.3 * leaving)
        canvas.sprites(self.badge, _xy(np.array([centre])), size, rock, [leaving] * 4)

        if 0.15 < age < 1.1:
            turns = np.arange(8)
            life = (age - 0.15) / 0.95
            reach = unit * (0.45 + (0.22 + 0.1 * (turns % 2)) * (1 - (1 - life) ** 3))
            places = centre + reach * np.exp(1j * (turns * np.pi / 4 + 0.3))
            widths = unit * (0.15 + 0.08 * (turns % 2)) * np.sin(np.pi * life**0.6)
            canvas.sprites(self.sparkle, _xy(places), widths, 0.8 * life, (1, 0.72, 0.1, 1))

    def confetti(self, canvas: Canvas, reaction: Reaction, age: float, unit: float) -> None:
        """Paper shot up from the fingers, slowed by the air, tumbling as it falls."""
        aim, speed, spin, phase, size, life = np.random.default_rng(reaction.seed).random(
            (6, PIECES)
        )
        launch = np.exp(1j * (-np.pi / 2 + 0.25 * reaction.away + 2.4 * (aim - 0.5)))
        flown = 1 - np.exp(-5 * age)
        sway = 0.06 * flown * np.sin(5 * age + 6 * phase)
        fall = 1j * (0.5 + 0.4 * size) * (age - flown / 5)
        centres = reaction.origin + unit * (launch * 1.5 * np.sqrt(speed) * flown + sway + fall)

        tumble = np.cos(age * (6 + 8 * spin) + 6 * phase)
        grown = unit * (0.036 + 0.024 * size) * min(0.3 + 6 * age, 1)
        halves = np.c_[grown, grown * (0.08 + 0.5 * np.abs(tumble))]
        offsets = (2 * QUAD_UV - 1) * (halves[:, None] + 1)
        turned = (offsets @ (1, 1j)) * np.exp(6j * (phase + age * (spin - 0.5)))[:, None]
        shade = COLORS[np.arange(PIECES) % len(COLORS)] * (0.8 + 0.2 * tumble)[:, None]
        end = SECONDS - 0.7 * life
        colors = np.c_[shade, np.ones(PIECES)] * _fade(age, end - 0.4, end)[:, None]
        self.paper.draw(
            _xy((centres[:, None] + turned).ravel()),
            quads(PIECES),
            color=colors.repeat(4, axis=0),
            place=np.c_[offsets.reshape(-1, 2), halves.repeat(4, axis=0)],
        )


def _begin(gesture: str, hand: Hand, scene: Scene) -> Reaction:
    x, y, *_ = gestures.anchor(hand, "thumb_tip" if gesture == gestures.THUMBS_UP else "index_tip")
    noses = [float(face.landmarks[1, 0]) for face in scene.faces]
    nearest = min(noses, key=lambda nose: abs(nose - x), default=scene.width - x)
    start = -STILL_AGE if scene.time is None else scene.time
    return Reaction(gesture, start, complex(x, y), 1 if x > nearest else -1, int(abs(x + y)))


def _fade(age: float, start: float | Floats, end: float | Floats) -> Pixels:
    return np.asarray(np.clip((end - age) / (end - start), 0, 1))


def _xy(points: Pixels) -> Floats:
    return np.column_stack([points.real, points.imag])
