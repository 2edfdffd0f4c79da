"""Faults in the order of values."""

from functools import partial

import numpy as np

from ....model import Array
from ....model.layers import OPERATORS
from ....reference.arithmetic import WEIGHTED
from ..scene import Scene, forms
from .padding import WINDOWED


def _to_chw(batch: Array, shape: tuple[int, ...]) -> Array:
    return np.moveaxis(batch.reshape(-1, *shape[-3:]), -1, 1).reshape(batch.shape)


def _from_chw(batch: Array, shape: tuple[int, ...]) -> Array:
    *space, channels = shape[-3:]
    return np.moveaxis(batch.reshape(-1, channels, *space), 1, -1).reshape(batch.shape)


def _reading(scene: Scene) -> Array:
    return scene.run(_from_chw(scene.input, scene.input_shape))


def _given_chw(scene: Scene) -> Array:
    return scene.run(_to_chw(scene.input, scene.input_shape))


def _writing(scene: Scene, codes: Array | None = None) -> Array:
    return _to_chw(scene.expected if codes is None else codes, scene.layer.output.shape)


def _weights_in(order: tuple[int, ...], stored: bool, scene: Scene) -> Array | None:
    """They are stored in this order and read in the right one, or the reverse."""
    weights = scene.layer.weights
    if weights.ndim != len(order):
        return None
    if stored:
        return scene.run(weights=weights.transpose(order).reshape(weights.shape))
    as_read = weights.reshape([weights.shape[axis] for axis in order])
    return scene.run(weights=as_read.transpose(np.argsort(order)))


def _flipped(axes: tuple[int, ...], scene: Scene) -> Array:
    return scene.run(weights=np.flip(scene.layer.weights, axes))


_ORDERS: dict[str, list[tuple[int, ...]]] = {
    "with the output channel last": [(1, 0), (1, 2, 0), (1, 2, 3, 0)],
    "in PyTorch's OIHW order": [(0, 3, 1, 2)],
    "with kernel rows and columns swapped": [(0, 2, 1), (0, 2, 1, 3)],
    "with input and output channels swapped": [(3, 1, 2, 0)],
}
_HWC = "Keep activations in HWC order, or give the tap or dump the layout CHW."
FAULTS = [
    *forms("chw-order", _HWC, OPERATORS, ("writes its output in CHW order", _writing), local=False),
    *forms(
        "chw-order",
        _HWC,
        (*WINDOWED, "dense", "reshape"),
        ("flattens or is given its input in CHW order", _given_chw),
        ("reads its HWC input as CHW", _reading),
        ("reads and writes CHW, on HWC data", lambda scene: _writing(scene, _reading(scene))),
        local=False,
    ),
    *forms(
        "weights-transposed",
        "Store the weights in the order that the kernel reads them.",
        WEIGHTED,
        *(
            (f"{verb} its weights {words}", partial(_weights_in, order, verb == "holds"))
            for words, orders in _ORDERS.items()
            for order in orders
            for verb in ("holds", "reads")
        ),
    ),
    *forms(
        "kernel-flipped",
        "A network's convolution is a correlation: do not mirror the kernel.",
        ("conv", "depthwise"),
        ("flips the kernel", partial(_flipped, (1, 2))),
        ("flips the kernel's rows", partial(_flipped, (1,))),
        ("flips the kernel's columns", partial(_flipped, (2,))),
    ),
]
