"""Faulty ports written here in plain numpy, which share no code with the catalogue of faults."""

import numpy as np
import pytest

import firstbyte
from corpus import corpus
from firstbyte.diagnose.causes import faults
from networks import PUBLISHED, edited, tiny

f32 = np.float32


def away(v):
    return np.trunc(v + np.copysign(v.dtype.type(0.5), v))


def port(fixed_model=False, *, whole=away, real=f32, centre=np.subtract, store=np.clip, bias=1):
    """A float32 port of dense layers, with any of its parts replaced."""

    class Port(firstbyte.Target):
        name, operators, foreign, isolates = "mine", ("dense",), False, True

        def load(self, job):
            def run(batch, trace):
                tensors = dict(batch.given)
                for layer in job.layers:
                    (source,), output = layer.inputs, layer.output
                    x = tensors[source.name].reshape(len(batch), -1).astype(float)
                    sums = centre(x, source.zero_point) @ layer.weights.T + bias * layer.bias
                    ratio = real(source.scale) * real(layer.weight_scales) / real(output.scale)
                    codes = store(whole(real(sums) * ratio) + output.zero_point, *layer.clamp)
                    tensors.setdefault(layer.name, codes.astype(int).astype(np.int8))
                    trace.record(layer.name, codes.astype(int).astype(np.int8))

            return run

    target = Port()
    target.fixed_model = fixed_model
    return target


def network(*names):
    """Dense layers at the published scales of the demo network."""
    random = np.random.default_rng(0)
    builder = firstbyte.Builder().input((96,), scale=PUBLISHED[names[0]][0], zero_point=-128)
    for name in names:
        _, weight_scale, scale, zero_point, relu = PUBLISHED[name]
        weights = random.integers(-100, 101, (48, builder.tensor().size))
        options = {"scale": scale, "zero_point": zero_point, "relu": relu}
        builder.dense(
            name, weights, random.integers(-999, 999, 48), weight_scale=weight_scale, **options
        )
    return builder.build()


def check(model, target, **options):
    return firstbyte.check(model, targets=["ref", target], shrink=False, **options)


def ids(result):
    return [cause.id for cause in result.pairs[0].causes]


@pytest.mark.parametrize("fixed_model", [False, True])
@pytest.mark.parametrize(
    ("cause", "fault"),
    [
        ("truncation", {"whole": np.trunc}),
        ("zero-point-ignored", {"centre": lambda x, _: x}),
        ("zero-point-added", {"centre": np.add}),
        ("bias-missing", {"bias": 0}),
        ("bias-doubled", {"bias": 2}),
        ("output-wraps", {"store": lambda v, low, _: np.maximum(v, low)}),
        ("relu-at-zero", {"store": lambda v, _, high: v.clip(0, high)}),
    ],
)
def test_a_fault_gets_its_cause_and_no_other(cause, fault, fixed_model):
    result = check(network("conv1"), port(fixed_model, **fault))
    assert ids(result) == [cause]
    assert "(reproduces all 768 bytes of conv1)" in firstbyte.to_text(result)


@pytest.mark.parametrize("fixed_model", [False, True])
@pytest.mark.parametrize(
    ("names", "cause", "fault"),
    [
        (["conv1"], "float64", {"real": np.float64}),
        (["conv2"], "ties-to-even", {"whole": np.rint}),
        (["conv1", "conv2"], "ties-to-even", {"whole": np.rint}),
        (["dense1"], "float64", {"real": np.float64}),
        (["logits"], "ties-to-even", {"whole": np.rint}),
    ],
)
def test_boundaries_expose_what_samples_miss(names, cause, fault, fixed_model):
    model, target = network(*names), port(fixed_model, **fault)
    assert check(model, target, random=10)
    result = check(model, target, random=10, boundaries=True)
    assert (result.suspects, result.pairs[0].first.layer) == (["mine"], names[-1])
    assert cause in ids(result) if fixed_model else ids(result) == [cause]


def test_boundaries_report_their_coverage_and_accuse_no_sound_target():
    result = firstbyte.check("fashion_cnn", targets="ref,c", random=1, boundaries=True)
    assert result
    assert [each.layer for each in result.boundaries] == ["conv1", "conv2", "dense1", "logits"]
    assert all(200 < 0.9 * each.steps < each.steps_hit <= 255 for each in result.boundaries)


def test_two_arithmetics_differ_exactly_where_versus_says():
    model = (
        firstbyte.Builder().input((1,), scale=1).dense("y", [[1]], weight_scale=1, scale=4).build()
    )
    codes = np.arange(-128, 128)
    a, b = (firstbyte.run(model, codes, arithmetic=name)["y"] for name in ("tflm", "single"))
    (layer,) = firstbyte.versus(model, "tflm", "single").layers
    assert (layer.differing, layer.of) == ((a != b).sum(), 256)
    assert layer.example == f"channel 0, accumulator -126: {a[2, 0]} and {b[2, 0]}"
    assert firstbyte.versus(model, "tflm", "ztaq").layers[0].differing == 0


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


def test_a_last_layer_dump_is_explained_by_the_whole_model(tmp_path):
    firstbyte.golden("fashion_cnn", tmp_path / "v0", arithmetic="ztaq-v0", random=9)
    result = check("fashion_cnn", f"dump:{tmp_path / 'v0'}", layers="logits")
    assert "ztaq-v0-arithmetic" in ids(result)

    model = network("conv2", "dense1")
    firstbyte.golden(model, tmp_path / "board", target=port(bias=0))
    assert ids(check(model, f"dump:{tmp_path / 'board'}", layers="dense1")) == ["bias-missing"]


def test_users_add_their_own(monkeypatch):
    monkeypatch.setattr(faults, "_added", [])
    model, target = network("conv2"), port(bias=3)
    assert not ids(check(model, target))

    def thrice(scene):
        return scene.run(bias=3 * scene.layer.bias)

    firstbyte.register(
        firstbyte.Fault("thrice", "adds the bias thrice", "Once.", ["dense"], thrice)
    )
    assert ids(check(model, target)) == ["thrice"]


@pytest.mark.parametrize(
    ("name", "runtime", "cause"),
    [
        ("ad01_int8", "litert", "float64"),
        ("ad01_int8", "litert-opt", "ties-up"),
        ("ad01_int8", "xnnpack", "float-requantization"),
        ("kws_ref_model", "xnnpack", "float-requantization"),
        ("pretrainedResnet_quant", "litert", "float64"),
        ("pretrainedResnet_quant", "litert-opt", "ties-up"),
        ("pretrainedResnet_quant", "xnnpack", "float-requantization"),
        ("vww_96_int8", "xnnpack", "float-requantization"),
    ],
)
def test_the_real_runtimes_differences_get_their_true_causes(name, runtime, cause):
    result = check(corpus(f"models/published/{name}.tflite"), runtime, random=20)
    assert ids(result) == [cause]
    assert runtime in result.pairs[0].causes[0].finding
