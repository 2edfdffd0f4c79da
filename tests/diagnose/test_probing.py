"""Running a target again, to test the faults that fit."""

import numpy as np
import pytest

import faulty
import firstbyte
from dense_port import check, ids, port


def dense(depth, zero_point=0):
    random = np.random.default_rng(0)
    builder = firstbyte.Builder().input((depth,), scale=1, zero_point=zero_point)
    weights = random.integers(-100, 101, (5, depth))
    return builder.dense("y", weights, weight_scale=1, scale=301).build()


def test_another_zero_point_tells_two_faults_apart():
    assert ids(check(dense(9), port(centre=lambda x, z: x % 256 - z))) == ["unsigned-bytes"]


@pytest.mark.parametrize("width", [4, 8])
def test_a_dropped_tail_gets_its_true_width(width):
    def centre(x, zero_point):
        return (x - zero_point) * (np.arange(x.shape[1]) < x.shape[1] // width * width)

    (cause,) = check(dense(9), port(centre=centre)).pairs[0].causes
    assert cause.finding == f"drops the taps after the last whole {width}"


def test_a_layer_that_is_all_tail_does_not_make_it_a_tail_fault():
    assert ids(check(dense(3), port(centre=lambda x, _: 0 * x))) == ["products-missing"]


def test_a_target_that_breaks_on_a_probe_keeps_its_finding_and_is_spared_more():
    model, probes = dense(9), []

    def fault(layer, _, codes):
        if layer.weight_scales[0] != 1 or layer.bias.any():
            probes.append(layer)
            raise firstbyte.TargetFailure("it broke")
        return codes.clip(0)

    result = check(model, faulty.port(fault))
    assert (result.verdict, result.targets[1].failure) == ("diverged", None)
    assert 1 <= len(probes) <= 2


def test_state_from_the_input_before_is_named():
    before = []

    def stale(layer, inputs, codes):
        before.append(inputs[0].flat[0] % 2 + 2 * (inputs[0].flat[0] == 0))
        return codes ^ before[-2].astype(np.int8) if len(before) > 1 else codes

    assert ids(check(dense(9), faulty.port(stale))) == ["leftover-state"]


@pytest.mark.parametrize("rate", [0.01, 0.5])
def test_noise_is_not_taken_for_state(rate):
    random = np.random.default_rng(0)
    noisy = faulty.port(lambda _, __, codes: codes ^ (random.random(codes.shape) < rate))
    assert check(dense(9), noisy, random=100).pairs[0].pattern.startswith("unexplained")
