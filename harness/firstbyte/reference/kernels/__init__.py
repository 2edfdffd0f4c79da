"""One kernel an operator, a module for each family."""

from collections.abc import Callable
from typing import Any

from ...model import Array, Layer
from ...model.layers import Quantize, Weighted
from ..rounding import Lanes, Rounding
from . import activation, elementwise, movement, neurons, pooling, softmax, weighted
from .base import Kernel

Formula = Callable[[Any], Kernel]
"""Makes the kernel of a layer, where an arithmetic has a way of its own to compute it."""

_KERNELS: dict[str, Callable[[Any, Rounding], Kernel]] = {
    "conv": weighted.weighted,
    "depthwise": weighted.weighted,
    "dense": weighted.weighted,
    "neurons": neurons.neurons,
    "max_pool": pooling.max_pool,
    "average_pool": pooling.average_pool,
    "mean": pooling.mean,
    "reduce_max": pooling.reduce_max,
    "add": elementwise.add,
    "sub": elementwise.add,
    "mul": elementwise.mul,
    "quantize": elementwise.quantize,
    "activation": activation.activation,
    "softmax": softmax.softmax,
    "reshape": movement.reshape,
    "transpose": movement.transpose,
    "slice": movement.slice_,
    "pad": movement.pad,
    "space_to_batch": movement.space_to_batch,
    "batch_to_space": movement.batch_to_space,
    "concat": movement.concat,
}


def make_kernel(layer: Layer, rule: Rounding | Formula) -> Kernel:
    if isinstance(rule, Lanes) and not isinstance(layer, Weighted | Quantize):
        # The other kernels may round a table of codes, which has no channels.
        vector, scalar = make_kernel(layer, rule.vector), make_kernel(layer, rule.scalar)
        return lambda *batches: rule.blend(vector(*batches), scalar(*batches))
    kernel = _KERNELS[layer.op](layer, rule) if isinstance(rule, Rounding) else rule(layer)
    return lambda *batches: kernel(*batches).reshape(len(batches[0]), *layer.output.shape)


def first_maximum(outputs: Array) -> Array:
    """The class of each input in a batch."""
    return outputs.reshape(len(outputs), -1).argmax(axis=1)
