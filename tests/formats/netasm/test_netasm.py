"""The assembler and disassembler, through their command, and sources as models."""

from pathlib import Path

import numpy as np
import pytest

import firstbyte
from firstbyte.cli import main
from firstbyte.formats import netasm

GRAPH = """NET graph
INPUTS 4
NEURON n4 relu bias=2
  CONN 0 w=5
  CONN 1 w=-3
NEURON n5 none bias=0
  CONN n4 w=2
  CONN 2 w=7
OUTPUT n5
END
"""
DENSE = "NET dense\nINPUTS 8\nLAYER 4 relu\nLAYER 2 none\nEND\n"
PLACES = "--edges-base 0x100 --x-base 0x1000 --out-base 0x2000"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(text, options="", status=0):
        Path("net.netasm").write_bytes(text if isinstance(text, bytes) else text.encode())
        assert main(["netasm", "net.netasm", *options.split()]) == status
        printed = capsys.readouterr()
        return printed.err.strip() if status else printed.out.splitlines()

    return run


def test_the_worked_graph(run):
    assert run(GRAPH, f"--parallel 2 {PLACES}") == [
        "01 00 00 00 00 16 00 01 00 00 02 00 04 01 02 00 00 00 01 08 00 02 00 05 00 00 00 00",
        "01 00 01 00 00 08 00 00 05 00 00 01 FD 00",
        "01 00 01 08 00 08 00 04 02 00 00 02 07 00",
        "11 02",
        "10 00 00 10 00",
        "10 03 00 00 00",
        "10 04 00 20 00",
        "10 07 00 00 04",
        "10 09 00 00 02",
        "10 0A 00 00 01",
        "23 00",
    ]


def test_padding_follows_each_block_and_leaves_n_conn_alone(run):
    assert run(GRAPH, f"--parallel 4 {PLACES}")[:3] == [
        "01 00 00 00 00 16 00 01 00 00 02 00 04 01 02 00 00 00 01 10 00 02 00 05 00 00 00 00",
        "01 00 01 00 00 10 00 00 05 00 00 01 FD 00" + " 00" * 8,
        "01 00 01 10 00 10 00 04 02 00 00 02 07 00" + " 00" * 8,
    ]


def test_dense_layers_lie_without_gaps(run):
    assert run(DENSE, "--parallel 4 --weights-base 0x1000") == [
        "01 00 00 00 00 16 00 10 00 00 10 20 01 00 08 00 04 00 10 24 00 10 2C 00 00 04 00 02",
        "11 01",
        "10 00 03 00 00",
        "10 03 00 00 00",
        "10 04 02 00 00",
        "10 05 02 10 00",
        "23 02",
    ]


def test_outputs_take_the_last_ids_and_a_neuron_without_edges_gets_one(run):
    text = """NET graph\nINPUTS 1\nOUTPUT b\nNEURON a none bias=1\nCONN c w=9
    NEURON b none bias=2\nNEURON c relu bias=-3\nOUTPUT a\nEND"""
    table, *blocks = run(text, "--parallel 2")[:4]
    assert bytes.fromhex(table)[6:] == bytes.fromhex(
        "010000 0001 0001 01 FD 0000  010008 0001 0002 00 02 0000  010010 0001 0003 00 01 0000"
    )
    assert [bytes.fromhex(b)[6:].hex() for b in blocks] == ["00" * 8] * 2 + ["0001090000000000"]


