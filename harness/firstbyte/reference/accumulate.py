"""Integer sums of products through BLAS, in a float type that provably holds them."""

import numpy as np

from ..model import Array
from ..model.layers import Conv, Dense, Depthwise, Weighted
from ..model.tensor import code_range
from .windows import im2col, output_rows, slide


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

        largest_sum = (reach + np.abs(offsets)).max()
        exact: type = np.float32 if largest_sum <= 2**24 else np.float64
        if largest_sum >= 2**31:
            exact = np.int32  # which wraps
        # For a whole row of outputs, since numpy is slow to broadcast along a short axis.
        columns = 1 if isinstance(layer, Dense) else layer.output.shape[-2]
        self._offsets = np.tile(offsets.astype(exact), columns)

        # A depthwise layer on one channel is an ordinary convolution.
        self.makes_patches = not isinstance(layer, Depthwise) or source.shape[-1] == 1
        if not self.makes_patches:
            self._weights = np.ascontiguousarray(np.tile(self._weights, columns))

    def rows(self, codes: Array) -> Array:
        """Of a dense layer's rows of codes."""
        return self._add_offsets(codes.astype(self.dtype, copy=False) @ self._weights)

    def taps(self, padded: Array) -> Array:
        """What `windows` takes, with an axis for the image and then for the output's row."""
        layer = self._layer
        assert isinstance(layer, Conv | Depthwise)
        if self.makes_patches:
            return slide(padded.astype(self.dtype), layer.window)
        assert isinstance(layer, Depthwise)
        repeated = padded.repeat(layer.multiplier, axis=-1) if layer.multiplier > 1 else padded
        return output_rows(repeated, layer.window, self.dtype)

    def windows(self, taps: Array) -> Array:
        if not self.makes_patches:
            filters = self._weights.reshape(taps.shape[2:])
            return self._add_offsets(np.einsum("nyijz,ijz->nyz", taps, filters))
        groups = self._layer.groups if isinstance(self._layer, Conv) else 1
        if groups == 1:
            return self._add_offsets(im2col(taps) @ self._weights)
        parts = zip(np.split(taps, groups, -1), np.split(self._weights, groups, -1), strict=True)
        return self._add_offsets(np.hstack([im2col(inputs) @ weights for inputs, weights in parts]))

    def _add_offsets(self, sums: Array) -> Array:
        if self._offsets.dtype == np.int32:
            sums = sums.astype(np.int64)
        rows = sums.astype(self._offsets.dtype, copy=False).reshape(-1, len(self._offsets))
        rows += self._offsets
        return rows.reshape(-1, len(self._layer.bias))
