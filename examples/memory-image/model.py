"""The network, from a state_dict of integers in PyTorch's layout."""

import json
from pathlib import Path

import firstbyte


def shapes():
    w = json.loads(Path(__file__).with_name("weights.json").read_text())
    net = firstbyte.Builder("shapes", weight_layout="oihw")
    net.input((6, 6, 1))
    net.conv("conv1", w["conv1.weight"], w["conv1.bias"], shift=7, relu=True, padding=1)
    net.conv("conv2", w["conv2.weight"], w["conv2.bias"], multiplier=91, shift=14, padding=1)
    net.max_pool("pool", 2)
    net.dense("fc", w["fc.weight"], w["fc.bias"], shift=0, dtype="int32")
    return net.build()
