import numpy as np
import pytest

import firstbyte
from firstbyte import FirstbyteError
from firstbyte.formats.inputs import from_seed, open_inputs
from networks import tiny

MODEL = tiny()
CODES = firstbyte.load_inputs(MODEL, random=11)["input"]


def read(source):
    return firstbyte.load_inputs(MODEL, source)["input"]


@pytest.mark.parametrize(
    "array",
    [
        CODES,
        CODES.reshape(11, -1),
        CODES.astype(">i4"),
        np.asfortranarray(CODES),
        CODES[:, None],
        CODES.transpose(0, 3, 1, 2),
    ],
)
def test_arrays_and_npy_files_give_the_same_codes(array, tmp_path):
    np.save(tmp_path / "x.npy", array)
    np.savez_compressed(tmp_path / "x.npz", images=array, labels=np.arange(11), note="text")
    files = tmp_path / "x.npy", tmp_path / "x.npz", f"{tmp_path}/x.npz:images"
    for source in array, array.tolist(), {"input": array}, *files:
        np.testing.assert_array_equal(read(source), CODES, strict=True)


def test_one_input_needs_no_batch_axis():
    np.testing.assert_array_equal(read(CODES[3]), CODES[3:4])


def test_a_bin_file_holds_inputs_back_to_back(tmp_path):
    CODES.tofile(tmp_path / "all.bin")
    inputs = open_inputs(MODEL, tmp_path / "all.bin")
    np.testing.assert_array_equal(inputs.read(4, 11)["input"], CODES[4:])


def test_raw_floats_are_not_taken_for_four_times_as_many_inputs(tmp_path):
    for floats in CODES / 128, CODES + 128.0:
        floats.astype("<f4").tofile(tmp_path / "x.bin")
        with pytest.raises(FirstbyteError, match="seems to hold float32"):
            read(tmp_path / "x.bin")
    for codes in CODES[:8], CODES[:8] % 16 + 56:
        codes.tofile(tmp_path / "x.bin")
        np.testing.assert_array_equal(read(tmp_path / "x.bin"), codes)


def test_a_folder_is_read_in_natural_order_and_any_letter_case(tmp_path):
    for number, codes in enumerate(CODES):
        codes.tofile(tmp_path / f"case{number}.{'BIN' if number % 2 else 'bin'}")
    (tmp_path / "._case0.bin").write_text("left by macOS")
    np.testing.assert_array_equal(read(tmp_path), CODES)
    assert open_inputs(MODEL, tmp_path).name(10) == "case10"


def test_random_inputs_depend_on_the_seed_and_not_on_the_batch():
    np.testing.assert_array_equal(from_seed(MODEL, 99, 0).read(5, 7)["input"], CODES[5:7])
    assert (from_seed(MODEL, 11, 1).read(0, 11)["input"] != CODES).any()
    assert (CODES.min(), CODES.max()) == (-128, 127)


@pytest.mark.parametrize(
    ("array", "message"),
    [
        (CODES.view(np.uint8), "it holds pixels, but input takes real values from -2.5 to 2.6"),
        (CODES * 1.0, "real values run from -1.* to 1"),
        (CODES.astype(int) + 128, r"values run from \d+ to 2\d\d"),
        (CODES.transpose(0, 2, 1, 3), "is 11×6×4×2, but input takes N×4×6×2"),
        (CODES[:0], "no inputs"),
    ],
)
def test_what_is_ambiguous_is_refused(array, message, tmp_path):
    np.save(tmp_path / "x.npy", array)
    with pytest.raises(FirstbyteError, match=message):
        read(array)
    with pytest.raises(FirstbyteError, match=rf"x\.npy.*{message}|{message}.*x\.npy"):
        read(tmp_path / "x.npy")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("x.bin", b"", "no inputs in .*x.bin"),
        ("x.bin", bytes(50), "x.bin holds 50 bytes, which is no whole number of inputs of 48"),
        ("x.npy", b"", "x.npy: not a whole file of numbers"),
        ("x.npy", b"1,2,3,4,5,6,7,8", "x.npy: not a whole file of numbers"),
        ("x.npy", b"\x93NUMPY\x01\x00\x04\x00{'a(", "x.npy: not a whole file of numbers"),
        ("x.png", b"", "x.png: cannot identify image"),
        ("x.wav", b"", "x.wav: inputs are read from"),
        ("x.npz", b"PK", "x.npz: not a whole file"),
        ("x-idx3-ubyte.gz", b"no", "ubyte.gz: not a whole file"),
        ("x.idx", bytes([0, 0, 8, 2, 0, 0, 0, 1, 0, 0, 0, 48, 7]), "x.idx: .*cut short"),
    ],
)
def test_a_wrong_file_is_refused_by_name(name, content, message, tmp_path):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(FirstbyteError, match=message):
        read(tmp_path / name)


def test_real_values_are_quantized_with_the_inputs_scale():
    np.testing.assert_array_equal(read(MODEL.inputs[0].dequantize(CODES) + 0.004), CODES)


def test_a_choice_of_arrays_is_asked_for(tmp_path):
    np.savez(tmp_path / "x.npz", train=CODES, test=CODES[:2])
    with pytest.raises(FirstbyteError, match=r"train \(11×4×6×2\), test .* as in .*x.npz:NAME"):
        read(tmp_path / "x.npz")
