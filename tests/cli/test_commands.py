import json
import shutil

import pytest

import firstbyte
from firstbyte.cli import main
from firstbyte.formats.bundled import VECTORS
from firstbyte.target import registry
from networks import edited


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(VECTORS / "golden" / "fashion_cnn", "board")


def check(tmp_path, *arguments):
    status = main(["check", "fashion_cnn", *arguments, "--json", "out/result.json"])
    return status, json.loads((tmp_path / "out" / "result.json").read_text())


def test_equal_exits_0(tmp_path, capsys):
    status, result = check(tmp_path)
    assert (status, result["verdict"], result["pairs"][0]["bytes_compared"]) == (
        0,
        "equal",
        4717800,
    )
    assert capsys.readouterr().out.startswith("ref and c agree on 6 layers × 100 inputs.")


def test_a_divergence_exits_1_with_the_contracts_json(tmp_path):
    path = tmp_path / "board" / "img_003" / "conv2.bin"
    data = bytearray(path.read_bytes())
    right, data[4711] = int.from_bytes(data[4711:4712], signed=True), 99
    path.write_bytes(data)

    status, result = check(tmp_path, "--targets", "ref, dump:board")
    (pair,) = result["pairs"]
    assert status == 1
    assert (
        result.items() >= {"version": 1, "verdict": "diverged", "suspects": ["dump:board"]}.items()
    )
    assert pair.items() >= {"a": "ref", "b": "dump:board", "verdict": "diverged"}.items()
    assert pair.items() >= {"not_compared": [], "causes": []}.items()
    assert (tmp_path / pair["shrunk"]["path"] / "case.json").is_file()
    where = {"input": "img_003", "layer": "conv2", "offset": 4711, "index": [5, 3, 39]}
    assert pair["first"].items() >= {**where, "a": right, "b": 99}.items()


def test_a_failure_exits_1(tmp_path, monkeypatch):
    def fail(*_):
        raise firstbyte.TargetFailure("no")

    monkeypatch.setattr(registry, "_registered", {"x": edited("x", fail)})
    status, result = check(tmp_path, "--targets", "ref,x")
    assert (status, result["verdict"]) == (1, "failed")
    assert main(["golden", "fashion_cnn", "--target", "x", "--out", "new"]) == 1


def test_incomplete_exits_2(tmp_path):
    (tmp_path / "board" / "img_009" / "pool2.bin").unlink()
    status, result = check(tmp_path, "--targets", "ref,dump:board")
    assert (status, result["verdict"]) == (2, "incomplete")


@pytest.mark.parametrize(
    ("target", "variable"), [("c", "CC"), ("rtl", "VERILATOR"), ("js", "NODE")]
)
def test_a_missing_tool_exits_2_and_leaves_no_old_pass(
    tmp_path, monkeypatch, capsys, target, variable
):
    assert check(tmp_path, "--targets", "ref,dump:board")[0] == 0
    monkeypatch.setenv(variable, "no-such-tool")
    status, result = check(tmp_path, "--targets", f"ref,{target}")
    assert (status, result["verdict"]) == (2, "incomplete")
    assert f"{target} cannot be built: no-such-tool was not found" in capsys.readouterr().err

    assert main(["targets"]) == 0
    assert f"or set {variable} to its path" in capsys.readouterr().out


def test_a_fault_in_the_harness_is_no_divergence_and_leaves_no_old_pass(tmp_path, monkeypatch):
    assert check(tmp_path, "--targets", "ref,dump:board")[0] == 0
    monkeypatch.setattr("firstbyte.compare.tally.Tally.add", lambda *_: 1 / 0)
    status, result = check(tmp_path, "--targets", "ref,dump:board")
    assert (status, result["verdict"]) == (2, "incomplete")


@pytest.mark.parametrize("command", ["check", "info"])
def test_json_does_not_overwrite_another_kind_of_file(command):
    shutil.copy(VECTORS / "models" / "mnist_cnn.npz", "m.npz")
    assert main([command, "m.npz", "--json", "m.npz"]) == 2
    assert firstbyte.load("m.npz").name == "mnist_cnn"


def test_golden_from_a_port_matches_the_committed_files(tmp_path):
    assert (
        main(["golden", "fashion_cnn", "--target", "js", "--inputs", "board", "--out", "new"]) == 0
    )
    old, new = (
        {path.relative_to(root): path.read_bytes() for path in root.glob("*/*")}
        for root in (tmp_path / "board", tmp_path / "new")
    )
    assert new == old


def test_info(tmp_path, capsys):
    assert main(["info", "mnist_cnn", "--json", "info.json"]) == 0
    layers = json.loads((tmp_path / "info.json").read_text())["layers"]
    assert [(each["name"], each["op"], each["shape"], each["dtype"]) for each in layers] == [
        ("conv1", "conv", [28, 28, 32], "int8"),
        ("pool1", "max_pool", [14, 14, 32], "int8"),
        ("conv2", "conv", [14, 14, 64], "int8"),
        ("pool2", "max_pool", [7, 7, 64], "int8"),
        ("dense1", "dense", [128], "int8"),
        ("logits", "dense", [10], "int8"),
    ]
    assert "4,241,152 MACs" in capsys.readouterr().out


@pytest.mark.parametrize("model", ["nope", "nope.npz", "nope.py:make"])
def test_an_unknown_model_is_one_line(model, capsys):
    assert main(["info", model]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert line.startswith("firstbyte: nope")
