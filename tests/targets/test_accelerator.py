"""The accelerator, its driver and the model of its registers."""

import re

import cffi
import numpy as np
import pytest
from msgspec.structs import replace

import firstbyte
from firstbyte.target.tools import CC
from firstbyte_targets.driver import Driver
from firstbyte_targets.rtl import Accelerator

TARGETS = "ref,driver,rtl"
IN_HARDWARE = ["tflm", "single", "ztaq", "ztaq-v0", "ztaq-v1"]


def agree(model, arithmetic, inputs=None):
    result = firstbyte.check(
        model, inputs, random=None if inputs else 1, targets=TARGETS, arithmetic=arithmetic
    )
    assert result, str(result)
    for target in result.targets[1:]:
        assert target.hardware_layers == [layer.name for layer in model.layers]
    return result


@pytest.mark.parametrize("arithmetic", IN_HARDWARE)
def test_the_requantizer_on_both_sides_of_the_steps_of_every_shift(arithmetic):
    random, builder = np.random.default_rng(0), firstbyte.Builder()
    builder.input((1,), scale=1)
    for exponent in range(-34, 34):
        # A power of two gives exact ties, and any one sticky bit beside them. In the other layer,
        # each lane has a multiplier and shift of its own.
        for kind, fraction in enumerate([0.5, random.uniform(0.1, 1, 136)]):
            scale = 3 if kind else 1  # a third fills all 31 bits of a multiplier
            weight_scales = np.full(136, fraction * scale * 2.0**exponent, np.float32)
            ratios = weight_scales.astype(float) / scale
            steps = (random.integers(-3, 3, 136) * random.choice([1, 1, 45], 136) + 0.5) / ratios
            nudges = random.integers(-1, 2, 136) << random.integers(1 if kind else 32, size=136)
            sums = (np.round(steps) + nudges).clip(-(2**31), 2**31 - 1).astype(int)
            sums[:5] = -(2**31), 2 - 2**31, 2**31 - 1, -1, 1
            builder.dense(
                f"y{exponent + 34}_{kind}",
                np.zeros((136, 1), int),
                sums,
                source="input",
                weight_scale=weight_scales,
                scale=scale,
                zero_point=random.integers(-9, 9),
                relu=exponent % 5 == 0,
            )
    agree(builder.build(), arithmetic)


def add_layer(builder, name, shape, filters, **options):
    """Filters of three axes make a depthwise layer."""
    random = np.random.default_rng([*shape, *filters])
    builder.input(shape, scale=1, zero_point=random.integers(-30, 30), name=f"{name}_in")
    (builder.conv if len(filters) == 4 else builder.depthwise)(
        name,
        random.integers(-128, 128, filters),
        random.integers(-999, 999, filters[0]),
        weight_scale=random.uniform(0.5, 1, filters[0]),
        scale=150 * np.sqrt(np.prod(filters[1:])),
        **options,
    )


SAME = {"padding": "same"}
TILINGS = {
    "sliding": ((19, 23, 16), (9, 3, 3, 16), SAME),
    "sliding_strided": ((31, 40, 8), (3, 5, 4, 8), {"stride": (2, 3), **SAME}),
    "sliding_dilated": ((20, 9, 8), (3, 3, 2, 8), {"dilation": (3, 1), **SAME}),
    "sliding_full_buffer": ((9, 9, 512), (8, 3, 3, 512), {}),
    "sliding_one_row": ((1, 300, 8), (8, 1, 9, 8), SAME),
    "stride_past_the_buffer": ((3, 9, 8), (2, 3, 3, 8), {"stride": (9000, 1)}),
    "patches_dilated": ((9, 9, 8), (3, 3, 3, 8), {"dilation": 2, **SAME}),
    "patches_full_buffer": ((8, 16, 256), (8, 1, 1, 256), {}),
    "groups_of_many": ((5, 5, 16), (22, 3, 3, 8), {"groups": 2}),
    "groups_sharing_lanes": ((6, 5, 20), (15, 2, 3, 4), {"groups": 5}),
    "groups_deep": ((1, 2, 33_002), (6, 1, 1, 16_501), {"groups": 2}),
    "deep": ((2, 3, 17_001), (9, 2, 2, 17_001), {}),
    "depthwise": ((17, 30, 20), (20, 3, 3), SAME),
    "depthwise_narrow": ((7, 7, 3), (3, 3, 3), {"stride": 2, **SAME}),
    "depthwise_times_3": ((6, 7, 5), (15, 2, 3), {}),
    "depthwise_times_11": ((6, 7, 2), (22, 3, 2), {}),
}


@pytest.mark.parametrize(("arithmetic", "weight_zero_point"), [("tflm", -77), ("float32", 0)])
def test_every_way_of_tiling(arithmetic, weight_zero_point):
    builder = firstbyte.Builder()
    for name, (shape, filters, options) in TILINGS.items():
        add_layer(builder, name, shape, filters, **options)
    model = builder.build()
    layers = [replace(layer, weight_zero_point=weight_zero_point) for layer in model.layers]
    agree(replace(model, layers=tuple(layers)), arithmetic)


