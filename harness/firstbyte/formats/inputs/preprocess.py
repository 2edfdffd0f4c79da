"""From what users keep, pixels or real values, to an input's codes. Each step is put into words."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ...errors import FirstbyteError, unknown
from ...model import Array, Tensor
from ...model.tensor import code_range

Resize = Literal["stretch", "crop"]
Convert = Callable[[Array], Array]

# The scales and zero points at which 256 pixel values are the 256 codes: real values from 0 to 1,
# from 0 to 255, and from −1 to 1.
_PIXEL_RANGES = (1 / 255, -128), (1, -128), (2 / 255, -1), (2 / 255, 0)


@dataclass(frozen=True, kw_only=True)
class Preprocessing:
    """real = (value − mean) / std, each one number or one for each channel."""

    mean: float | Sequence[float] | None = None
    std: float | Sequence[float] | None = None
    resize: Resize | None = None

    def __post_init__(self) -> None:
        if self.resize not in (None, "stretch", "crop"):
            raise unknown("way to resize", self.resize, ["stretch", "crop"])

    def converter(self, first: Array, tensor: Tensor) -> tuple[Convert, str]:
        """For batches like this first one, in the tensor's shape. Returns the words too."""
        if self.mean is not None or self.std is not None:
            return self._normalizer(first, tensor)
        if first.dtype.kind == "f":
            _check_fit(first, tensor)
            return tensor.quantize, "real values, quantized with the input's scale"
        if first.dtype != np.uint8 or tensor.dtype != "int8":
            return lambda batch: _codes(batch, tensor), ""
        for scale, zero_point in _PIXEL_RANGES:
            if math.isclose(tensor.scale, scale, rel_tol=0.01) and tensor.zero_point == zero_point:
                return lambda pixels: (pixels ^ 128).view(np.int8), "codes = pixel − 128"
        raise FirstbyteError(f"it holds pixels, but {_takes(tensor)}\n{_ASK}")

    def _normalizer(self, first: Array, tensor: Tensor) -> tuple[Convert, str]:
        mean = np.array(0 if self.mean is None else self.mean, np.float32, ndmin=1)
        std = np.array(1 if self.std is None else self.std, np.float32, ndmin=1)
        if not (np.isfinite([*mean, *std]).all() and (std > 0).all()):
            raise FirstbyteError("--mean must be finite, and --std above 0.")
        channels = tensor.shape[axis := channel_axis(tensor)]
        if not {len(mean), len(std)} <= {1, channels}:
            raise FirstbyteError(f"give --mean and --std one number, or {channels}.")
        # As in torchvision, deviations below 1 are of pixels that run from 0 to 1.
        unit = np.float32(255 if first.dtype == np.uint8 and std.max() < 1 else 1)

        def real(batch: Array) -> Array:
            values = np.moveaxis(batch.astype(np.float32) / unit, axis, -1)
            return np.moveaxis((values - mean) / std, -1, axis)

        _check_fit(real(first), tensor)
        words = (
            f"real = ({'pixel / 255' if unit > 1 else 'value'} − {_listed(mean)}) / {_listed(std)}"
        )
        return lambda batch: tensor.quantize(real(batch)), words


def channel_axis(tensor: Tensor) -> int:
    """Models that come from PyTorch take their images channels first."""
    first = len(tensor.shape) == 3 and tensor.shape[0] in (1, 3) and tensor.shape[-1] > 4
    return -3 if first else -1


_ASK = (
    "Say how they were prepared in training, as real = (pixel − mean) / std: for ImageNet, often "
    "--mean 0.485,0.456,0.406 --std 0.229,0.224,0.225, or --mean 127.5 --std 127.5."
)


def _takes(tensor: Tensor) -> str:
    low, high = tensor.dequantize(code_range(tensor.dtype))
    return f"{tensor.name} takes real values from {low:.4g} to {high:.4g}."


def _check_fit(real: Array, tensor: Tensor) -> None:
    """Values in the wrong units would saturate, and a check on those would see next to nothing."""
    low, high = tensor.dequantize(code_range(tensor.dtype))
    if np.nanmax(np.abs(real - (low + high) / 2), initial=0) > 8 * (high - low):
        raise FirstbyteError(
            f"its real values run from {real.min():.4g} to {real.max():.4g}, but {_takes(tensor)}\n"
            f"Codes must be given as integers. Are they pixels? {_ASK}"
        )


def _codes(batch: Array, tensor: Tensor) -> Array:
    low, high = code_range(tensor.dtype)
    if not low <= batch.min() <= batch.max() <= high:
        raise FirstbyteError(
            f"the values run from {batch.min()} to {batch.max()}, but {tensor.name} takes "
            f"{tensor.dtype} codes, {low} to {high}. Pixels need --mean and --std, or uint8."
        )
    return batch.astype(tensor.dtype, order="C")


def _listed(values: Array) -> str:
    text = ", ".join(f"{value:g}" for value in values)
    return f"[{text}]" if len(values) > 1 else text
