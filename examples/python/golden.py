"""What the firmware should compute."""

import numpy as np
import weights
from numpy.lib.stride_tricks import sliding_window_view

LAYERS = weights.read()


def layer(name, rows, ratio, zero_point):
    matrix, bias = LAYERS[name]
    scaled = ((rows.astype(np.int32) + 128) @ matrix + bias).astype(np.float32) * np.float32(ratio)
    return np.clip(np.round(scaled) + zero_point, -128, 127).astype(np.int8)


def forward(image):
    patches = sliding_window_view(image, (3, 3, 1)).reshape(6, 6, 9)
    conv = layer("conv", patches, 1 / 256, -128)
    pool = conv.reshape(3, 2, 3, 2, 6).max(axis=(1, 3))
    logits = layer("logits", pool.ravel(), 1 / 1024, 0)
    return {"conv": conv, "pool": pool, "logits": logits, "class": logits.argmax()}
