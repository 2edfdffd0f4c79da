"""Where 32-bit kernels leave the result undefined."""

import numpy as np

from ...model import Layer
from ...model.layers import Weighted
from ...model.tensor import code_range
from ...reference.parameters import weighted_ratios


def can_overflow(layer: Layer) -> bool:
    """Whether some input takes an accumulator past 32 bits, before or after its left shift."""
    if not isinstance(layer, Weighted):
        return False
    (source,), channels = layer.inputs, len(layer.bias)
    reach = max(abs(code - source.zero_point) for code in code_range(source.dtype))
    weights = np.abs(layer.weights.reshape(channels, -1).astype(int) - layer.weight_zero_point)
    largest = np.abs(layer.bias.astype(int)) + reach * weights.sum(axis=1)
    gains = 1 if layer.integer else np.maximum(2 * weighted_ratios(layer), 1)
    return bool((largest * gains >= 2**31).any())
