import numpy as np
import pytest

import firstbyte
from firstbyte import Arithmetic, FirstbyteError
from firstbyte.formats.tflite.node import relu_clamp
from firstbyte.model import Model, Tensor
from firstbyte.model.layers import Activation, Softmax
from firstbyte.reference import ARITHMETICS, Rounding, fixed_point
from firstbyte.reference.rules import ROUNDINGS
from networks import staircase


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ("double", [-3, -2, -1, 1, 2, 3]),
        ("double-up", [-2, -1, 0, 1, 2, 3]),
        ("single", [-2, -1, 0, 0, 1, 3]),
        ("float64", [-3, -2, -1, 0, 1, 3]),
        ("float32-even", [-2, -2, 0, 0, 1, 2]),
        ("ztaq", [-3, -2, -1, 1, 2, 3]),
        ("ztaq-v1", [-3, -2, -1, 0, 1, 2]),
    ],
)
def test_a_quarter_of_each(rule, expected):
    assert (
        ROUNDINGS[rule].scaler(np.array(0.25))(np.array([-10, -6, -2, 1, 5, 10])).tolist()
        == expected
    )


def test_the_edges_of_quantize_multiplier():
    multipliers, exponents = fixed_point.quantize_multiplier([0.25, 1 - 2**-40, 2**-33, 0, 2**40])
    assert multipliers.tolist() == [2**30, 2**30, 0, 0, 2**30]
    assert exponents.tolist() == [-1, 1, 0, 0, 30]


def test_ties_to_even():
    x = np.arange(-40, 40)
    for bits in 0, 1, 3:
        assert (fixed_point.shift_ties_even(x, bits) == np.rint(x / 2**bits)).all()


def model_of(layers):
    inputs = tuple(layer.inputs[0] for layer in layers)
    return Model("unary", inputs, tuple(layers), tuple(each.name for each in layers), "tflm")


def test_softmax():
    x, y = Tensor("x", (4,), "int8", 0.125, 0), Tensor("y", (4,), "int8", 1 / 256, -128)
    assert firstbyte.run(model_of([Softmax((x,), y)]), [10, 20, -5, 18])["y"].tolist() == [
        [-93, -7, -123, -33]
    ]


@pytest.mark.parametrize(
    ("runtime", "dtype"),
    [
        ("litert", "int8"),
        ("litert", "uint8"),
        ("tflm", "int8"),
        ("xnnpack", "int8"),
        ("litert-opt", "int8"),
    ],
)
def test_every_activation_on_all_codes_over_random_scales(runtime, dtype):
    random, low, layers = np.random.default_rng(3), int(np.iinfo(dtype).min), []
    capped = [] if runtime == "tflm" else ["RELU6", "RELU_N1_TO_1", "RELU_0_TO_1"]
    for kind in ["RELU", *capped, "leaky_relu", "logistic", "tanh", "hard_swish"] * 40:
        # Round scales give ties, which tell the precision of a ratio.
        scales = random.integers(1, 30, 2) / 100
        if len(layers) % 3:
            scales = np.exp(random.uniform(-7, 1) + random.uniform(-1, 1, 2))
        zero_points = (low + random.integers(256, size=2)).tolist()
        fixed = {"logistic": (1 / 256, low), "tanh": (1 / 128, low + 128)}
        x = Tensor(f"x{len(layers)}", (256,), dtype, scales[0], zero_points[0])
        y = Tensor(f"y{len(layers)}", (256,), dtype, *fixed.get(kind, (scales[1], zero_points[1])))
        function = "relu" if kind.isupper() else kind
        layers.append(
            Activation((x,), y, function, random.choice([0.1, 0.3, 1.7]), clamp=relu_clamp(kind, y))
        )
    codes = {layer.inputs[0].name: low + np.arange(256) for layer in layers}
    result = firstbyte.check(model_of(layers), codes, targets=["ref", runtime], arithmetic=runtime)
    assert result, firstbyte.to_text(result)


@pytest.fixture
def _arithmetics_restored():
    before = dict(ARITHMETICS)
    yield
    ARITHMETICS.clear()
    ARITHMETICS.update(before)


@pytest.mark.usefixtures("_arithmetics_restored")
def test_users_add_arithmetics_in_toml_and_in_python(tmp_path, monkeypatch):
    class Ceiling(Rounding):
        def scaler(self, ratios):
            return lambda x: np.ceil(x * ratios)

    monkeypatch.chdir(tmp_path)
    (tmp_path / "firstbyte.toml").write_text(
        '[arithmetics.npu]\nbase = "litert"\ndense = "no-rounding"'
    )
    firstbyte.register(Arithmetic("up", {"dense": Ceiling()}))
    model = staircase(1, 1, 4, [1, 7, -1])
    assert firstbyte.run(model, [0], arithmetic="npu")["steps"].tolist() == [[0, 1, -1]]
    assert firstbyte.run(model, [0], target="ref@up")["steps"].tolist() == [[1, 2, 0]]


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ({"convv": "single"}, "no operator with a rule 'convv'"),
        ({"conv": "q8"}, "no rule for conv 'q8'"),
    ],
)
def test_a_wrong_arithmetic_is_refused(rules, message):
    with pytest.raises(FirstbyteError, match=message):
        Arithmetic("mine", rules)


@pytest.mark.parametrize(("scale", "pinned"), [(0.0182026923, False), (0.0182, True)])
def test_a_table_value_beside_a_tie_is_said_to_depend_on_the_c_library(scale, pinned):
    x, y = Tensor("x", (1,), "int8", scale, 98), Tensor("y", (1,), "int8", 1 / 128, 0)
    result = firstbyte.check(
        model_of([Activation((x,), y, "tanh")]), targets="ref@litert,ref", shrink=False
    )
    assert result.targets[0].remarks == (
        [] if pinned else ["litert's rule is not pinned down for y"]
    )
