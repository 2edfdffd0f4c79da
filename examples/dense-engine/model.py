from pathlib import Path

import numpy as np

import firstbyte


def network():
    text = Path(__file__).with_name("hdl").joinpath("weights.hex").read_text()
    hidden, logits = np.frombuffer(bytes.fromhex(text), np.int8).reshape(2, 8, 8)
    net = firstbyte.Builder("two_layers")
    net.input((8,))
    net.dense("hidden", hidden, shift=7)
    net.dense("logits", logits, shift=7)
    return net.build()
