from pathlib import Path

import numpy as np
import pytest

import firstbyte
from firstbyte import FirstbyteError
from networks import tiny

TENSORS = firstbyte.load_inputs(tiny(), random=2) | firstbyte.run(tiny(), random=2)


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(path, array):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    array.tofile(path)


def check(mapping, path="d", keys="", **options):
    Path("firstbyte.toml").write_text(
        f'[targets.x]\nkind = "dump"\npath = "{path}"\n{keys}\n[targets.x.map]\n{mapping}'
    )
    return firstbyte.check(tiny(), targets="x", **options)


def image(case):
    """Big-endian 16-bit values, channels first, in rows of 8."""
    ram = np.full(0x200, 0x5555, ">i2")
    for at, name in (0, "input"), (0x80, "conv"), (0x100, "pool"):
        codes = TENSORS[name][case].transpose(2, 0, 1)
        rows = ram[at:].reshape(-1, 8)[: codes.shape[0] * codes.shape[1], : codes.shape[2]]
        rows[:] = codes.reshape(rows.shape)
    ram[0x180:0x184] = TENSORS["logits"][case]
    return ram


HOW = 'layout = "chw", width = 16, byte_order = "big", strides = { h = 16 }'
OFFSETS = "input.offset = 0\nconv.offset = 0x100\npool.offset = 0x200\nlogits.offset = 0x300"


@pytest.mark.parametrize(
    ("pattern", "path"),
    [
        ("ram.bin", "d/{}/ram.bin"),
        ("{case}/ram.bin", "d/{}/ram.bin"),
        ("[a] {case}.img", "d/[a] {}.img"),
    ],
)
def test_a_memory_image_with_padded_rows(pattern, path):
    mapping = f'"*" = {{ file = "{pattern}", format = "bin", {HOW} }}\n{OFFSETS}'
    write(path.format("one"), image(0))
    write(path.format("two"), ram := image(1))
    assert check(mapping).inputs == 2
    assert check(mapping)
    ram[0x80 + 2 * 32 + 8 + 5] ^= 1
    write(path.format("two"), ram)
    first = check(mapping).pairs[0].first
    assert (first.input, first.layer, first.index) == ("two", "conv", (1, 5, 2))


def test_the_path_may_be_the_image_itself():
    write("ram.bin", image(0))
    assert check(f'"*" = {{ {HOW} }}\n{OFFSETS}', "ram.bin")


def test_a_layer_that_the_map_leaves_out_is_no_pass_unless_declared():
    write("ram.bin", image(0))
    mapping = f'"*" = {{ {HOW} }}\ninput.offset = 0\nconv.offset = 0x100'
    assert check(mapping, "ram.bin").verdict == "incomplete"
    assert check(mapping, "ram.bin", 'layers = ["conv"]')


@pytest.mark.parametrize("first", [0, 1])
def test_one_file_a_channel(first):
    for name, codes in TENSORS.items():
        write(f"d/{name}.bin", codes[0])
        for channel in range(codes.shape[-1]):
            write(f"d/{name}/ch{first + channel:02}.bin", codes[0, ..., channel])
    mapping = '"*".file = "{layer}/ch{channel:02}.bin"\nlogits.file = "logits.bin"'
    assert check(mapping)
    Path(f"d/pool/ch0{first}.bin").unlink()  # and pool.bin must not stand in for it
    with pytest.raises(FirstbyteError, match=rf"pool/ch0{first}\.bin: No such file"):
        check(mapping)


@pytest.mark.parametrize(
    ("mapping", "message"),
    [
        ("conv9.offset = 0", "There is no layer 'conv9'"),
        ("conv.ofset = 0", "unknown field `ofset`"),
        ("conv.offset = -1", ">= 0"),
        ('conv.file = "{image}.bin"', "There is no field 'image'"),
        ('conv.file = "/etc/x"', "must be relative"),
        ('conv.file = "{case}.hex"', "holds no file like {case}.hex"),
        ('conv.file = "c.hex"', "c.hex, which the map names, does not exist"),
    ],
)
def test_a_wrong_map_is_explained(mapping, message):
    Path("d").mkdir()
    with pytest.raises(FirstbyteError) as caught:
        check(mapping, random=1)
    assert message in str(caught.value)
