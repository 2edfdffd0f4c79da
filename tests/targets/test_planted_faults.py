"""Faults planted in temporary copies of the sources, with all five targets running.

Each test works out for itself, in numpy, which byte the fault must change first.
"""

import shutil

import numpy as np
import pytest
from msgspec.structs import replace

import firstbyte
from firstbyte_targets.c import FIRMWARE, Firmware
from firstbyte_targets.driver import Driver
from firstbyte_targets.js import PORT, Port
from firstbyte_targets.rtl import HDL, Accelerator
from networks import pair, staircase

MODEL = firstbyte.load("fashion_cnn")
IMAGES = firstbyte.load_inputs(MODEL)["input"][:3]
RIGHT = firstbyte.run(MODEL, IMAGES)


@pytest.fixture
def plant(tmp_path):
    copies = tmp_path / "my sourcés"
    for source in FIRMWARE, HDL, PORT:
        shutil.copytree(source, copies / source.name)
    firmware, hdl, port = (copies / source.name for source in (FIRMWARE, HDL, PORT))
    targets = ["ref", Firmware(firmware), Driver(firmware), Accelerator(firmware, hdl), Port(port)]

    def plant(pattern, old, new, model=MODEL, inputs=IMAGES, **options):
        (path,) = copies.rglob(pattern)
        assert path.read_text().count(old) == 1
        path.write_text(path.read_text().replace(old, new))
        return firstbyte.check(model, inputs, targets=targets, **options)

    return plant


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
    result = plant("requantize.c", "value + (value >= 0.0f ? 0.5f : -0.5f)", "value")
    conv = MODEL.layers[0]
    x = np.pad(IMAGES.astype(int) + 128, [(0, 0), (1, 1), (1, 1), (0, 0)])
    sums = sum(x[:, i : i + 28, j : j + 28] * conv.weights[:, i, j, 0] for i, j in np.ndindex(3, 3))
    ratio = conv.inputs[0].scale * conv.weight_scales / conv.output.scale
    wrong = (np.trunc((sums + conv.bias).astype(np.float32) * ratio) - 128).clip(-128, 127)
    assert_found(result, ["c", "driver", "rtl"], "conv1", wrong)


def test_a_driver_whose_tap_index_is_8_bits_wide(plant):
    result = plant("driver.c", "pack_slice(filter + tap,", "pack_slice(filter + (uint8_t)tap,")
    wrong = with_weights("conv2", lambda weights: weights[:, np.arange(288) % 256])
    assert_found(result, ["driver", "rtl"], "conv2", wrong)


def test_rtl_with_one_weight_bit_stuck_in_one_cell(plant):
    def stuck(weights):
        weights = weights.copy()
        weights[5::8, 3::8] &= ~1
        return weights

    fault = ".weight_i (tap == 3 && lane == 5 ? weight & ~8'd1 : weight)"
    result = plant("systolic_array.sv", ".weight_i (weight)", fault)
    assert_found(result, ["rtl"], "conv1", with_weights("conv1", stuck))


def test_a_js_pool_that_drops_the_last_row(plant):
    result = plant("max_pool.mjs", "top + kernelHeight, height)", "top + kernelHeight, height - 1)")
    cut = RIGHT["conv1"].copy()
    cut[:, -1] = -128
    assert_found(result, ["js"], "pool1", cut.reshape(3, 14, 2, 14, 2, 32).max(axis=(2, 4)))


def test_isolation_finds_both_pools_and_nothing_else(plant):
    result = plant("max_pool.c", "maxima[c] = INT8_MIN", "maxima[c] = 0", isolate=True)
    assert (result.suspects, result.targets[1].blame.layers) == (["c"], ["pool1", "pool2"])


def test_a_last_maximum_shows_in_the_class_alone(plant):
    tie = staircase(1, 1, 1, [7, 7])
    result = plant("argmax.c", "values[i] > values[best]", "values[i] >= values[best]", tie, [0])
    first = pair(result, "ref", "c").first
    assert (result.suspects, first.layer, first.a, first.b) == (["c"], "class", 0, 1)


def test_rtl_that_reads_uninitialised_state_depends_on_the_seed(plant):
    def first_byte(old, new, seed):
        result = plant("accelerator.sv", old, new, inputs=IMAGES[:1], seed=seed)
        assert result.suspects == ["rtl"]
        return pair(result, "ref", "rtl").first

    fault = "if (at_bias && address[4:2] != 0) "
    first = first_byte("if (at_bias) ", fault, 1)
    assert first.index[-1] % 8 == 0
    assert first_byte(fault, fault, 1) == first
    assert any(first_byte(fault, fault, seed) != first for seed in range(2, 9))


DENSE = "return fb_conv(&conv, input, output, scratch);"
SHARING = ["c", "driver", "rtl"]


@pytest.mark.parametrize(
    ("fault", "broken", "kind", "detail", "last_layer"),
    [
        (
            ("dense.c", DENSE, f"*(volatile int *)8 = 0; {DENSE}"),
            SHARING,
            "crashed",
            "signal 11",
            "pool2",
        ),
        (("dense.c", DENSE, "for (;;) {}"), SHARING, "hung", "no progress for 3 s", "pool2"),
        (
            ("dense.c", DENSE, f"output[layer->outputs] = 0; {DENSE}"),
            SHARING,
            "failed",
            "fb_dense wrote outside its output",
            "pool2",
        ),
        (
            ("driver.c", "return wait_until_done();", "return FB_OK;"),
            SHARING[1:],
            "failed",
            "read RESULTS before seeing DONE",
            None,
        ),
        (
            ("sequencer.sv", "= state_q == Idle;", "= 1'b0;"),
            ["rtl"],
            "failed",
            "fb_conv returned FB_TIMEOUT",
            None,
        ),
        (
            ("max_pool.mjs", "output.fill(-128);", "for (;;);"),
            ["js"],
            "hung",
            "no progress",
            "conv1",
        ),
        (
            ("max_pool.mjs", "output.fill(-128);", "output.fil(0);"),
            ["js"],
            "failed",
            "TypeError: output.fil is not a function",
            "conv1",
        ),
    ],
    ids=["segfault", "endless loop", "overrun", "early read", "never done", "js loop", "js throw"],
)
def test_a_breakdown_is_a_finding(plant, fault, broken, kind, detail, last_layer):
    result = plant(*fault, timeout=3 if kind == "hung" else None)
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
        (("argmax.c", "return best;", "return best"), r"(?s)c cannot be built.*argmax\.c:\d+"),
        (("sequencer.sv", "endmodule", "end"), r"(?s)rtl cannot be built.*sequencer\.sv:\d+"),
        (("argmax.mjs", "return best;", "return );"), r"js: .* did not load: SyntaxError"),
    ],
)
def test_a_target_that_cannot_be_built_is_an_error(plant, fault, message):
    with pytest.raises(firstbyte.FirstbyteError, match=message):
        plant(*fault)
