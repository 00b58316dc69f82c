"""Small pictures that stream from an anchor and stay behind in the room as the head moves on."""

import numpy as np

from arfx.geometry import Floats, transform
from arfx.plugin.anchors import anchor_matrix
from arfx.plugin.layer_tables import Particles
from arfx.plugin.layers.base import Layer
from arfx.plugin.picture import Picture
from arfx.render.canvas import Canvas
from arfx.render.shapes import smoothstep
from arfx.scene import Face, Hand, Scene

MAX_PARTICLES = 1000
# Size and spin are shares of the declared ones.
_PARTICLE = np.dtype(
    [("place", "3f8"), ("velocity", "3f8"), ("age", "f8")]
    + [(name, "f8") for name in ("size", "spin", "hue")]
)


class _Emitter:
    owed = 0.0  # the part of a particle left over from the last frame
    count = 0


class ParticlesLayer(Layer[Particles]):
    def setup(self, canvas: Canvas) -> None:
        self._picture = Picture(canvas, self.file(self.table.image))
        self._restart()

    def _restart(self) -> None:
        """With the same seed, so that a still does not depend on the pictures before it."""
        self._random = np.random.default_rng(0)
        self._alive = np.zeros(0, _PARTICLE)

    def draw(self, canvas: Canvas, scene: Scene) -> None:
        table = self.table
        if scene.cut or scene.time is None:
            self._restart()
        life = max(self.number(table.life), 1e-3)
        self._fly(self._alive, np.full(len(self._alive), self.elapsed))
        # A still shows the stream as if it had been running all along.
        seconds = life if scene.time is None else self.elapsed
        born = [self._emit(owner, seconds) for owner in self.owners(scene, table.anchor)]
        alive = np.concatenate([self._alive, *born])
        alive = alive[(alive["age"] < life) & (alive["place"][:, 2] < -0.05)]
        self._alive = alive = alive[-MAX_PARTICLES:]
        if not len(alive):
            return
        share = alive["age"] / life
        sizes = alive["size"] * smoothstep(-0.03, 0.15, share) * self.number(table.size) / 1000
        hues = (0.5 + 0.5 * np.cos(alive["hue"][:, None] - 2 * np.pi * np.arange(3) / 3)) ** 2
        tints = self.color(table.tint) * smoothstep(1, 0.7, share)[:, None]
        tints[:, :3] *= 1 + (hues - 1) * self.number(table.rainbow)
        canvas.sprites(
            self._picture.at(scene.time),
            canvas.camera.project(alive["place"]),
            sizes * canvas.camera.focal / -alive["place"][:, 2],
            alive["spin"] * np.radians(self.number(table.spin)) * (alive["age"] + 0.5),
            tints,
        )

    def _emit(self, owner: Face | Hand, seconds: float) -> np.ndarray:
        table, random, emitter = self.table, self._random, self.state(owner, _Emitter)
        whole, emitter.owed = divmod(emitter.owed + max(self.number(table.rate), 0) * seconds, 1)
        born = np.zeros(count := min(int(whole), MAX_PARTICLES), _PARTICLE)
        if count:
            placed = anchor_matrix(owner, self.canvas.camera, table.anchor)
            scatter = random.uniform(-1, 1, (count, 3)) * self.numbers(table.scatter)
            spread = random.normal(0, 0.6, (count, 3)) * self.number(table.spread)
            starts = self.numbers(table.offset) + scatter
            velocities = self.numbers(table.velocity) + spread
            if table.mirror:
                other = slice(emitter.count % 2, None, 2)
                starts[other, 0] *= -1
                velocities[other, 0] *= -1
            emitter.count += count
            born["place"] = transform(placed, starts / 1000)
            born["velocity"] = velocities @ placed[:3, :3].T / 1000
            born["size"], born["spin"], born["hue"] = random.uniform(
                (0.6, -1, 0), (1.2, 1, 2 * np.pi), (count, 3)
            ).T
            self._fly(born, random.uniform(0, seconds, count))
        return born

    def _fly(self, particles: np.ndarray, seconds: Floats) -> None:
        gained = np.outer(seconds, (0, -self.number(self.table.gravity) / 1000, 0))
        particles["place"] += (particles["velocity"] + gained / 2) * seconds[:, None]
        particles["velocity"] += gained
        particles["age"] += seconds
