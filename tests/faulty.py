"""Ports with one known fault each, in Python, so that tests need no compiler."""

import numpy as np

import firstbyte
from firstbyte.reference import find_arithmetic, first_maximum, prepare


def port(fault=None, name="port", **declarations):
    """The reference, with fault(layer, inputs, codes) giving a layer's codes in its place."""

    class Port(firstbyte.Target):
        isolates, foreign = True, False

        def load(self, job):
            kernels = [
                (each, prepare(each, find_arithmetic(job.arithmetic))) for each in job.layers
            ]

            def run(batch, trace):
                for row in range(len(batch)):
                    trace.begin(row)
                    tensors = dict(batch[row : row + 1].given)
                    for layer, kernel in kernels:
                        inputs = [tensors[source.name] for source in layer.inputs]
                        codes = kernel(*inputs)
                        faulty = fault(layer, inputs, codes) if fault else None
                        trace.record(layer.name, codes := codes if faulty is None else faulty)
                        tensors.setdefault(layer.name, codes)
                    trace.record("class", first_maximum(tensors[job.model.outputs[0]]))

            return run

    target = Port()
    vars(target).update(name=name, **declarations)
    return target


def rounding(rule, **declarations):
    """A port that requantizes its weighted layers by another rule."""
    other = firstbyte.Arithmetic("other", dict.fromkeys(["conv", "depthwise", "dense"], rule))
    return port(
        lambda layer, inputs, _: prepare(layer, other)(*inputs) if layer.macs else None,
        **declarations,
    )


def dropped_tail(layer, inputs, codes):
    """Of nine or more channels, those past the last whole group of 8 are never written."""
    channels = codes.shape[-1]
    if layer.op == "conv" and channels > 8:
        return np.where(np.arange(channels) < channels // 8 * 8, codes, 0).astype(codes.dtype)
    return None
