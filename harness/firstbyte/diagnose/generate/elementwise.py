"""Add, sub, mul, quantize, the activations and softmax."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar, get_args

import numpy as np
from msgspec.structs import replace

from ...model import Array, Tensor
from ...model.layers import Activation, Add, Binary, Constant, Mul, Quantize, Softmax, Sub
from ...model.layers.elementwise import Function
from ...model.tensor import code_range
from ...reference.kernels.base import ranked
from .draft import Draft

B = TypeVar("B", bound=Binary)


def add(draft: Draft) -> Add:
    return _binary(draft, Add, np.add)


def sub(draft: Draft) -> Sub:
    return _binary(draft, Sub, np.subtract)


def mul(draft: Draft) -> Mul:
    return _binary(draft, Mul, np.multiply)


def _binary(draft: Draft, kind: type[B], combine: Callable[[Array, Array], Array]) -> B:
    dice, first = draft.dice, draft.source(2000)
    form = dice.pick("equal", "equal", "channel", "any")
    shape = first.shape[-1:] if form == "channel" else first.shape
    if form == "any":  # either operand may be the one that is stretched
        shape = tuple(dice.pick(n, 1 if n > 1 else 3) for n in shape)
        shape = shape[dice.between(0, len(shape) - 1) :]
    second = draft.earlier(
        lambda tensor: (tensor.shape, tensor.dtype) == (shape, first.dtype)
    ) or draft.input(shape, first if dice.one_in(6) else None, first.dtype)

    inputs: tuple[Tensor, ...] = (first, second)[:: dice.pick(1, -1)]
    a, b = inputs
    constant, reals = None, {tensor: draft.real(tensor) for tensor in inputs}
    if first != second and dice.one_in(3):
        constant = Constant(second, draft.codes[second.name][0], first=a == second)
        inputs, reals[second] = (first,), reals[second][:1]
    real = combine(*(ranked(reals[tensor], len(first.shape)) for tensor in (a, b)))
    unit = a.scale * b.scale if kind is Mul else max(a.scale, b.scale) * 2**-19
    if np.ptp(real) == 0:  # as in x − x, where any scale fits
        real = real + first.scale
    output = draft.fitted(kind.__name__.lower(), real, first.dtype, unit)
    return kind(inputs, output, constant, clamp=draft.clamp(output))


def quantize(draft: Draft) -> Quantize:
    source = draft.source()
    dtype = draft.dice.pick(source.dtype, *draft.bytes)
    if draft.dice.one_in(6):  # the same codes, or those of the other type
        shift = code_range(dtype)[0] - code_range(source.dtype)[0]
        same = dtype, source.scale, source.zero_point + shift
        return Quantize((source,), draft.output("quantize", source.shape, *same))
    return Quantize((source,), draft.fitted("quantize", draft.real(source), dtype, source.scale))


def activation(draft: Draft) -> Activation:
    dice = draft.dice
    function, source = dice.pick(*get_args(Function)), draft.source(1000)
    x, low = draft.real(source), code_range(source.dtype)[0]
    if function in ("logistic", "tanh"):
        fixed = (1 / 256, low) if function == "logistic" else (1 / 128, low + 128)
        if dice.one_in(2):
            output = draft.output(function, source.shape, source.dtype, *fixed)
            return Activation((source,), output, function)
        # The last bits of an exponential show only beside a step.
        own = draft.input((129,), like=source)
        output = draft.output(function, own.shape, own.dtype, *fixed)
        return draft.tuned(
            lambda scale: Activation((replace(own, scale=scale),), output, function),
            dice.bulk.uniform(0.005, 0.1),
        )

    alpha = dice.pick(0.5, 0.2, 0.01, 0, 1.5, dice.bulk.random()) * (function == "leaky_relu")
    y = x * (x + 3).clip(0, 6) / 6 if function == "hard_swish" else np.where(x < 0, alpha * x, x)
    output = draft.fitted(function, y, source.dtype, source.scale)
    if dice.one_in(4) or source.scale >= 127 * output.scale:
        output = draft.output(function, source.shape, *source.quantization)
    if function != "relu":
        return Activation((source,), output, function, alpha)
    lowest, highest = output.quantize(dice.pick((0, np.inf), (0, 6), (-1, 1), (0, 1))).tolist()
    return Activation((source,), output, function, clamp=(lowest, highest))


def softmax(draft: Draft) -> Softmax:
    dice = draft.dice
    if long := dice.one_in(5):
        source = draft.input((dice.pick(255, 511, 512, 1001, 4100),))
    else:
        source = draft.source(2000)
    # After a layer with a very fine or coarse scale, beta brings the logits back to life.
    beta = dice.pick(1, 1, 0.5, 2, 40, 500, dice.bulk.uniform(0.01, 1))
    if not 2**-12 < source.scale < 4:
        beta = float(np.clip(0.05 / source.scale, 2**-15, 2**15))
    if long and dice.one_in(2):  # beside the limit of its multiplier, where only crowds show
        beta = min(dice.pick(8, 15.9, 16.1, 17) / source.scale, 2**15)
        codes, top = draft.codes[source.name], code_range(source.dtype)[1] // 2
        codes[:], codes[:, 0] = np.minimum(codes, top - 1), top  # a crowd just below the largest
    low = code_range(source.dtype)[0]
    output = draft.output("softmax", source.shape, source.dtype, 1 / 256, low)
    make = partial(Softmax, (source,), output)
    return draft.tuned(make, beta) if dice.one_in(4) else make(beta)
