"""Rewriting a TensorFlow Lite file, without changing anything that it computes."""

from collections.abc import Sequence
from typing import Any

import flatbuffers
import numpy as np
from ai_edge_litert.schema_py_generated import BuiltinOperator, ModelT


def cut(contents: bytes, inputs: Sequence[int], outputs: Sequence[int]) -> bytes:
    """The part of a network that lies between some of its tensors, as a network of its own."""
    model = ModelT.InitFromPackedBuf(contents, 0)
    graph = model.subgraphs[0]
    needed, kept = set(outputs), []
    for operator in reversed(graph.operators):
        if needed.intersection(operator.outputs).difference(inputs):
            needed.update(operator.inputs)
            kept.append(operator)
    graph.inputs, graph.outputs, graph.operators = list(inputs), list(outputs), kept[::-1]
    _drop_unused(model, sorted(needed - {-1}))
    _widen_slopes(model)

    builder = flatbuffers.Builder(len(contents) + (1 << 18))
    builder.Finish(model.Pack(builder), file_identifier=b"TFL3")
    return bytes(builder.Output())


def _drop_unused(model: Any, tensors: list[int]) -> None:
    """LiteRT refuses a file that so much as lists an operator it lacks."""
    graph = model.subgraphs[0]
    codes = sorted({operator.opcodeIndex for operator in graph.operators})
    model.operatorCodes = [model.operatorCodes[code] for code in codes]
    graph.tensors = [graph.tensors[index] for index in tensors]
    renumbered = {-1: -1} | {old: new for new, old in enumerate(tensors)}  # -1 is "none"
    for user in [graph, *graph.operators]:
        user.inputs = [renumbered[index] for index in user.inputs]
        user.outputs = [renumbered[index] for index in user.outputs]
    for operator in graph.operators:
        operator.opcodeIndex = codes.index(operator.opcodeIndex)
    buffers = sorted({0} | {tensor.buffer for tensor in graph.tensors})  # 0 is the empty one
    model.buffers = [model.buffers[index] for index in buffers]
    for tensor in graph.tensors:
        tensor.buffer = buffers.index(tensor.buffer)
    model.signatureDefs = model.metadata = model.metadataBuffer = None


def _widen_slopes(model: Any) -> None:
    """Repeat each PReLU's slopes along a row. XNNPACK then makes a call a row, not one a pixel."""
    graph = model.subgraphs[0]
    sources = {operator.outputs[0]: operator.inputs[0] for operator in graph.operators}
    for operator in graph.operators:
        code = model.operatorCodes[operator.opcodeIndex]
        if max(code.builtinCode, code.deprecatedBuiltinCode) != BuiltinOperator.PRELU:
            continue
        values, slopes = operator.inputs
        # Half-precision slopes reach the operator through a DEQUANTIZE.
        stored = graph.tensors[sources.get(slopes, slopes)]
        _, _, width, channels = graph.tensors[values].shape
        buffer = model.buffers[stored.buffer]
        buffer.data = np.tile(buffer.data, width)
        stored.shape = graph.tensors[slopes].shape = [1, width, channels]
