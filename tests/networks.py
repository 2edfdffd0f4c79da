"""Small networks and Python targets for tests."""

import numpy as np

import firstbyte
from firstbyte.reference import find_arithmetic, prepare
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
            arithmetic = find_arithmetic(job.arithmetic)
            kernels = [(each, prepare(each, arithmetic)) for each in job.layers]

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
