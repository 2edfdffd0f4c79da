"""Integer sums of products through BLAS, in a float type that provably holds them."""

import numpy as np

from ..model import Array
from ..model.layers import Conv, Depthwise, Weighted
from ..model.tensor import code_range
from .windows import im2col


class Accumulator:
    """bias + Σ (x − zero point) × weight, wrapping at 32 bits, with a column for each channel.

    It is computed as Σ x × weight + offset, where offset = bias − zero point × Σ weight.
    """

    def __init__(self, layer: Weighted) -> None:
        (source,), self._layer = layer.inputs, layer
        matrix = layer.weights.reshape(len(layer.bias), -1).astype(np.int16)
        matrix -= layer.weight_zero_point
        bias = 0 if layer.integer and layer.integer.bias_after else layer.bias
        offsets = bias - source.zero_point * matrix.sum(axis=1, dtype=np.int64)

        # BLAS may add the products in any order, so every partial sum must be exact. float32
        # holds the integers up to 2**24. float64 always serves: a tensor has at most 2**26
        # values, and a product is below 2**16 × 2**8.
        largest_code = max(map(abs, code_range(source.dtype)))
        reach = largest_code * np.abs(matrix).sum(axis=1, dtype=np.int64)
        self.dtype: type = np.float32 if reach.max() <= 2**24 else np.float64
        self._weights: Array = matrix.astype(self.dtype).T

        stays_float = (reach + np.abs(offsets)).max() <= 2**24
        self._offsets = offsets.astype(np.float32 if stays_float else np.int32)

    def rows(self, codes: Array) -> Array:
        """Of a dense layer's rows of codes."""
        return self._add_offsets(codes.astype(self.dtype, copy=False) @ self._weights)

    def windows(self, taps: Array) -> Array:
        """Of [image, row, column, kernel row, kernel column, channel], in this object's `dtype`."""
        layer = self._layer
        if isinstance(layer, Depthwise):
            filters = self._weights.reshape(*taps.shape[3:], layer.multiplier)
            sums = np.einsum("nyxijc,ijcm->nyxcm", taps, np.ascontiguousarray(filters))
            return self._add_offsets(sums.reshape(-1, len(layer.bias)))
        assert isinstance(layer, Conv)
        groups = zip(
            np.split(taps, layer.groups, -1), np.split(self._weights, layer.groups, -1), strict=True
        )
        products = [im2col(inputs) @ weights for inputs, weights in groups]
        return self._add_offsets(np.hstack(products) if layer.groups > 1 else products[0])

    def _add_offsets(self, sums: Array) -> Array:
        if self._offsets.dtype == np.int32:
            sums = sums.astype(np.int64).astype(np.int32)
        sums += self._offsets
        return sums
