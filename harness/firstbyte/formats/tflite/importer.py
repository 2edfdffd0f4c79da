"""A .tflite file as a model, with a layer for each tensor that its operators compute."""

from collections import Counter

import numpy as np

from ...errors import FirstbyteError, about
from ...model import Model, Origin, Tensor
from ...model.layers import AnyLayer
from . import flatbuffer
from .folding import INDEX_TYPES, fold, folds
from .graph import Graph, Operator
from .lowering import LOWERINGS
from .moving import MOVES
from .node import Node, Unsupported, activation

_LOWERINGS = {**LOWERINGS, **MOVES}
_WEIGHTED = ("CONV_2D", "DEPTHWISE_CONV_2D", "FULLY_CONNECTED")
_CODES = ("int8", "uint8")
_MALFORMED = (ValueError, IndexError, TypeError, ArithmeticError)
"""What numpy and Python raise on shapes, axes and options that make no sense."""


def from_tflite(file: bytes, name: str) -> Model:
    graph = flatbuffer.read(file)
    inputs, outputs, edges = _quantized_edges(graph)
    activations: dict[int, Tensor] = {}
    nodes = [Node(graph, n, activations) for n in range(len(graph.operators)) if n not in edges]

    constants = {-1, *(i for i, tensor in enumerate(graph.tensors) if tensor.data is not None)}
    folded, refused = set[int](), Counter[str]()
    for node in nodes:
        if folds(node, constants):
            folded.add(node.number)
            constants.update(node.operator.outputs)
        elif problem := _problem(node.operator, graph):
            refused[problem] += 1
    refused.update(
        f"an input of {graph.tensors[i].dtype}"
        for i in inputs
        if not refused and graph.tensors[i].dtype not in _CODES
    )
    _refuse(refused)

    layers: list[AnyLayer] = []
    place = "an input"
    try:
        for slot, index in enumerate(inputs):
            label = f"input_{slot}" if len(inputs) > 1 else "input"
            activations[index] = activation(label, graph.tensors[index])
        for node in nodes:
            place = node.operator.name
            with about(f"operator {node.number}, {place}", *_MALFORMED):
                if node.number in folded:
                    fold(node)
                else:
                    made = _LOWERINGS[place](node)
                    layers += made if isinstance(made, list) else [made]
    except Unsupported as form:
        _refuse(Counter([f"{place} {form}"]))

    names = [activations[i].name for i in outputs if i in activations and i not in inputs]
    if not names:
        raise FirstbyteError("no operator computes its outputs from its inputs.")
    origin = Origin(np.frombuffer(file, np.uint8), {t.name: i for i, t in activations.items()})
    sources = tuple(activations[index] for index in inputs)
    return Model(name, sources, tuple(layers), tuple(names), "tflm", origin)


def _quantized_edges(graph: Graph) -> tuple[list[int], list[int], set[int]]:
    """The inputs and outputs as codes, and the operators that convert them from and to float."""
    inputs, outputs, edges = list(graph.inputs), list(graph.outputs), set()
    for number, operator in enumerate(graph.operators):
        if len(operator.inputs) == len(operator.outputs) == 1:
            (source,), (result,) = operator.inputs, operator.outputs
            types = graph.tensors[source].dtype, graph.tensors[result].dtype
            if operator.name == "QUANTIZE" and types[0] == "float32" and source in inputs:
                inputs[inputs.index(source)] = result
                edges.add(number)
            elif operator.name == "DEQUANTIZE" and types[0] in _CODES and result in outputs:
                outputs[outputs.index(result)] = source
                edges.add(number)
    return inputs, outputs, edges


def _problem(operator: Operator, graph: Graph) -> str | None:
    if operator.name not in (*_LOWERINGS, "DEQUANTIZE"):
        return operator.name
    types = {graph.tensors[index].dtype for index in operator.inputs if index >= 0}
    types = types - set(INDEX_TYPES) | {graph.tensors[index].dtype for index in operator.outputs}
    if operator.name in _LOWERINGS and types <= set(_CODES):
        return None
    hybrid = operator.name in _WEIGHTED and "float32" in types and types & set(_CODES)
    others = " and ".join(sorted(types - set(_CODES) or types))
    return f"{operator.name} on {others}" + " with 8-bit weights (hybrid)" * bool(hybrid)


def _refuse(problems: Counter[str]) -> None:
    if problems:
        lines = [
            f"  {each}" + f" ({count} times)" * (count > 1) for each, count in problems.items()
        ]
        raise FirstbyteError(
            "\n".join(
                [
                    "firstbyte does not support:",
                    *lines,
                    "It runs fully quantized int8 or uint8 networks, as the converter makes them",
                    "from a representative data set, before any vendor's compiler.",
                ]
            )
        )
