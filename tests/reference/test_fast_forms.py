"""Wherever the reference has a quick form, it gives the bytes of the plain one."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from firstbyte.model import Tensor
from firstbyte.model.layers import Add, Dense, Mul, Sub
from firstbyte.reference import ARITHMETICS, prepare
from firstbyte.reference.kernels.base import to_codes
from firstbyte.reference.kernels.weighted import requantizer
from firstbyte.reference.parameters import weighted_ratios
from firstbyte.reference.rules import ROUNDINGS


@pytest.mark.parametrize("rule", ROUNDINGS)
@settings(max_examples=12)
@given(
    seed=st.integers(0, 2**32),
    dtype=st.sampled_from(["int8", "uint8"]),
    zero=st.integers(0, 255),
    relu=st.booleans(),
)
def test_fused_requantizing_on_both_sides_of_every_step(rule, seed, dtype, zero, relu):
    random, rounding = np.random.default_rng(seed), ROUNDINGS[rule]
    low = int(np.iinfo(dtype).min)
    # Powers of two give ties. The rest run from ratios that count as 0 to ones that shift left.
    scales = 2.0 ** np.r_[random.integers(-12, 2, 8), random.uniform(-34, seed % 7 - 3, 16)]
    x, y = Tensor("x", (1,), dtype, 1, 0), Tensor("y", (24,), dtype, 1, low + zero)
    weights, bias = np.ones((24, 1), np.int8), np.zeros(24, np.int32)
    clamp = (low + zero * relu, low + 255)
    layer = Dense((x,), y, weights, bias, scales.astype(np.float32), clamp=clamp)
    ratios = weighted_ratios(layer, rounding)
    plain = rounding.scaler(ratios)

    below, above = np.full((2, 257, 24), [[[-(2**31)]], [[2**31 - 1]]])
    for _ in range(32):
        middle = (below + above) // 2
        reached = plain(middle) >= np.arange(-zero, 257 - zero)[:, None]
        below, above = np.where(reached, below, middle), np.where(reached, middle, above)
    accumulators = np.concatenate([below, above, 0 * below[:1]]).astype(np.int32)
    expected = to_codes(layer, plain(accumulators))
    np.testing.assert_array_equal(requantizer(layer, rounding)(accumulators), expected, strict=True)


@pytest.mark.parametrize("kind", [Add, Sub, Mul])
@pytest.mark.parametrize("dtype", ["int8", "uint8"])
def test_the_table_of_all_pairs(kind, dtype):
    a, b = Tensor("a", (1,), dtype, 0.02, 3), Tensor("b", (256,), dtype, 0.05, 100)
    kernel = prepare(kind((a, b), Tensor("y", (256,), dtype, 0.06, 60)), ARITHMETICS["tflm"])
    codes = np.arange(256).astype(dtype)
    one_by_one = [kernel(code.reshape(1, 1), codes[None])[0] for code in codes]
    np.testing.assert_array_equal(kernel(codes[:, None], np.tile(codes, (256, 1))), one_by_one)
