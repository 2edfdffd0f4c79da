"""The protocol's worked examples and vectors, on the RTL and on the behavioural model at once."""

from functools import cache

import numpy as np
import pytest

import firstbyte
from firstbyte.compare.entrants import resolve
from firstbyte.diagnose.conformance.dialogue import WAIT, Coverage, Dialogue, Step
from firstbyte.spi.behaviour import State
from firstbyte.spi.networks import Neuron, Weights, dense_model, graph_model

WORKED = "spi:ADDR_WIDTH=23:PARALLEL=2:N_INPUTS=4:N_NEURONS=4"


@cache
def engine(name):
    target = resolve(name).target
    target.wiring.build()
    return target


@pytest.fixture
def talk(request):
    """Sends frames, one a line, and returns the last MISO. The model must allow every answer."""
    target = engine(getattr(request, "param", WORKED))
    link, heard = target.wiring.open(0), []
    transfer = link.transfer
    link.transfer = lambda *frame: heard.append(transfer(*frame)) or heard[-1]
    dialogue = Dialogue(link, State(target.sizes).after_hardware_reset(), 1000, Coverage())

    def talk(frames):
        for line in frames.strip().splitlines():
            dialogue.send(WAIT if line.strip() == "wait" else Step(bytes.fromhex(line)))
        return heard[-1].hex(" ").upper()

    yield talk
    link.close()


def dense(neurons=2):
    weights = ["01010101", "01000000", "00010000", "00000001"][:neurons]
    return f"""
        0F
        11 01
        01 000000 0016  00 20 00 00 21 00 01 00 04 00 04  00 22 00 00 23 00 00 00 04 00 0{neurons}
        01 002000 0010  01010101 01000000 00000000 02020202
        01 002100 0004  00 05 FD 78
        01 002200 {4 * neurons:04X}  {"".join(weights)}
        01 002300 000{neurons}  {"EC00F600"[: 2 * neurons]}
        01 001000 0004  01 02 03 04
        10 00 001000
        10 03 000000
        10 04 003000
        10 05 003100
        23 02"""


def graph(padding=""):
    block = 8 + len(padding) // 2
    edges = f"00 00 05 00 00 01 FD 00 {padding} 00 04 02 00 00 02 07 00 {padding}"
    return f"""
        0F
        11 02
        01 000000 0016  00 01 00 00 02 00 04 01 02 00 00  00 01 {block:02X} 00 02 00 05 00 00 00 00
        01 000100 {2 * block:04X}  {edges}
        01 001000 0004  0A 01 04 00
        10 00 001000
        10 03 000000
        10 04 002000
        10 09 000002
        10 0A 000001
        23 00"""


def lone_neuron(n_conn="0001", out_id="0004", src_id="0000"):
    return f"""
        11 02
        01 000000 000B  000100 {n_conn} {out_id} 01 03 0000
        01 000100 0008  {src_id} 02 00  0000 00 00
        01 001000 0004  00 00 00 00
        10 00 001000
        10 04 002000
        10 09 000001
        10 0A 000001
        23 00
        wait"""


DONE, ERR, RESULT = "00 02", "00 04", "02 002000 0001 00"


@pytest.mark.parametrize("talk", ["spi:ADDR_WIDTH=23:N_INPUTS=32:N_NEURONS=1"], indirect=True)
def test_the_default_configuration(talk):
    assert talk("30" + "00" * 11) == "00 17 00 20 01 08 08 00 01 10 00 01"


def test_the_worked_dense_sequence(talk):
    assert talk(dense() + "\nwait") == DONE
    assert talk("22 00 00") == "00 7B 0A"
    assert talk("22 00 00 00 00") == "00 7B 0A 00 7F"


def test_four_wide_layers_land_in_buffers_a_and_b(talk):
    talk(dense(4) + "\nwait")
    assert talk("02 003000 0004 00000000")[18:] == "0A 06 00 7F"
    assert talk("02 003100 0004 00000000")[18:] == "7B 0A FC 7F"


