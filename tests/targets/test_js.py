"""Where float64 could fail the JavaScript port: products of more than 53 bits."""

from itertools import product
from typing import get_args

import numpy as np

import firstbyte
from firstbyte.model.layers.weighted import IntegerRounding


def test_wide_products_on_and_beside_a_tie():
    random, cases = np.random.default_rng(0), []
    for shift in range(63):
        for multiplier in (random.integers(2**29, 2**30, 8) * 2 + 1).tolist():
            bits = min(shift, 32)
            for remainder in (2**bits // 2 + step for step in (-1, 0, 1)):
                low = remainder * pow(multiplier, -1, 2**bits) % 2**bits
                high = int(random.integers(2**32)) >> bits << bits
                cases.append((high + low - 2**31, multiplier, shift))
    accumulators, multiplier, shift = np.array(cases).T
    net = firstbyte.Builder().input((1,))
    zeros = np.zeros((len(cases), 1))
    shared = {"multiplier": multiplier, "shift": shift, "dtype": "int32", "source": "input"}
    for rounding, overflow in product(get_args(IntegerRounding), ["saturate", "wrap"]):
        name = f"{rounding}-{overflow}"
        net.dense(name, zeros, accumulators, rounding=rounding, overflow=overflow, **shared)
    assert firstbyte.check(net.build(), [0], targets="ref,js")
