"""A right dump is never blamed for how we read it, and a doubtful reading is never a pass."""

from pathlib import Path

import numpy as np
import pytest

import firstbyte
from firstbyte import FirstbyteError
from networks import tiny

INPUTS = firstbyte.load_inputs(tiny(), random=11)["input"]
LAYERS = firstbyte.run(tiny(), INPUTS)
ALL = {"input": INPUTS, **LAYERS}


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def check(path, inputs=INPUTS):
    return firstbyte.check(tiny(), inputs, targets=f"dump:{path}", shrink=False)


def numbered(tensors, order, first=0):
    cases = enumerate(order, first)
    np.savez("d.npz", **{f"{n}/{name}": tensors[name][i] for n, i in cases for name in tensors})
    return "d.npz"


def misreading(result):
    assert result.verdict == "diverged"
    return next((c.finding for c in result.pairs[0].causes if c.id == "misread"), None)


@pytest.mark.parametrize(
    ("spell", "advice"),
    [
        (lambda codes: codes.tobytes().hex("\n", 4), 'byte_order = "big"'),
        (lambda codes: codes.tobytes().hex(), 'byte_order = "big"'),
        (lambda codes: (codes ^ -128).tobytes().hex("\n"), "add = -128"),
    ],
)
def test_another_reading_is_named_only_if_it_makes_every_byte_right(spell, advice):
    codes = LAYERS["conv"][0].copy()
    Path("conv.hex").write_text(spell(codes))
    assert advice in misreading(check("conv.hex", INPUTS[:1]))
    codes[1, 1, 1] ^= 1
    Path("conv.hex").write_text(spell(codes))
    assert not misreading(check("conv.hex", INPUTS[:1]))


def test_cases_that_hold_their_inputs_may_come_in_any_order():
    assert check(numbered(ALL, range(10, -1, -1), first=5))
    assert check(numbered(ALL, range(10, 0, -1), first=5)).verdict == "incomplete"


def test_cases_may_be_counted_from_1():
    assert check(numbered(LAYERS, range(11), first=1))
    assert "counted from 1" in misreading(check(numbered(LAYERS, range(5), first=1)))


def test_inputs_that_ran_in_alphabetical_order_are_noticed():
    Path("in").mkdir()
    for number, codes in enumerate(INPUTS):
        codes.tofile(f"in/x{number}.bin")
    assert "alphabetical" in misreading(check(numbered(LAYERS, sorted(range(11), key=str)), "in"))


def test_folders_match_inputs_by_the_numbers_in_their_names():
    firstbyte.golden(tiny(), "d", random=3)
    for path in list(Path("d").glob("*/input.bin")):
        path.unlink()
    assert check("d", INPUTS[:3])
    Path("d/random_000").rename("d/random_003")
    with pytest.raises(FirstbyteError, match=r"such as random_001, but the inputs .* img_000"):
        check("d", INPUTS[:3])


@pytest.mark.parametrize("suffix", ["bin", "hex", "txt"])
def test_a_file_may_hold_a_layer_for_each_input_in_turn(suffix):
    Path("d").mkdir()
    for name, codes in ALL.items():
        codes = codes.copy()
        codes[7].flat[2] ^= name == "pool"
        firstbyte.formats.codes.write(Path(f"d/{name}.{suffix}"), codes, name)
    for result in check("d", None), check(f"d/pool.{suffix}"):
        first = result.pairs[0].first
        assert (first.input, first.layer, first.offset) == ("img_007", "pool", 2)
    assert check(f"d/logits.{suffix}")
    with pytest.raises(FirstbyteError, match="but logits has 4"):
        check(f"d/logits.{suffix}", INPUTS[:1])


def test_wider_values_are_not_taken_for_more_inputs():
    Path("d").mkdir()
    for name, codes in ALL.items():
        codes[0].astype("<i4").tofile(f"d/{name}.bin")
    with pytest.raises(FirstbyteError, match="`width` of wider values"):
        check("d", None)
