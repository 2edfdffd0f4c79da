"""Faults planted in temporary copies of the sources: a few of the benchmark's, and breakdowns.

On the whole ladder, each test works out for itself, in numpy, which byte must change first.
"""

import numpy as np
import pytest
from msgspec.structs import replace
from mutants import SURVIVORS
from mutating import sample
from planted import hunt, naming
from planting import LADDERS, ROUNDING_KINDS, Copy, catalogue

import firstbyte
from networks import pair, staircase

CATALOGUE = {fault.name: fault for fault in catalogue()}
MODEL = firstbyte.load("fashion_cnn")
IMAGES = firstbyte.load_inputs(MODEL)["input"][:3]
RIGHT = firstbyte.run(MODEL, IMAGES)


@pytest.fixture
def copy(tmp_path):
    return Copy.into(tmp_path / "my sourcés")


@pytest.fixture
def plant(copy):
    def plant(file, edits, model=MODEL, inputs=IMAGES, ladder=LADDERS, **options):
        with copy.edited(file, edits):
            targets = ["ref", *copy.targets(ladder)]
            return firstbyte.check(model, inputs, targets=targets, shrink=False, **options)

    return plant


def listed(name):
    return CATALOGUE[name].file, CATALOGUE[name].edits


def test_every_fault_and_recorded_survivor_still_fits_the_sources(copy):
    for fault in CATALOGUE.values():
        with copy.edited(fault.file, fault.edits):
            pass
    names = {mutant.name for target in ("c", "rtl") for mutant in sample(copy.folder, target, 0)}
    assert not {name for kind in SURVIVORS.values() for name in kind} - names


@pytest.mark.parametrize(
    "name",
    [
        "rounds twice under single",
        pytest.param("blanks a part-filled tile", marks=pytest.mark.slow),
        pytest.param("reads a Buffer's bytes", marks=pytest.mark.slow),
        pytest.param("has 16-bit partial sums", marks=pytest.mark.slow),
        pytest.param("flips a bit at random", marks=pytest.mark.slow),
    ],
)
def test_fuzzing_finds_places_and_names_a_fault(copy, name):
    fault = CATALOGUE[name]
    with copy.edited(fault.file, fault.edits):
        score = hunt(fault, copy)
    assert (score.placed, naming(fault, score)) == (True, "right")
    assert fault.kind not in ROUNDING_KINDS or (score.layers, score.macs) == (1, 1)


def with_weights(name, change):
    """A layer's output when its weights, as [channel, tap], are changed."""
    layers = [
        replace(
            each,
            weights=change(each.weights.reshape(len(each.bias), -1)).reshape(each.weights.shape),
        )
        if each.name == name
        else each
        for each in MODEL.layers
    ]
    return firstbyte.run(replace(MODEL, layers=tuple(layers)), IMAGES)[name]


def assert_found(result, affected, layer, wrong):
    """The first of the affected targets is the suspect."""
    right = RIGHT[layer]
    image, *index = np.argwhere(right != wrong)[0]
    offset = np.ravel_multi_index(index, right.shape[1:])
    assert (result.verdict, result.suspects) == ("diverged", affected[:1])
    for each in result.pairs:
        if (each.a in affected) == (each.b in affected):
            assert each.verdict == "equal"
            continue
        first = each.first
        values = right[image, *index], wrong[image, *index]
        assert (first.input, first.layer, first.offset) == (f"img_{image:03}", layer, offset)
        assert list(first.index) == index
        assert (first.a, first.b) == (values if each.b in affected else values[::-1])
        assert first.bytes_differing == np.count_nonzero(right[image] != wrong[image])


def test_firmware_that_truncates_is_blamed_though_three_targets_share_it(plant):
    result = plant(*listed("casts the float"))
    conv = MODEL.layers[0]
    x = np.pad(IMAGES.astype(int) + 128, [(0, 0), (1, 1), (1, 1), (0, 0)])
    sums = sum(x[:, i : i + 28, j : j + 28] * conv.weights[:, i, j, 0] for i, j in np.ndindex(3, 3))
    ratio = conv.inputs[0].scale * conv.weight_scales / conv.output.scale
    wrong = (np.trunc((sums + conv.bias).astype(np.float32) * ratio) - 128).clip(-128, 127)
    assert_found(result, ["c", "driver", "rtl"], "conv1", wrong)


def test_a_driver_whose_tap_index_is_8_bits_wide(plant):
    result = plant("accelerator/driver.c", [("(filter + tap,", "(filter + (uint8_t)tap,")])
    wrong = with_weights("conv2", lambda weights: weights[:, np.arange(288) % 256])
    assert_found(result, ["driver", "rtl"], "conv2", wrong)


