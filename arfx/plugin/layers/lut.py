"""A colour grade from a .cube file, applied to the signal as an editor would."""

import numpy as np

from arfx.geometry import Floats
from arfx.media.frame import Frame
from arfx.plugin.cube import Table, read_cube
from arfx.plugin.layer_tables import Lut
from arfx.plugin.layers.base import Layer
from arfx.render.canvas import Canvas
from arfx.resources import SHADERS
from arfx.scene import Scene

_CURVE_SAMPLES = 4096


class LutLayer(Layer[Lut]):
    def setup(self, canvas: Canvas) -> None:
        cube = read_cube(self.file(self.table.file))
        defines, textures = {}, {}
        if curves := cube.curves:
            # Resampled over the 0 to 1 that footage spans, whatever the table's own domain.
            signal = np.linspace(0, 1, _CURVE_SAMPLES)
            inputs = np.linspace(curves.low, curves.high, len(curves.values)).T
            rows = [np.interp(signal, *pair) for pair in zip(inputs, curves.values.T, strict=True)]
            textures["curves"] = canvas.gl.texture(
                (_CURVE_SAMPLES, 1), 4, _texels(np.transpose(rows)), dtype="f4"
            )
            defines["CURVE_SAMPLES"] = f"{_CURVE_SAMPLES}.0"
        self._shader = canvas.shader(SHADERS / "lut.frag", defines=defines | _place(cube.lattice))
        self._shader.set(**textures)
        if lattice := cube.lattice:
            size = lattice.values.shape[:3]
            volume = canvas.gl.texture3d(size, 4, _texels(lattice.values), dtype="f4")
            volume.repeat_x = volume.repeat_y = volume.repeat_z = False
            self._shader.set(lattice=volume)

    def process(self, frame: Frame, scene: Scene) -> tuple[Frame, Scene]:
        if not (strength := self.number(self.table.strength)):
            return frame, scene
        self._shader.set(strength=strength)
        return self.canvas.filtered(frame, self._shader), scene


def _texels(values: Floats) -> bytes:
    return np.insert(values, 3, 1, axis=-1).astype(np.float32).tobytes()


def _place(lattice: Table | None) -> dict[str, str]:
    """From a signal to texture coordinates, which put the first and last nodes at texel centres."""
    if lattice is None:
        return {}
    size = len(lattice.values)
    scale = (size - 1) / size / (lattice.high - lattice.low)
    offset = 0.5 / size - lattice.low * scale
    return {"SCALE": f"vec3{tuple(scale.tolist())}", "OFFSET": f"vec3{tuple(offset.tolist())}"}
