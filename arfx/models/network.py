"""Running a TensorFlow Lite network on LiteRT."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Lock

import numpy as np
from ai_edge_litert.interpreter import Interpreter

from arfx.geometry import Floats, Pixels

_STDERR_LOCK = Lock()


class Network:
    """One network on the calling thread. A pool of threads would spin between frames."""

    def __init__(self, contents: bytes, value_range: tuple[float, float] = (0, 1)) -> None:
        with _stderr_closed():
            self._interpreter = Interpreter(model_content=contents, num_threads=1)
            self._interpreter.allocate_tensors()
        inputs = self._interpreter.get_input_details()
        outputs = self._interpreter.get_output_details()
        self.height, self.width = map(int, inputs[0]["shape"][1:3])
        self._low, self._step = value_range[0], np.float32(np.ptp(value_range) / 255)
        # Calling one of these gives a view of LiteRT's own memory. None may be held during `run`.
        self.inputs = [self._interpreter.tensor(tensor["index"]) for tensor in inputs]
        self.outputs = [self._interpreter.tensor(tensor["index"]) for tensor in outputs]

    def __call__(self, rgb: Pixels) -> list[Floats]:
        """The outputs, without their batch axis, for an 8-bit picture of the network's size."""
        self.feed(rgb)
        self.run()
        return [output()[0].copy() for output in self.outputs]

    def feed(self, rgb: Pixels) -> None:
        values = self.inputs[0]()[0]
        values[:] = rgb
        values *= self._step
        if self._low:
            values += self._low

    def run(self) -> None:
        self._interpreter.invoke()


@contextmanager
def _stderr_closed() -> Iterator[None]:
    """LiteRT announces its delegate from C++, and has no switch for that."""
    with _STDERR_LOCK, Path(os.devnull).open("wb") as nowhere:
        stderr = os.dup(2)
        os.dup2(nowhere.fileno(), 2)
        try:
            yield
        finally:
            os.dup2(stderr, 2)
            os.close(stderr)
