import json
from pathlib import Path

import numpy as np
import pytest

import firstbyte
from firstbyte import FirstbyteError
from firstbyte.cli import main
from networks import tiny


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(files):
    for name, data in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(data.encode() if isinstance(data, str) else data)


@pytest.mark.parametrize(
    ("a", "b"), [("bin", "bin"), ("bin", "hex"), ("npy", "bin"), ("h", "txt"), ("hex", "txt")]
)
def test_shapes_and_types_are_inferred(a, b):
    firstbyte.golden(tiny("int16"), "a", random=2, format=a)
    firstbyte.golden(tiny("int16"), "b", random=2, format=b)
    result = firstbyte.diff("a", Path("b"))
    assert (result.verdict, result.inputs, result.pairs[0].not_compared) == ("equal", 2, [])


@pytest.mark.parametrize(
    "layers", ["z:1x2x2:int12,a:2:int32", "layers.csv", ["z 1×2×2 INT12", "a (2,) int32"]]
)
def test_given_order_and_widths_without_inputs(layers):
    write({"layers.csv": "\ufeffname,shape,type\r\nz,1x2x2,int12 # first\r\n\r\na;2;int32\r\n"})
    write({"a/one/z.hex": "fff 001 800 7ff", "b/one/z.txt": "-1 1 -2047 2047"})
    write({"a/one/a.hex": "ffffffff 0", "b/one/a.bin": bytes(8)})
    result = firstbyte.diff("a", "b", layers)
    first = result.pairs[0].first
    assert (first.layer, first.index, first.a, first.b) == ("z", (0, 1, 0), -2048, -2047)
    assert (result.suspects, result.notes) == ([], [])
    assert "needs a model" in firstbyte.to_text(result)


def test_an_unknown_order_is_admitted():
    write({"a/z.bin": b"1", "b/z.bin": b"2", "a/y.bin": b"1", "b/y.bin": b"2"})
    assert "may be any of y, z" in firstbyte.to_text(firstbyte.diff("a", "b"))
    np.savez("c.npz", z=np.int8([3]), y=np.int8([3]))
    result = firstbyte.diff("a", "c.npz")
    assert result.pairs[0].first.layer == "z"
    assert "order is unknown" not in firstbyte.to_text(result)


def test_either_side_may_have_its_channels_first():
    image = np.arange(24, dtype=np.int8).reshape(2, 4, 3)
    np.save("a.npy", image)
    np.save("b.npy", image.transpose(2, 0, 1)[None])
    assert firstbyte.diff("a.npy", "b.npy")
    assert firstbyte.diff("b.npy", "a.npy")


def test_numbers_are_compared_at_their_full_width():
    write({"a.txt": "200", "b.txt": "-56"})
    assert firstbyte.diff("a.txt", "b.txt").verdict == "diverged"


@pytest.mark.parametrize(
    ("files", "status"),
    [
        ({}, 0),
        ({"b/2/x.bin": b"13"}, 1),
        ({"b/2/x.bin": b"1"}, 2),
        ({"b/1/x.bin": b"1212"}, 2),
        ({"b/3/x.bin": b"12"}, 2),
        ({"a/1/y.bin": b"12", "a/2/y.bin": b"12"}, 2),
        ({"a/1/input.bin": b"1", "b/1/input.bin": b"2", "b/1/x.bin": b"99"}, 2),
    ],
)
def test_exit_statuses_and_json(files, status):
    write({f"{side}/{case}/x.bin": b"12" for side in "ab" for case in "12"} | files)
    assert main(["diff", "a", "b", "--json", "out.json"]) == status
    verdict = json.loads(Path("out.json").read_text())["verdict"]
    assert verdict == ["equal", "diverged", "incomplete"][status]


@pytest.mark.parametrize(
    ("b", "layers", "message"),
    [
        ("ref", None, "ref needs a model"),
        ("./a/", None, "are the same dump"),
        ("b", None, "The shape and type of x are unknown"),
        ("b", "x:2:float32", "'float32' is neither a shape"),
        ("b", "y", "of y are unknown: no dump tells them"),
        ("b", "lyers.txt", "lyers.txt"),
        ("nowhere", None, "nowhere: No such file"),
    ],
)
def test_what_is_unclear_is_asked_for(b, layers, message):
    write({"a/x.txt": "1 2", "b/x.bin": b"1234"})
    with pytest.raises(FirstbyteError, match=message):
        firstbyte.diff("a", b, layers)
