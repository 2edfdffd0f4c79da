"""Integer sums of products through BLAS, in a float type that provably holds them."""

import numpy as np

from ..model import Array, Weighted
from ..model.tensor import code_range


class Accumulator:
    """bias + Σ (x − zero point) × weight, wrapping at 32 bits."""

    def __init__(self, layer: Weighted) -> None:
        matrix = layer.weights.reshape(len(layer.weights), -1)
        self._zero_point = layer.inputs[0].zero_point
        self._bias = layer.bias

        # BLAS may add the products in any order, so every partial sum must be exact. None is
        # further from 0 than the sum of all products that can be positive, or negative.
        low, high = (code - self._zero_point for code in code_range(layer.inputs[0].dtype))
        positive = matrix.clip(min=0).sum(axis=1, dtype=np.int64)
        negative = matrix.clip(max=0).sum(axis=1, dtype=np.int64)
        reach = np.maximum(high * positive + low * negative, -low * positive - high * negative)

        # float64 always serves: the largest tensor has 2**26 taps, each under 2**16 × 2**7.
        self._float = np.float32 if reach.max() <= 2**24 else np.float64
        self._bias_fits = (reach + np.abs(self._bias, dtype=np.int64)).max() <= 2**24
        self._weights = np.ascontiguousarray(matrix.T, self._float)

    def centre(self, codes: Array) -> Array:
        """Subtract the input's zero point."""
        centred: Array = codes.astype(self._float)
        centred -= self._zero_point
        return centred

    def __call__(self, centred: Array) -> Array:
        """One row of accumulators for each patch in `centred`."""
        sums: Array = centred.reshape(-1, len(self._weights)) @ self._weights
        if self._bias_fits:
            sums += self._bias.astype(np.float32)
            return sums
        wrapped: Array = (sums.astype(np.int64) + self._bias).astype(np.int32)
        return wrapped
