"""The built-in engine as a target, and the C host driver that it runs under."""

import ctypes
from contextlib import closing
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from msgspec.structs import replace

import firstbyte
from firstbyte.cli import main
from firstbyte.compare.check import compare
from firstbyte.compare.entrants import resolve, resolve_all
from firstbyte.compare.plan import make_plan
from firstbyte.formats import netasm
from firstbyte.spi.build import Build
from firstbyte.spi.headroom import seeded_weights
from firstbyte.spi.networks import Neuron, Shape, dense_model, graph_model
from firstbyte.target.adapters.spi.driver import Driver, compile_driver
from firstbyte.target.pool import Pool
from firstbyte_targets.spi import Engine

ALARM = Path(__file__).parents[3] / "examples" / "spi" / "alarm.netasm"


def chain(*widths):
    shapes = [Shape(a, b, relu=b % 2 == 0) for a, b in pairwise(widths)]
    return replace(dense_model("chain", seeded_weights(shapes, 0)), input_reach=4)


@pytest.mark.parametrize("count", [20, pytest.param(300, marks=pytest.mark.slow)])
def test_generated_networks_agree_at_each_width(count):
    targets = resolve_all("ref,c,js,spi:PARALLEL=2,spi:PARALLEL=4,spi")
    seen = set()

    @settings(max_examples=count)
    @given(targets[-1].target.networks())
    def agree(model):
        result = compare(make_plan(model, None, targets, random=3), pool).result
        assert result, firstbyte.to_text(result)
        assert all(pair.bytes_compared == 3 * model.nbytes for pair in result.pairs)
        seen.add(model.name)

    with Pool() as pool:
        agree()
    assert seen == {"dense", "graph"}


@pytest.mark.slow
def test_dense_networks_run_on_the_accelerator_too():
    assert firstbyte.check(chain(20, 12, 5), targets="ref,driver,rtl,spi", random=4)


@pytest.mark.parametrize("isolate", [False, True])
def test_the_reference_stands_in_for_a_scaled_layer(isolate):
    first, scaled, *rest = (model := chain(9, 6, 5, 4, 3)).layers
    layers = first, replace(scaled, weight_scales=np.array([0.5], np.float32)), *rest
    result = firstbyte.check(
        replace(model, layers=layers), targets="spi", random=2, isolate=isolate
    )
    assert result
    assert result.pairs[0].bytes_compared == 2 * (6 + 4 + 3)


@pytest.mark.parametrize(
    ("model", "target", "message"),
    [
        (chain(257, 2), "spi", "layer0 has 257 inputs, but N_INPUTS is 256"),
        (chain(8, 8, 5), "spi:N_NEURONS=4", "layer0 has 8 neurons, but N_NEURONS is 4"),
        (chain(64, 64), "spi:ADDR_WIDTH=12", "bytes of RAM, but ADDR_WIDTH gives 4,096"),
        (chain(*[2] * 257), "spi", "256 dense layers; the limit is 255"),
        (
            graph_model("g", 1, [Neuron("n", True, 0, [(0, 1)] * 33)], 1),
            "spi",
            "neuron n has 40 edges, padding included, but MAX_CONN is 32",
        ),
        (ALARM, "spi:N_TOTAL=5", "neuron level has id 5, but N_TOTAL allows 5"),
        ("fashion_cnn", "spi", "no layer of the engine's kind"),
        (ALARM, "spi:PARALLEL=64", "PARALLEL, 64, must divide MAX_CONN, 32"),
        (ALARM, "spi:LANES=4", "There is no build parameter 'LANES'"),
        (ALARM, "spi:4", "Write them as in spi:PARALLEL=4"),
    ],
)
def test_what_does_not_fit_is_refused_with_the_limit_named(model, target, message):
    with pytest.raises(firstbyte.FirstbyteError, match=message):
        firstbyte.check(model, targets=target)


@pytest.mark.slow
def test_a_waveform_shows_the_pins(tmp_path):
    traced = Engine(quick=True).with_waveform(tmp_path / "run.vcd")
    assert firstbyte.check(ALARM, targets=["ref", traced], random=1)
    waveform = (tmp_path / "run.vcd").read_text()
    assert " miso " in waveform
    assert "\n#5000\n" in waveform


@pytest.mark.parametrize(
    ("target", "sequences"),
    [
        ("spi", 30),
        pytest.param("spi:PARALLEL=2", 300, marks=pytest.mark.slow),
        pytest.param("spi:ADDR_WIDTH=23:N_INPUTS=32:N_NEURONS=1", 300, marks=pytest.mark.slow),
    ],
)
def test_the_engine_conforms(capsys, target, sequences):
    assert main(["conform", target, "--sequences", str(sequences)]) == 0
    assert capsys.readouterr().out.startswith(f"{target} keeps to the protocol in ")


def test_the_driver_plays_an_assembled_program_and_resets_after_a_fault():
    engine = resolve("spi").target
    engine.wiring.build()
    frames, _ = netasm.assemble(netasm.read(ALARM), Build(), at := netasm.Addresses())
    program, status = netasm.to_binary(frames), ctypes.c_uint8()
    with closing(engine.connect(0)) as link:
        driver = Driver(compile_driver(), link.transfer)
        driver.write_ram(at.x_base, bytes([9, 2, 0, 5]))
        driver.call("play", program, ctypes.c_size_t(len(program)))
        driver.call("wait", 100)
        assert driver.read_ram(at.out_base, 1) == 10 + 2 * (27 - 6 - 1) - 5

        driver.write_ram(at.edges_base, b"\x00\x04")
        driver.call("run_network", 0)
        with pytest.raises(firstbyte.TargetFailure, match="showed err"):
            driver.call("wait", 100)
        driver.call("status", ctypes.byref(status))
        assert status.value == 0


def test_the_drivers_frames():
    sent = []
    reply = bytes.fromhex("00 17 0120 04 08 08 0001 1000 01")
    driver = Driver(compile_driver(), lambda mosi: sent.append(mosi) or reply.ljust(len(mosi)))

    config = (ctypes.c_uint16 * 7)()
    driver.call("read_config", config)
    assert list(config) == [23, 288, 0x0804, 8, 1, 4096, 1]
    for command in "nop", "start", "reset":
        driver.call(command)
    driver.write_ram(0x01FFFF, bytes(4091))
    heads = [frame[:6].hex() for frame in sent[1:]]
    assert heads == ["00", "20", "0f", "0101ffff0ffa", "01020ff90001"]

    sent.clear()
    with pytest.raises(firstbyte.TargetFailure, match="polls ran out"):
        driver.call("wait", 7)
    assert sent == [b"\x21\x00"] * 7
    with pytest.raises(firstbyte.TargetFailure, match="damaged"):
        driver.call("play", b"\x00\x02\x21", ctypes.c_size_t(3))
