"""The builder's layers with weights, which are in the order of its `weight_layout`."""

from collections.abc import Sequence
from typing import Any, Self, Unpack

import numpy as np
from numpy.typing import ArrayLike

from ...errors import FirstbyteError
from ..layers import Conv, Dense, Depthwise
from ..tensor import Array, Tensor, format_shape
from .arguments import Padding, Size, whole, window_on
from .draft import Draft
from .layouts import conv_filters, dense_matrix, depthwise_filters
from .scaling import Scaling, check_keywords, weighted_fields


class WeightedDraft(Draft):
    def conv(
        self,
        name: str,
        weights: ArrayLike,
        bias: ArrayLike | None = None,
        *,
        stride: Size = 1,
        dilation: Size = 1,
        padding: Padding = "valid",
        groups: int = 1,
        source: str | None = None,
        **scaling: Unpack[Scaling],
    ) -> Self:
        image, filters = self.tensor(source), conv_filters(name, weights, self._layout)
        window = window_on(image, filters.shape[1:3], stride, dilation, padding)
        shape = window.output_shape(image, len(filters))
        if (reads := filters.shape[-1] * whole(groups)) != image.shape[-1]:
            raise FirstbyteError(
                f"{name}: in the weight_layout {self._layout!r}, weights of "
                f"{format_shape(np.shape(weights))} read {reads} channels, but "
                f"{image.name} is {format_shape(image.shape)}, channels last."
            )
        fields = self._fields(name, image, shape, filters, bias, scaling)
        return self.layer(Conv(**fields, window=window, groups=whole(groups)))

    def depthwise(
        self,
        name: str,
        weights: ArrayLike,
        bias: ArrayLike | None = None,
        *,
        stride: Size = 1,
        dilation: Size = 1,
        padding: Padding = "valid",
        source: str | None = None,
        **scaling: Unpack[Scaling],
    ) -> Self:
        image, filters = self.tensor(source), depthwise_filters(name, weights, self._layout)
        window = window_on(image, filters.shape[1:], stride, dilation, padding)
        shape = window.output_shape(image, len(filters))
        fields = self._fields(name, image, shape, filters, bias, scaling)
        return self.layer(Depthwise(**fields, window=window))

    def dense(
        self,
        name: str,
        weights: ArrayLike,
        bias: ArrayLike | None = None,
        *,
        source: str | None = None,
        **scaling: Unpack[Scaling],
    ) -> Self:
        """An image is read flat: in CHW order under the layout "oihw", else in HWC order."""
        vector = self.tensor(source)
        matrix = dense_matrix(name, weights, self._layout, vector)
        return self.layer(Dense(**self._fields(name, vector, [len(matrix)], matrix, bias, scaling)))

    def _fields(
        self,
        name: str,
        source: Tensor,
        shape: Sequence[int],
        weights: Array,
        bias: ArrayLike | None,
        scaling: Scaling,
    ) -> dict[str, Any]:
        check_keywords(name, scaling, Scaling)
        dtype, zero_point = scaling.get("dtype") or source.dtype, scaling.get("zero_point", 0)
        output = Tensor(name, tuple(shape), dtype, scaling.get("scale", 1), whole(zero_point))
        fields = weighted_fields(output, weights, bias, scaling)
        if not fields["integer"]:
            self._require_scales(name, [source])
        elif "scale" not in scaling:
            self._unscaled.add(name)
        return {"inputs": (source,), "output": output, **fields}
