"""Faults planted in copies of the engine's RTL are found, and shrunk to a few frames."""

import re

import numpy as np
import pytest

import firstbyte
from firstbyte.diagnose.conformance import conform
from firstbyte.spi.headroom import seeded_weights
from firstbyte.spi.networks import Neuron, Shape, dense_model, graph_model

BYTE_ORDER = (
    "{1'b0, layer_q.w_base, layer_q.n_inputs}",
    "{1'b0, network_q ? {<<8{layer_q.w_base}} : layer_q.w_base, layer_q.n_inputs}",
)
PADDING_SKIPPED = (
    "edge_q <= {edge_q[23:0], read_data_i};",
    "edge_q <= edges_q < neuron_q.n_conn ? {edge_q[23:0], read_data_i} : 0;",
)
BUFFERS_SWAPPED = ("to_b_q        <= 0;", "to_b_q        <= 1;")
DONE_NOT_STICKY = ("if (status_sent_i && reported_q) done_o <= 0;", "done_o <= 0;")
NO_SOURCE_CHECK = ("edge_q.src_id >= neuron_q.out_id;", "edge_q.src_id >= Total;")

DENSE = dense_model("dense", seeded_weights([Shape(5, 7, True), Shape(7, 3, False)], 0))
NEURONS = [Neuron("a", False, 1, [(0, 2)]), Neuron("b", True, 0, [(2, -3), (1, 1)])]
GRAPH = graph_model("graph", 2, [*NEURONS, Neuron("c", False, 0, [(3, 1)])], 1)
slow = pytest.mark.slow


@pytest.mark.parametrize(
    ("fault", "most_frames", "ending"),
    [
        pytest.param(BYTE_ORDER, 7, r"response byte \d+.* is ..; expected ..", marks=slow),
        pytest.param(PADDING_SKIPPED, 8, r"response byte \d+.* is .*; expected ..", marks=slow),
        pytest.param(BUFFERS_SWAPPED, 7, r"response byte 0, from .* is ..; expected", marks=slow),
        (DONE_NOT_STICKY, 2, r"response byte 0 is 00 \(idle\); expected .*02 \(done\)"),
        pytest.param(NO_SOURCE_CHECK, 7, r"is 02 \(done\); expected .*04 \(err\)", marks=slow),
    ],
    ids=["byte order", "padding skipped", "buffers swapped", "done not sticky", "no source check"],
)
def test_conformance_finds_and_shrinks(plant, fault, most_frames, ending):
    with pytest.raises(firstbyte.TargetFailure, match=ending) as failure:
        conform(plant(fault))
    frames = re.findall(r"^ +\d+  [0-9A-F]{2}", str(failure.value), re.MULTILINE)
    assert 2 <= len(frames) <= most_frames
    assert f"In frame {len(frames)}, " in str(failure.value)
    assert "original" not in str(failure.value)


@slow
@pytest.mark.parametrize("fault", [BYTE_ORDER, BUFFERS_SWAPPED], ids=["order", "buffers"])
def test_a_check_blames_the_first_layer(plant, fault):
    (pair,) = firstbyte.check(DENSE, targets=["ref", plant(fault)], random=2).pairs
    assert (pair.verdict, pair.first.layer) == ("diverged", "layer0")


@slow
def test_a_check_gives_up_on_a_run_that_never_shows_done(plant):
    result = firstbyte.check(DENSE, targets=["ref", plant(DONE_NOT_STICKY)], random=2)
    assert "STATUS showed neither done nor err" in result.targets[1].failure.detail


def test_a_divergence_in_a_graph_names_its_first_neuron(plant):
    engine = plant(("is_linear(neuron_q.activation)", "1'b1"))
    result = firstbyte.check(GRAPH, np.array([[4, 1]], np.int8), targets=["ref", engine])
    first = result.pairs[0].first
    assert (first.element, first.a, first.b) == ("neuron b", 0, -26)


@slow
def test_an_engine_with_the_originals_differences_works_when_used_portably(plant):
    original = plant(
        (
            "first && !bad_neuron ? neuron_q.out_id : 16'd0",
            "first ? registers_i.layer.n_inputs : 16'd0",
        ),
        ("output_index_i < written_q ?", "output_index_i < written_q && output_index_i < 32 ?"),
        ("if (finished_i)", "if (finished_i && !err_o)"),
        (".clk_i, .abort_i(abort),\n", ".clk_i, .abort_i(rst_i || abort && !dense_busy),\n"),
    )
    wide = dense_model("wide", seeded_weights([Shape(8, 40, True), Shape(40, 40, False)], 0))
    many = graph_model("many", 300, [Neuron("n", False, 0, [(299, 1)])], 1)
    for model in wide, many:
        assert firstbyte.check(model, targets=["ref", original], random=4)
    assert conform(original, portable=True).faults
    with pytest.raises(firstbyte.TargetFailure, match="The original engine also differs here"):
        conform(original)
