"""Running a TensorFlow Lite network on LiteRT."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from threading import Lock

import flatbuffers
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


def cut(contents: bytes, inputs: Sequence[int], outputs: Sequence[int]) -> bytes:
    """The part of a network that lies between some of its tensors, as a network of its own."""
    from ai_edge_litert.schema_py_generated import ModelT

    model = ModelT.InitFromPackedBuf(contents, 0)
    graph = model.subgraphs[0]
    needed, kept = set(outputs), []
    for operator in reversed(graph.operators):
        if needed.intersection(operator.outputs).difference(inputs):
            needed.update(operator.inputs)
            kept.append(operator)
    graph.inputs, graph.outputs, graph.operators = list(inputs), list(outputs), kept[::-1]

    # LiteRT refuses a file that so much as lists an operator it lacks.
    codes = sorted({operator.opcodeIndex for operator in kept})
    model.operatorCodes = [model.operatorCodes[code] for code in codes]
    for operator in kept:
        operator.opcodeIndex = codes.index(operator.opcodeIndex)
    model.signatureDefs = None

    builder = flatbuffers.Builder(len(contents) + (1 << 16))
    builder.Finish(model.Pack(builder), file_identifier=b"TFL3")
    return bytes(builder.Output())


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
