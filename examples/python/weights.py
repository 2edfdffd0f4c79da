"""For each layer, weights.bin has a K×N int8 matrix, padding to 4 bytes, and N int32 biases."""

from pathlib import Path

import numpy as np

SHAPES = {"conv": (3 * 3 * 1, 6), "logits": (3 * 3 * 6, 10)}


def read():
    data, at, layers = Path(__file__).with_name("weights.bin").read_bytes(), 0, {}
    for name, (k, n) in SHAPES.items():
        matrix = np.frombuffer(data, np.int8, k * n, at).reshape(k, n)
        at += (k * n + 3) // 4 * 4
        layers[name] = matrix, np.frombuffer(data, "<i4", n, at)
        at += 4 * n
    return layers
