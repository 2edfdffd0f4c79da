"""The network, from the same weight files that the design loads."""

from pathlib import Path

import numpy as np

import firstbyte


def weights(name, outputs):
    text = Path(__file__).with_name(f"{name}_weights.hex").read_text()
    return np.frombuffer(bytes.fromhex(text), np.int8).reshape(outputs, -1)


def sensor():
    net = firstbyte.Builder("sensor")
    net.input((16,))
    net.dense("hidden", weights("hidden", 8), shift=8, relu=True)
    net.dense("scores", weights("scores", 3), shift=7)
    return net.build()
