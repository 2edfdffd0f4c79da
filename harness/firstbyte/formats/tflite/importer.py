"""A .tflite file as a model, with a layer for each tensor that its operators compute."""

from collections import Counter
from contextlib import suppress

import numpy as np

from ...errors import FirstbyteError, about
from ...model import Model, Origin, Tensor
from ...model.graph import MAX_LAYERS, MAX_WEIGHT_BYTES, require_within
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

    refused = Counter[str]()
    for slot, index in enumerate(inputs):
        stored = graph.tensors[index]
        if any(stored.free_axes):
            refused["an input whose size is left open, other than its batch"] += 1
        if stored.dtype not in _CODES or not len(stored.scales) == len(stored.zero_points) == 1:
            refused[f"an input of {stored.dtype} that is not quantized to 8 bits"] += 1
        else:
            activations[index] = activation(f"input_{slot}" if len(inputs) > 1 else "input", stored)
    layers = _lowered(graph, nodes, refused)
    _refuse(refused)

    names = [activations[i].name for i in outputs if i in activations and i not in inputs]
    if not names:
        raise FirstbyteError("no operator computes its outputs from its inputs.")
    origin = Origin(np.frombuffer(file, np.uint8), {t.name: i for i, t in activations.items()})
    sources = tuple(activations[index] for index in inputs)
    return Model(name, sources, tuple(layers), tuple(names), "tflm", origin)


def _lowered(graph: Graph, nodes: list[Node], refused: Counter[str]) -> list[AnyLayer]:
    """It goes on past whatever it refuses, so that one message can list it all."""
    constants = {-1, *(i for i, tensor in enumerate(graph.tensors) if tensor.data is not None)}
    layers: list[AnyLayer] = []
    require_within(MAX_WEIGHT_BYTES, sum(map(_constant_bytes, nodes)), "bytes of weights")
    weight_bytes = 0
    for node in nodes:
        name = node.operator.name
        weight_bytes += _constant_bytes(node)  # again, as folding makes more constants
        require_within(MAX_WEIGHT_BYTES, weight_bytes, "bytes of weights or more")
        require_within(MAX_LAYERS, len(layers), "layers or more")
        try:
            with about(f"operator {node.number}, {name}", *_MALFORMED):
                if folds(node, constants):
                    constants.update(node.operator.outputs)
                    fold(node)
                elif problem := _problem(node.operator, graph):
                    refused[problem] += 1
                else:
                    made = _LOWERINGS[name](node)
                    layers += made if isinstance(made, list) else [made]
        except Unsupported as form:
            refused[f"{name} {form}"] += 1
        except FirstbyteError:
            if not refused:  # else it may only follow from what was refused
                raise
        for index in node.operator.outputs if refused else ():
            with suppress(Unsupported, FirstbyteError):
                node.activations.setdefault(index, activation("refused", graph.tensors[index]))
    return layers


def _constant_bytes(node: Node) -> int:
    """Operators may share a buffer, and each takes a copy."""
    held = (node.graph.tensors[index].data for index in node.operator.inputs if index >= 0)
    return sum(data.nbytes for data in held if data is not None)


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
                    "It runs the operators in docs/models.md, fully quantized to int8 or uint8",
                    "from a representative data set, before any vendor's compiler.",
                ]
            )
        )