def test_rtl_with_one_weight_bit_stuck_in_one_cell(plant):
    def stuck(weights):
        weights = weights.copy()
        weights[5::8, 3::8] &= ~1
        return weights

    result = plant(*listed("has a stuck bit in one cell"))
    assert_found(result, ["rtl"], "conv1", with_weights("conv1", stuck))


def test_a_js_pool_that_drops_the_last_row(plant):
    count = "position >= window.columns * (window.rows - 1) ? 2 : count"
    result = plant(
        "port/pooling.mjs", [("pixels, count, channel);", f"pixels, {count}, channel);")]
    )
    cut = RIGHT["conv1"].copy()
    cut[:, -1] = -128
    assert_found(result, ["js"], "pool1", cut.reshape(3, 14, 2, 14, 2, 32).max(axis=(2, 4)))


def test_isolation_finds_both_pools_and_nothing_else(plant):
    result = plant(*listed("clears the maxima"), isolate=True)
    assert (result.suspects, result.targets[1].blame.layers) == (["c"], ["pool1", "pool2"])


def test_a_last_maximum_shows_in_the_class_alone(plant):
    tie = staircase(1, 1, 1, [7, 7])
    result = plant(*listed("compares with >="), tie, [0])
    first = pair(result, "ref", "c").first
    assert (result.suspects, first.layer, first.a, first.b) == (["c"], "class", 0, 1)


@pytest.mark.slow
def test_rtl_that_reads_uninitialised_state_depends_on_the_seed(plant):
    def first_byte(seed):
        edit = "bias_q[address[4:2]] <=", "if (address[4:2] != 0) bias_q[address[4:2]] <="
        result = plant("hdl/accelerator.sv", [edit], inputs=IMAGES[:1], ladder=["rtl"], seed=seed)
        assert result.suspects == ["rtl"]
        return pair(result, "ref", "rtl").first

    first = first_byte(1)
    assert first.index[-1] % 8 == 0
    assert first_byte(1) == first
    assert any(first_byte(seed) != first for seed in range(2, 9))


DENSE = "return fb_conv(&conv, input, output, scratch);"
SHARING = ["c", "driver", "rtl"]


@pytest.mark.parametrize(
    ("fault", "broken", "kind", "detail", "last_layer"),
    [
        (
            ("kernels/dense.c", DENSE, f"*(volatile int *)8 = 0; {DENSE}"),
            SHARING,
            "crashed",
            "signal 11",
            "pool2",
        ),
        (
            ("kernels/dense.c", DENSE, "for (;;) {}"),
            SHARING,
            "hung",
            "no progress for 3 s",
            "pool2",
        ),
        (
            ("kernels/dense.c", DENSE, f"output[layer->outputs] = 0; {DENSE}"),
            SHARING,
            "failed",
            "fb_dense wrote outside its output",
            "pool2",
        ),
        (
            ("accelerator/driver.c", "return wait_until_done();", "return FB_OK;"),
            SHARING[1:],
            "failed",
            "before seeing DONE",
            None,
        ),
        (
            ("hdl/sequencer.sv", "= state_q == Idle;", "= 1'b0;"),
            ["rtl"],
            "failed",
            "did not show DONE",
            None,
        ),
        (
            ("port/pooling.mjs", "return largest;", "for (;;);"),
            ["js"],
            "hung",
            "no progress",
            "conv1",
        ),
        (
            ("port/pooling.mjs", "return largest;", "input.fil(0);"),
            ["js"],
            "failed",
            "TypeError: input.fil is not a function",
            "conv1",
        ),
    ],
    ids=["segfault", "endless loop", "overrun", "early read", "never done", "js loop", "js throw"],
)
def test_a_breakdown_is_a_finding(plant, fault, broken, kind, detail, last_layer):
    result = plant(fault[0], [fault[1:]], timeout=3 if kind == "hung" else None)
    assert result.verdict != "equal"
    assert result.suspects == broken[:1]
    failure = next(target.failure for target in result.targets if target.name == broken[0])
    assert (failure.kind, failure.input) == (kind, "img_000")
    assert failure.last_layer == last_layer
    assert detail in failure.detail
    for each in result.pairs:
        assert (each.verdict == "equal") == (each.a not in broken and each.b not in broken)


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (
            ("kernels/argmax.c", "return best;", "return best"),
            r"(?s)c cannot be built.*argmax\.c:\d+",
        ),
        (("hdl/sequencer.sv", "endmodule", "end"), r"(?s)rtl cannot be built.*sequencer\.sv:\d+"),
        (("port/argmax.mjs", "return best;", "return );"), r"js: .* did not load: SyntaxError"),
    ],
)
def test_a_target_that_cannot_be_built_is_an_error(plant, fault, message):
    with pytest.raises(firstbyte.FirstbyteError, match=message):
        plant(fault[0], [fault[1:]])
