"""An immutable, validated graph of named quantized layers, and its builder."""

from .builder import Builder
from .graph import Model
from .layers import Conv, Dense, Layer, MaxPool, Weighted
from .tensor import CLASS, Array, Tensor, format_shape
from .window import Window

__all__ = [
    "CLASS",
    "Array",
    "Builder",
    "Conv",
    "Dense",
    "Layer",
    "MaxPool",
    "Model",
    "Tensor",
    "Weighted",
    "Window",
    "format_shape",
]