@pytest.mark.parametrize("weight", [-128, 127])
def test_the_widest_partial_sums(weight):
    builder = firstbyte.Builder().input((8,), scale=1, zero_point=-128)
    model = builder.dense("y", [[weight] * 8], weight_scale=1, scale=8192).build()
    model = replace(model, layers=(replace(model.layers[0], weight_zero_point=~weight),))
    agree(model, "tflm", [127] * 8)


def test_a_depthwise_layer_sends_its_image_rather_than_its_patches():
    builder = firstbyte.Builder()
    add_layer(builder, "y", (56, 56, 8), (8, 3, 3), **SAME)
    cycles = agree(builder.build(), "tflm").targets[2].cycles["y"]
    # For each position: 9 tiles, 2 words in and 2 out. Patches would take 18 words in.
    assert 13 < cycles / 56**2 < 16


def two_layers():
    builder = firstbyte.Builder()
    add_layer(builder, "conv", (3, 3, 1), (2, 2, 2, 1))
    return builder.dense("dense", [[1] * 8], weight_scale=1, scale=999).build()


@pytest.mark.parametrize(
    ("arithmetic", "remark"),
    [
        ("ztaq", "every layer on the accelerator was requantized in hardware"),
        ("float32", "every layer on the accelerator was requantized in firmware"),
        ("litert", "requantized in hardware, except in firmware: dense"),
    ],
)
def test_the_result_says_where_layers_were_requantized(arithmetic, remark):
    for target in agree(two_layers(), arithmetic).targets[1:]:
        assert target.remarks == [remark]


def test_a_waveform_holds_every_cycle_of_the_run(tmp_path):
    path, plain = tmp_path / "my wavé.vcd", Accelerator()
    result = firstbyte.check(two_layers(), random=1, targets=["ref", plain.with_waveform(path)])
    assert result
    assert not plain.design.traced
    text = path.read_text()
    clock = re.search(r"\$var wire +1 (\S+) clk_i", text)[1]
    power_on = text.splitlines().count(f"1{clock}") - sum(result.targets[1].cycles.values())
    assert power_on == 6
    assert "u_requantizer" in text


JOB = [(0x20, [0, 0]), (0x40, [1, 1, 0, 0, 1, 1, 0]), (0x80, [0] * 8), (0x8000, [0, 0]), (4, [1])]
DONE = [*JOB, (0x400, [0] * 16), *[(4, 1)] * 22]
UNREADABLE = "read from neither a readable register nor the results that its job had made"


@pytest.mark.parametrize(
    ("accesses", "breach"),
    [
        ([*DONE, (0x1000, 8)], None),
        ([*DONE[:-1], (0x1000, 1)], "read results before seeing DONE"),
        ([*DONE, (0x1000, 9)], UNREADABLE),
        ([*DONE, (0x800, 1)], UNREADABLE),
        ([*DONE, (0x400, [0])], "sent WEIGHTS that no job wanted"),
        ([*JOB, (0x404, [0])], "did not send WEIGHTS to even and odd words in turn"),
        ([*JOB, (4, [1])], "wrote to something other than WEIGHTS before seeing DONE"),
        ([*JOB, (0x80, [0])], "wrote to something other than WEIGHTS before seeing DONE"),
        (JOB[1:], "started a job without its zero points, walk and every BIAS"),
        ([*JOB[:3], *DONE[4:]], "ran a job on INPUTS that it had not written"),
        ([(0xC0, [31])], "wrote a value out of its register's range"),
        ([(0x60, [0])], "wrote to no writable register"),
        ([(0x20, 1)], UNREADABLE),
    ],
)
def test_the_register_model_reports_a_breach_of_the_contract(registers, accesses, breach):
    """An access writes a list of words, or reads so many."""
    ffi, bench = registers
    bench.fb_bench_power_on(0)
    for address, words in accesses:
        buffer = ffi.new("uint32_t[]", words)
        access = bench.fw_bus_write if isinstance(words, list) else bench.fw_bus_read
        access(address, buffer, len(buffer))
    fault = bench.fb_bench_fault()
    assert (
        re.search(r"driver (.*) \(", ffi.string(fault).decode())[1] if fault else None
    ) == breach


@pytest.fixture(scope="module")
def registers(tmp_path_factory):
    library, recipe = tmp_path_factory.mktemp("registers") / "model.so", Driver().recipe()
    model = [source for source in recipe.sources if source.parent.name == "driver"]
    CC("-shared", "-fPIC", *(f"-I{folder}" for folder in recipe.include), *model, "-o", library)
    ffi = cffi.FFI()
    ffi.cdef("""
        void fw_bus_write(uint32_t, uint32_t *, size_t), fw_bus_read(uint32_t, uint32_t *, size_t);
        void fb_bench_power_on(uint32_t);
        const char *fb_bench_fault(void);
    """)
    return ffi, ffi.dlopen(str(library))
