"""Integer sums of products through BLAS, in a float type that provably holds them."""

import numpy as np

from ..model import Array
from ..model.layers import Weighted
from ..model.tensor import code_range


class Accumulator:
    """bias + Σ (x − zero point) × weight, wrapping at 32 bits.

    It is computed as Σ x × weight + offset, where offset = bias − zero point × Σ weight.
    """

    def __init__(self, layer: Weighted) -> None:
        (source,) = layer.inputs
        matrix = layer.weights.reshape(len(layer.weights), -1)
        offsets = layer.bias - source.zero_point * matrix.sum(axis=1, dtype=np.int64)

        # BLAS may add the products in any order, so every partial sum must be exact. float32
        # holds the integers up to 2**24. float64 always serves: a tensor has at most 2**26
        # values, and a product is at most 2**15 × 2**7.
        largest_code = max(map(abs, code_range(source.dtype)))
        reach = largest_code * np.abs(matrix, dtype=np.int16).sum(axis=1, dtype=np.int64)
        self.dtype: type = np.float32 if reach.max() <= 2**24 else np.float64
        self._weights: Array = matrix.astype(self.dtype).T

        stays_float = (reach + np.abs(offsets)).max() <= 2**24
        offsets = offsets.astype(np.float32 if stays_float else np.int32)
        # One for each output, since numpy is slow to broadcast along a short axis.
        self._offsets = np.tile(offsets, layer.output.size // len(offsets))

    def __call__(self, patches: Array) -> Array:
        """A row of accumulators for each row of codes, over a whole number of inputs."""
        sums: Array = patches.astype(self.dtype, copy=False) @ self._weights
        if self._offsets.dtype == np.int32:
            sums = sums.astype(np.int64).astype(np.int32)
        by_input = sums.reshape(-1, self._offsets.size)
        by_input += self._offsets
        return by_input.reshape(sums.shape)