@pytest.mark.parametrize(
    ("talk", "padding"), [(WORKED, ""), ("spi:PARALLEL=4", "00" * 8)], indirect=["talk"]
)
def test_the_worked_graph_sequence(talk, padding):
    assert talk(graph(padding) + "\nwait") == DONE
    assert talk(RESULT)[18:] == "7E"
    assert talk("10 0A 000002\n23 00\nwait\n02 002000 0002 0000")[18:] == "31 7E"


@pytest.mark.parametrize("talk", ["spi"], indirect=True)  # its padding makes the run long enough
def test_the_net_type_cannot_change_during_a_run(talk):
    assert talk(graph("00" * 24) + "\n11 01\nwait") == DONE
    assert talk(RESULT)[18:] == "7E"
    assert talk(f"01 002000 0001 00\n23 00\nwait\n{RESULT}")[18:] == "7E"


@pytest.mark.parametrize("fault", [{"src_id": "0004"}, {"out_id": "1000"}, {"n_conn": "0000"}])
def test_a_fault_stays_until_the_next_graph_run(talk, fault):
    assert talk(lone_neuron(**fault)) == talk("21 00") == ERR
    assert talk(lone_neuron()) == DONE
    assert talk(RESULT)[18:] == "03"


def test_done_stays_until_a_whole_poll_reports_it(talk):
    assert talk("23 00\n00\n21\n21 00") == DONE
    assert talk("21 00") == "00 00"


NEURONS = [
    # (x, w) pairs, bias, linear, ReLU
    ([(1, 126)], 0, 126, 126),
    ([(1, 127)], 0, 127, 127),
    ([(2, 64)], 0, 127, 127),
    ([(2, 64)], 1, 127, 127),
    ([(1, -128)], 0, -128, 0),
    ([(2, -64)], -1, -128, 0),
    ([(1, -1)], 0, -1, 0),
    ([(0, 0)], 0, 0, 0),
    ([(3, 2), (4, -1), (2, 1)], 1, 5, 5),
    (4 * [(1, -1)], -3, -7, 0),
    (8 * [(1, 1)], 0, 8, 8),
    (16 * [(2, 1)] + 16 * [(-1, 1)], -16, 0, 0),
    (16 * [(1, 1)] + 16 * [(1, 0)], 5, 21, 21),
    (32 * [(1, 1)], 0, 32, 32),
    (32 * [(1, 1)], -10, 22, 22),
    (32 * [(1, 2)], 0, 64, 64),
    (32 * [(1, 3)], 0, 96, 96),
    (32 * [(1, 4)], 0, 127, 127),
    (32 * [(1, 8)], 0, 127, 127),
    (32 * [(1, -1)], 0, -32, 0),
    (32 * [(1, 0)], 5, 5, 5),
    (32 * [(1, 0)], -5, -5, 0),
    (32 * [(100, 2)], 0, 127, 127),
    (32 * [(100, -2)], 0, -128, 0),
]


@pytest.mark.parametrize("talk", ["spi"], indirect=True)
@pytest.mark.parametrize(("pairs", "bias", "linear", "relu"), NEURONS)
def test_single_neurons(talk, pairs, bias, linear, relu):
    x, weights = np.array(pairs + [(0, 0)] * (32 - len(pairs)), np.int8).T
    talk(f"01 000000 0041 {x.tobytes().hex()} {weights.tobytes().hex()} {bias % 256:02X}")
    talk("10 01 000020\n10 02 000040\n10 07 000020\n10 08 000001")
    for code, expected in enumerate([linear, relu, relu, relu, linear]):
        assert talk(f"10 06 00000{code}\n20\nwait\n22 00") == f"00 {expected % 256:02X}"

    for has_relu, expected in (False, linear), (True, relu):
        layer = Weights(weights[None], np.array([bias], np.int8), has_relu)
        neuron = Neuron("n", has_relu, bias, list(enumerate(weights)))
        assert firstbyte.run(dense_model("d", [layer]), x[None])["layer0"] == expected
        assert firstbyte.run(graph_model("g", 32, [neuron], 1), x[None])["outputs"] == expected
