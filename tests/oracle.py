"""The specification, one scalar at a time. It shares no code with the reference."""

import itertools
import math

import numpy as np

f32 = np.float32


def requantize(layer, accumulator, channel):
    wrapped = (accumulator + 2**31) % 2**32 - 2**31
    weight_scale = layer.weight_scales[channel % len(layer.weight_scales)]
    m = f32(f32(layer.inputs[0].scale) * weight_scale) / f32(layer.output.scale)
    with np.errstate(over="ignore"):
        v = f32(wrapped) * m
    v = v + f32(0.5) if v >= 0 else v - f32(0.5)
    code = (math.trunc(float(v)) if math.isfinite(v) else float(v)) + layer.output.zero_point
    return min(max(code, layer.clamp[0]), layer.clamp[1])


def taps(window, image, row, column):
    """The kernel position and pixel of each tap inside the image."""
    for i, j in itertools.product(*map(range, window.kernel)):
        y = row * window.stride[0] + i * window.dilation[0] - window.padding[0][0]
        x = column * window.stride[1] + j * window.dilation[1] - window.padding[1][0]
        if 0 <= y < image.shape[0] and 0 <= x < image.shape[1]:
            yield i, j, image[y, x]


def run_layer(layer, codes):
    x = codes.astype(np.int64)
    output = np.empty(layer.output.shape, layer.output.dtype)
    for *position, c in np.ndindex(output.shape):
        if layer.op == "dense":
            row = np.ravel_multi_index((0, *position), (1, *output.shape[:-1]))
            window = [((), x.reshape(layer.rows, -1)[row])]
        else:
            *image, y, column = position
            window = [((i, j), pixel) for i, j, pixel in taps(layer.window, x[*image], y, column)]
        if layer.op == "max_pool":
            output[*position, c] = np.clip(max(pixel[c] for _, pixel in window), *layer.clamp)
            continue
        total = int(layer.bias[c])
        for tap, pixel in window:
            weights = np.ravel(layer.weights[c][tap]).astype(np.int64) - layer.weight_zero_point
            groups = (pixel - layer.inputs[0].zero_point).reshape(-1, len(weights))
            total += int(groups[c * len(groups) // len(layer.bias)] @ weights)
        output[*position, c] = requantize(layer, total, c)
    return output
