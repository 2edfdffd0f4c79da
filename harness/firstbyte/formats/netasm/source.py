"""What a source says, once its names are resolved."""

from dataclasses import dataclass

from ...errors import FirstbyteError
from ...spi.networks import Neuron, Shape


@dataclass(frozen=True)
class DenseSource:
    shapes: list[Shape]
    lines: list[int]
    """Where each layer is declared."""


@dataclass(frozen=True)
class GraphSource:
    inputs: int
    neurons: list[Neuron]
    """In the order of their ids, so with the outputs last."""
    outputs: int
    lines: list[int]
    """Where each neuron is declared."""


Source = DenseSource | GraphSource


def error(line: int, cause: str) -> FirstbyteError:
    return FirstbyteError(f"line {line}: {cause}.")