def test_case_comments_bases_and_line_ends_change_nothing(run):
    typed = GRAPH.replace("NET graph", "; Größe\n\n\tnet GRAPH;x").replace("relu", "ReLU")
    typed = typed.replace("w=5", "w=0b101").replace("w=-3", "w=-0x3").replace("w=7", "w=+0o7")
    for encoding in "utf-8-sig", "cp1252":
        assert run(typed.replace("\n", "\r\n").encode(encoding)) == run(GRAPH)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("NET graph\n", "", "line 1: the first directive must be NET, not INPUTS."),
        ("graph", "tree", "line 1: expected dense or graph, not 'tree'."),
        ("INPUTS 4\n", "", "line 2: the second directive must be INPUTS, not NEURON."),
        ("INPUTS 4", "INPUTS 0", "line 2: the number of inputs must be from 1 to 65,535, not 0."),
        ("OUTPUT n5", "INPUTS 4", "line 9: INPUTS is given twice."),
        ("OUTPUT n5", "LAYER 4 relu", "line 9: a graph net has no LAYER."),
        ("OUTPUT n5\n", "", "line 9: a graph net needs at least one OUTPUT."),
        ("OUTPUT n5", "OUTPUT N5", "line 9: there is no neuron N5."),
        ("END", "OUTPUT n5\nEND", "line 10: n5 is an OUTPUT already, on line 9."),
        ("END", "CONN 0 w=1\nEND", "line 10: CONN must follow its NEURON"),
        ("END", "OUTPUT n4\nEND", "line 7: n4 is an OUTPUT, so it cannot be a source."),
        ("END\n", "", "line 9: the file ends here, without END."),
        ("END", "END\nEND", "line 11: nothing may follow END."),
        ("END", "STOP", "line 10: 'STOP' is no directive."),
        ("NEURON n5", "NEURON n4", "line 6: n4 is declared already, on line 3."),
        ("NEURON n4", "NEURON 44", "line 3: a neuron cannot be named 44"),
        ("relu", "tanh", "line 3: expected relu or none, not 'tanh'."),
        ("bias=2", "BIAS=2", "line 3: expected the bias as bias=NUMBER, not 'BIAS=2'."),
        ("bias=2", "bias=128", "line 3: the bias must be from -128 to 127, not 128."),
        ("w=5", "w=-129", "line 4: the weight must be from -128 to 127, not -129."),
        ("w=5", "w = 5", "line 4: expected CONN source w=v, not 'CONN 0 w = 5'."),
        ("CONN 0", "CONN x", "line 4: the source x is neither a neuron nor an id."),
        ("CONN 0", "CONN -1", "line 4: the source -1 is neither a neuron nor an id."),
        ("CONN 0", "CONN n4", "line 4: n4 has id 4 and can read only lower ids, but n4 is 4."),
    ],
)
def test_an_error_names_the_file_line_and_cause(run, old, new, message):
    assert run(GRAPH.replace(old, new), status=2).startswith(f"firstbyte: net.netasm: {message}")


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (GRAPH, "--parallel 3", "PARALLEL must be a power of two, not 3."),
        (GRAPH, "--n-total 5", "line 6: n5 has id 5, but N_TOTAL allows 5 inputs and neurons"),
        (GRAPH, "--max-conn 4", "line 3: n4 has 8 edges, padding included, but MAX_CONN is 4."),
        (GRAPH, "--x-base 21", "the table (000000 to 000015) and the inputs (000015 to 000018)"),
        (GRAPH, "--x-base 0xFFFFFD", "(FFFFFD to 1000000) would lie beyond 24-bit addresses"),
        (GRAPH, "--addr-width 17", "the inputs (030000 to 030003) would lie beyond 17-bit"),
        (GRAPH, "--out net.netasm", "net.netasm is an input, and --out would overwrite it."),
        (GRAPH.encode("utf-16"), "", "it is not UTF-8 text"),
        (f"# mine\n{GRAPH}", "", "line 1: a comment begins with a semicolon"),
        ("", "", "it holds no directives"),
        (DENSE, "", "line 4: this layer has 4 inputs, which is no multiple of PARALLEL, 8."),
        (DENSE, "--parallel 4 --n-inputs 4", "line 3: this layer has 8 inputs, but N_INPUTS is 4."),
        (DENSE, "--parallel 4 --n-neurons 3", "line 3: this layer has 4 neurons, but N_NEURONS"),
        (DENSE, "--parallel 4 --buf-b-base 0x20003", "Move one with --out-base or --buf-b-base."),
        (DENSE.replace("END", "LAYER 2 none\n" * 254 + "END"), "", "at most 255 layers"),
        (
            GRAPH.replace(
                "END", "".join(f"NEURON a{k} relu bias=0\n" for k in range(5956)) + "END"
            ),
            "--n-total 8000 --parallel 1",
            "the table has 65,538 bytes, but a frame holds 65,529.",
        ),
        ("11 02\n23 00", "-d", "the network that they run is empty"),
        ("23 01", "-d", "the network lies at 000000, which no frame writes"),
        (b"\0\5\x10", "-d", "the frame at byte 0 is empty or cut short"),
        (GRAPH, "-d", "line 1: expected a frame's bytes in hex"),
    ],
    ids=lambda value: str(value)[:16],
)
def test_overlaps_and_limits_are_errors(run, text, options, message):
    assert message in run(text, options, status=2)


@pytest.mark.parametrize("text", [GRAPH, DENSE], ids=["graph", "dense"])
def test_both_forms_disassemble_to_the_source_and_its_addresses(run, text):
    frames = run(text, f"--parallel 2 {PLACES}")
    assert run(text, f"--parallel 2 {PLACES} --out net.bin") == []
    binary = Path("net.bin").read_bytes()
    assert binary == b"".join(bytes([0, len(f.split())]) + bytes.fromhex(f) for f in frames)
    for form in binary, "\r\n".join(frames):
        comment, *source = run(form, "--disassemble")
        assert source == text.splitlines()
        assert run(text, f"--parallel 2 {comment[2:]}") == frames


def test_weights_come_from_the_file_beside_the_source_or_else_the_seed(run):
    run(DENSE, "--parallel 4")
    first, again, other = (netasm.load(Path("net.netasm"), seed) for seed in (1, 1, 2))
    assert first.notes == ("The weights come from seed 1, as there is no net.weights.bin.",)
    assert first.layers[0].weights.tobytes() == again.layers[0].weights.tobytes()
    assert first.layers[0].weights.tobytes() != other.layers[0].weights.tobytes()

    Path("net.weights.bin").write_bytes(bytes(range(46)))
    model = firstbyte.load("net.netasm")
    assert model.notes == ("The weights come from net.weights.bin.",)
    assert model.layers[0].bias.tolist() == [32, 33, 34, 35]
    assert model.layers[1].weights.tolist() == [[36, 37, 38, 39], [40, 41, 42, 43]]
    loads = run(DENSE, "--parallel 4 --weights net.weights.bin")[1]
    assert bytes.fromhex(loads) == bytes.fromhex("01 010000 002E") + bytes(range(46))

    Path("net.weights.bin").write_bytes(bytes(45))
    with pytest.raises(firstbyte.FirstbyteError, match="holds 45 bytes, but the layers need 46"):
        firstbyte.load("net.netasm")


@pytest.mark.parametrize("widths", [(8, 4), (256, 64, 16, 4), (32,) * 9, (784, 128, 10)])
def test_seeded_weights_leave_most_outputs_unsaturated_and_varied(tmp_path, widths):
    layers = "".join(f"LAYER {width} relu\n" for width in widths[1:])
    (tmp_path / "n.netasm").write_text(f"NET dense\nINPUTS {widths[0]}\n{layers}END")
    model = firstbyte.load(tmp_path / "n.netasm")
    for codes in firstbyte.run(model, firstbyte.load_inputs(model, random=50)).values():
        assert np.mean((codes > 0) & (codes < 127)) > 0.5
        assert (codes.std(axis=0) > 1).all()
