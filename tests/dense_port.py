"""A faulty port in plain numpy, which shares no code with the known faults."""

import numpy as np

import firstbyte
from networks import PUBLISHED

f32 = np.float32


def away(v):
    return np.trunc(v + np.copysign(v.dtype.type(0.5), v))


def port(fixed_model=False, *, whole=away, real=f32, centre=np.subtract, store=np.clip, bias=1):
    """A float32 port of dense layers, with any of its parts replaced."""

    class Port(firstbyte.Target):
        name, operators, foreign, isolates = "mine", ("dense",), False, True

        def load(self, job):
            def run(batch, trace):
                tensors = dict(batch.given)
                for layer in job.layers:
                    (source,), output = layer.inputs, layer.output
                    x = tensors[source.name].reshape(len(batch), -1).astype(float)
                    sums = centre(x, source.zero_point) @ layer.weights.T + bias * layer.bias
                    ratio = real(source.scale) * real(layer.weight_scales) / real(output.scale)
                    codes = store(whole(real(sums) * ratio) + output.zero_point, *layer.clamp)
                    tensors.setdefault(layer.name, codes.astype(int).astype(np.int8))
                    trace.record(layer.name, codes.astype(int).astype(np.int8))

            return run

    target = Port()
    target.fixed_model = fixed_model
    return target


def network(*names):
    """Dense layers at the published scales of the demo network."""
    random = np.random.default_rng(0)
    builder = firstbyte.Builder().input((96,), scale=PUBLISHED[names[0]][0], zero_point=-128)
    for name in names:
        _, weight_scale, scale, zero_point, relu = PUBLISHED[name]
        weights = random.integers(-100, 101, (48, builder.tensor().size))
        options = {"scale": scale, "zero_point": zero_point, "relu": relu}
        builder.dense(
            name, weights, random.integers(-999, 999, 48), weight_scale=weight_scale, **options
        )
    return builder.build()


def check(model, target, **options):
    return firstbyte.check(model, targets=["ref", target], shrink=False, **options)


def ids(result):
    return [cause.id for cause in result.pairs[0].causes]
