"""Choosing scales and zero points."""

from typing import NamedTuple

import numpy as np

from ..model import Array


def activation_scale(values: Array) -> tuple[float, int]:
    """The scale and zero point that span the values, widened so that 0 is exact."""
    low, high = min(float(values.min()), 0.0), max(float(values.max()), 0.0)
    scale = (high - low) / 255 or 1.0
    return scale, round(-128 - low / scale)


class Parameters(NamedTuple):
    weights: Array
    bias: Array
    scales: Array


def quantize_parameters(
    weights: Array, bias: Array, input_scale: float, *, per_channel: bool
) -> Parameters:
    """Symmetric int8 weights, and int32 biases at input scale × weight scale."""
    rows, bias = weights.reshape(len(weights), -1).astype(np.float64), bias.astype(np.float64)
    # A channel whose weights have decayed to nothing still needs a scale that holds its bias.
    scales = np.maximum(np.abs(rows).max(axis=1) / 127, np.abs(bias) / input_scale / 2**30)
    if not per_channel:
        scales = scales.max(keepdims=True)
    scales = scales.clip(min=np.finfo(np.float32).tiny).astype(np.float32)
    return Parameters(
        np.round(rows / scales[:, None]).astype(np.int8).reshape(weights.shape),
        np.round(bias / input_scale / scales).astype(np.int32),
        scales,
    )
