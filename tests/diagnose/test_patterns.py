"""What is said of a divergence that no known fault explains."""

import numpy as np
import pytest

import firstbyte
from dense_port import check, port
from networks import edited, tiny


@pytest.mark.parametrize("seed", range(12))
def test_random_corruption_is_unexplained(seed):
    random = np.random.default_rng(seed)

    def corrupt(case, layer, codes):
        if layer == "conv" and (seed % 2 or case.endswith("1")):
            codes.flat[random.integers(codes.size)] ^= 1 << (seed % 3)

    (pair,) = check(tiny(), edited("x", corrupt)).pairs
    assert not pair.causes
    assert pair.pattern.startswith("unexplained: ")


@pytest.mark.parametrize(
    ("where", "words"),
    [(np.s_[..., 56:], "only channels 56 and up"), (np.s_[-1], "only on the border; only row 13")],
)
def test_a_pattern_is_described(where, words):
    def blank(case, layer, codes):
        if layer == "conv2":
            codes[where] = 90

    (pair,) = check("fashion_cnn", edited("x", blank), random=2).pairs
    assert f"{words}; all are 90, as if never written" in pair.pattern


def test_the_first_byte_is_worked_out():
    model = firstbyte.Builder().input((2,), scale=0.5, zero_point=1)
    model = model.dense("y", [[3, -2]], [3], weight_scale=0.5, scale=1, zero_point=7).build()
    assert check(model, port(whole=np.rint), inputs=[4, 2]).pairs[0].working == [
        "taps, less their zero points: 3×3 + 1×-2 = 7",
        "with the bias of 3, accumulator 10",
        "× 0.25 = 2.5",
        "float32 rounds that to 3; with zero point 7 and the clamp -128 to 127: 10",
    ]
