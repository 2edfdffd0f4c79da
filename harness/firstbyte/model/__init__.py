"""An immutable, validated graph of named quantized layers, and its builder."""

from .builder import Builder
from .graph import Model, Origin
from .layers import Layer
from .tensor import CLASS, Array, Tensor, format_shape
from .window import Window

__all__ = [
    "CLASS",
    "Array",
    "Builder",
    "Layer",
    "Model",
    "Origin",
    "Tensor",
    "Window",
    "format_shape",
]
