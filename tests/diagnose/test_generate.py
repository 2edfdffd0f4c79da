"""The public strategies."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import find, given, settings

import firstbyte
from faulty import port
from firstbyte import strategies
from firstbyte.diagnose.fuzz.source import Source
from firstbyte.model.layers import OPERATORS, Weighted
from firstbyte.reference import ARITHMETICS
from firstbyte.reference.overflow import can_overflow
from networks import tiny


def sample(count, *targets, **options):
    source = Source(strategies.cases(*targets, **options))
    return [case for seed in range(count) if (case := source.draw(str(seed)))]


@pytest.fixture(scope="module")
def cases():
    return sample(300)


def layers_of(cases):
    return [layer for case in cases for layer in case.model.layers]


def test_every_operator_arithmetic_and_awkward_form_comes_up(cases):
    layers = layers_of(cases)
    assert {layer.op for layer in layers} == set(OPERATORS)
    assert {case.model.arithmetic for case in cases} >= {"float32", "xnnpack", "ztaq-v0"}
    assert {case.model.arithmetic for case in cases} <= set(ARITHMETICS)
    forms = {
        "uint8": lambda layer: layer.output.dtype == "uint8",
        "16 bits": lambda layer: layer.output.dtype.endswith("16"),
        "integer scale": lambda layer: getattr(layer, "integer", None),
        "groups": lambda layer: getattr(layer, "groups", 1) > 1,
        "constant": lambda layer: getattr(layer, "constant", None),
        "broadcast": lambda layer: layer.op == "add" and len({t.size for t in layer.operands}) > 1,
        "stack": lambda layer: layer.op == "conv" and len(layer.output.shape) == 4,
        "uneven padding": lambda layer: layer.op == "conv" and np.diff(layer.window.padding).any(),
        "deep sum": lambda layer: layer.op == "dense" and layer.weights.shape[1] > 32_768,
        "overflow": can_overflow,
    }
    assert [name for name, has in forms.items() if not any(map(has, layers))] == []


def test_most_outputs_are_unsaturated(cases):
    inside, total = Counter(), Counter()
    for case in cases:
        codes = case.reference(case.model.arithmetic)
        for layer in case.model.layers:
            limits = np.iinfo(layer.output.dtype)
            ends = getattr(layer, "clamp", (limits.min, limits.max))
            kind = "weighted" if isinstance(layer, Weighted) else "other"
            inside[kind] += 1 - np.isin(codes[layer.name], ends).mean()
            total[kind] += 1
    assert inside["weighted"] > 0.75 * total["weighted"]
    assert inside["other"] > 0.6 * total["other"]


def test_cases_stay_within_what_every_target_declares():
    a = port(name="a", operators=("conv", "dense", "add"), arithmetics=("tflm", "single"))
    b = port(name="b", operators=("dense", "add", "mul"), dtypes=("int8",))
    b.declines = lambda layer: layer.output.size > 40
    drawn = sample(40, [a, b], overflow=False)
    assert {case.model.arithmetic for case in drawn} == {"tflm", "single"}
    assert {(layer.op, layer.output.dtype) for layer in layers_of(drawn)} == {
        ("dense", "int8"),
        ("add", "int8"),
    }
    assert not any(layer.output.size > 40 or can_overflow(layer) for layer in layers_of(drawn))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"operators": ["cnov"]}, "There is no operator 'cnov'"),
        ({"targets": port(operators=["add"]), "operators": ["mul"]}, "No operator suits"),
        ({"targets": port(fixed_model=True)}, "port runs one fixed model"),
        ({"max_layers": 0}, "at least one layer"),
    ],
)
def test_an_impossible_request_is_refused(options, message):
    with pytest.raises(firstbyte.FirstbyteError, match=message):
        strategies.cases(**options).validate()


def test_hypothesis_shrinks_a_network_to_what_matters():
    def is_wide(model):
        return any(len(layer.bias) > 8 for layer in model.layers)

    dense = strategies.networks(operators=["dense"], max_layers=1)
    (layer,) = find(dense, is_wide, settings=settings(phases=["generate", "shrink"])).layers
    assert layer.weights.shape == (9, 1)


@settings(max_examples=10)
@given(strategies.inputs(tiny(), count=3))
def test_inputs_fit_a_given_model(inputs):
    assert firstbyte.run(tiny(), inputs)["logits"].shape == (3, 4)
