import re
from pathlib import Path

import numpy as np

import firstbyte


def array(name):
    header = (Path(__file__).parent / "src/weights.h").read_text()
    return np.array(re.search(name + r"\[.*?{(.*?)}", header, re.DOTALL)[1].split(","), int)


def knocks():
    net = firstbyte.Builder("knocks")
    net.input((1, 8, 3), zero_point=-20)
    filters = array("FILTERS").reshape(4, 1, 3, 3)
    net.conv("conv", filters, array("BIAS"), padding="same", shift=8, relu=True)
    net.max_pool("pool", (1, 2))
    net.dense("logits", array("MATRIX").reshape(3, 16), shift=0, dtype="int32")
    return net.build()
