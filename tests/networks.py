"""Small networks and Python targets for tests."""

import numpy as np
from hypothesis import strategies as st

import firstbyte
from firstbyte_targets.ref import Reference

ALL = ("ref", "c", "driver", "rtl", "js")


def tiny(dtype="int8"):
    random = np.random.default_rng(1)
    return (
        firstbyte.Builder("tiny")
        .input((4, 6, 2), scale=0.02, zero_point=-3)
        .conv(
            "conv",
            random.integers(-128, 128, (3, 3, 3, 2)),
            [100, -200, 300],
            weight_scale=0.01,
            scale=0.08,
            zero_point=5,
            padding="same",
        )
        .max_pool("pool", 2)
        .dense(
            "logits", random.integers(-128, 128, (4, 18)), weight_scale=0.01, scale=0.4, dtype=dtype
        )
        .build()
    )


def edited(name, edit=None, **declarations):
    """The reference, one input at a time, with edit(input's name, layer, codes) after each layer.

    An edit changes the codes in place, and later layers read them. It may return False to leave
    the layer unrecorded.
    """

    class Edited(firstbyte.Target):
        isolates = True
        foreign = False

        def load(self, job):
            arithmetic = firstbyte.reference.find_arithmetic(job.arithmetic)
            kernels = [(each, firstbyte.reference.prepare(each, arithmetic)) for each in job.layers]

            def run(batch, trace):
                for index, case in enumerate(batch.names):
                    trace.begin(index)
                    tensors = dict(batch[index : index + 1].given)
                    for layer, kernel in kernels:
                        codes = kernel(tensors[layer.inputs[0].name])
                        if not edit or edit(case, layer.name, codes[0]) is not False:
                            trace.record(layer.name, codes)
                        tensors.setdefault(layer.name, codes)
                    picked = np.array([tensors[job.model.outputs[0]].argmax()])
                    if not edit or edit(case, "class", picked) is not False:
                        trace.record("class", picked)

            return run

    target = Edited()
    vars(target).update(name=name, **declarations)
    return target


def flip(*places):
    """An edit that flips a bit at each (input's number or None for all, layer, flat index)."""

    def edit(case, layer, codes):
        for number, name, index in places:
            if name == layer and number in (None, int(case.rpartition("_")[2])):
                codes.flat[index] ^= 1

    return edit


def batched(name, before):
    """The reference in a worker, on whole batches, with before(batch) called first."""

    class Batched(Reference):
        foreign = True

        def load(self, job):
            run = super().load(job)
            return lambda batch, trace: (before(batch), run(batch, trace))

    target = Batched()
    target.name = name
    return target


def pair(result, a, b):
    return next(each for each in result.pairs if (each.a, each.b) == (a, b))


def add_random_layer(builder, name, random, dtype):
    """One layer on an input of its own, with sizes on and beside the tile and extreme values."""

    def pick(*options):
        return options[random.integers(len(options))]

    def two(low, high):
        return tuple(random.integers(low, high + 1, 2))

    op, limit = pick("conv", "conv", "dense", "max_pool"), np.iinfo(dtype).max
    kernel, stride, channels = two(1, 4), two(1, 3), pick(1, 2, 3, 7, 8, 9, 17)
    dilation = two(1, 2) if op == "conv" else (1, 1)
    shape = (*((np.array(kernel) - 1) * dilation + two(1, 7)), channels)
    zero_points = [pick(-limit - 1, limit, 0, random.integers(-limit, limit)) for _ in range(2)]
    scale = pick(0.5, random.uniform(0.001, 0.1))
    builder.input(shape, scale=scale, zero_point=zero_points[0], dtype=dtype, name=f"{name}_in")
    if op == "max_pool":
        uneven = [two(0, size - 1) for size in kernel]
        builder.max_pool(name, kernel, stride=stride, padding=pick("same", "valid", uneven))
        return

    outputs = pick(1, 3, 7, 8, 9, 17)
    taps = (*kernel, channels) if op == "conv" else (np.prod(shape),)
    # Tiny weights under a ratio of 1/4 give exact ties.
    largest = pick(1, 128, 128)
    weights = random.integers(-largest, largest + 1, (outputs, *taps)).clip(max=127)
    spread = 4 if largest == 1 else largest * np.sqrt(np.prod(taps))
    options = {
        "bias": random.integers(-1, 2, outputs) * pick(0, 1000, 1000, 1000, 2**31 - 1),
        "weight_scale": pick(2**-7, random.uniform(0.004, 0.012, outputs)),
        "scale": scale * 2**-7 * spread,
        "zero_point": zero_points[1],
        "relu": pick(False, False, True),
    }
    if op == "conv":
        padding = pick("same", "valid", [two(0, 5), two(0, 5)])
        builder.conv(name, weights, stride=stride, dilation=dilation, padding=padding, **options)
    else:
        builder.dense(name, weights, **options)


@st.composite
def layer_farms(draw, count, dtype="int8"):
    """Unconnected random layers in one model, so that one start of the targets tries them all."""
    random = np.random.default_rng(draw(st.integers(0, 2**32)))
    builder = firstbyte.Builder("farm")
    for number in range(count):
        add_random_layer(builder, f"layer{number}", random, dtype)
    return builder.build()


def staircase(in_scale, weight_scale, out_scale, accumulators, zero_point=0, relu=False):
    """A dense layer whose accumulators are its biases."""
    return (
        firstbyte.Builder("staircase")
        .input((1,), scale=in_scale)
        .dense(
            "steps",
            np.zeros((len(accumulators), 1), int),
            accumulators,
            weight_scale=weight_scale,
            scale=out_scale,
            zero_point=zero_point,
            relu=relu,
        )
        .build()
    )


# Input, weight and output scales, zero point and ReLU of the published Fashion-MNIST network.
PUBLISHED = {
    "conv1": (0.00392156886, 0.00917032361, 0.00473704236, -128, True),
    "conv2": (0.00473704236, 0.00611448148, 0.0190553498, -128, True),
    "dense1": (0.0190553498, 0.00551875681, 0.0990825519, -128, True),
    "logits": (0.0990825519, 0.00352360262, 0.232228249, 5, False),
}
