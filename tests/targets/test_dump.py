import shutil

import numpy as np
import pytest

import firstbyte
from corpus import corpus
from firstbyte import FirstbyteError
from firstbyte.cli import main
from firstbyte.formats.codes import WRITTEN
from networks import tiny


@pytest.fixture
def dump(tmp_path):
    firstbyte.golden(tiny(), tmp_path / "board@2: é", random=3)
    return tmp_path / "board@2: é"


def check(dump, **options):
    return firstbyte.check(tiny(), targets=["ref", f"dump:{dump}"], **options)


def test_a_dump_brings_its_own_inputs(dump):
    result = check(dump)
    assert (result.verdict, result.inputs, result.pairs[0].not_compared) == ("equal", 3, [])


def test_one_wrong_byte_is_found(dump):
    path = dump / "random_002" / "pool.bin"
    data = bytearray(path.read_bytes())
    data[17] ^= 0x80
    path.write_bytes(data)
    result = check(dump)
    first = result.pairs[0].first
    assert result.suspects == [f"dump:{dump}"]
    assert (first.input, first.layer, first.offset) == ("random_002", "pool", 17)


@pytest.mark.parametrize("name", ["pool.bin", "class.txt"])
def test_a_missing_file_is_no_pass_unless_declared(dump, name):
    (dump / "random_001" / name).unlink()
    assert check(dump).verdict == "incomplete"
    assert check(dump, layers="conv")


def test_a_missing_case_is_no_pass(dump):
    shutil.rmtree(dump / "random_001")
    assert check(dump, random=3).verdict == "incomplete"


def test_a_case_that_only_one_of_two_dumps_holds_is_no_pass(dump, tmp_path):
    other = shutil.copytree(dump, tmp_path / "other")
    (other / "random_002").rename(other / "extra")
    (other / "extra" / "input.bin").write_bytes(bytes(48))
    assert (
        firstbyte.check(tiny(), targets=[f"dump:{dump}", f"dump:{other}"]).verdict == "incomplete"
    )


def test_other_inputs_are_an_error_not_an_accusation(dump):
    with pytest.raises(FirstbyteError, match=r"random_000/input\.bin is not this run's input"):
        check(dump, random=3, seed=1)


def test_inputs_may_lie_beside_the_dump(dump, tmp_path):
    for case in dump.iterdir():
        (case / "input.bin").rename(tmp_path / f"{case.name}.bin")
    assert check(dump, inputs=tmp_path)
    assert "unless it ran other inputs" in check(dump, random=3, seed=1).targets[1].blame.part
    with pytest.raises(FirstbyteError, match=r"does not hold its inputs.*--inputs"):
        check(dump)


def test_a_cut_file_is_named(dump):
    (dump / "random_001" / "conv.bin").write_bytes(bytes(70))
    with pytest.raises(FirstbyteError) as caught:
        check(dump)
    assert str(caught.value) == (
        f"{dump}/random_001/conv.bin holds 70 bytes, but conv has 72 (4×6×3 int8).\n"
        "Is the file cut short?"
    )


@pytest.mark.parametrize("damaged", ["logits.bin", "input.bin", "class.txt", "*"])
def test_damage_is_no_pass_and_hides_no_divergence(dump, damaged):
    for path in dump.glob(f"random_002/{damaged}"):
        path.unlink() if damaged == "*" else path.write_bytes(b"?")
    assert main(["check", "--targets", f"dump:{dump}", save_tiny(dump)]) == 2
    (dump / "random_000" / "conv.bin").write_bytes(bytes(72))
    result = check(dump)
    assert (result.verdict, result.pairs[0].first.input) == ("diverged", "random_000")
    assert "random_002" in firstbyte.to_text(result)


def save_tiny(dump):
    firstbyte.save(tiny(), dump.parent / "tiny.npz")
    return str(dump.parent / "tiny.npz")


def test_cases_outside_the_chosen_inputs_are_said_to_be_left_out(dump):
    result = check(dump, random=2)
    assert result
    assert "also holds random_002, not among the chosen inputs" in firstbyte.to_text(result)


def test_any_dump_can_supply_the_inputs(dump, tmp_path):
    bare = shutil.copytree(dump, tmp_path / "bare", ignore=shutil.ignore_patterns("input.bin"))
    assert firstbyte.check(tiny(), targets=[f"dump:{bare}", f"dump:{dump}"])


def test_files_as_a_board_or_windows_writes_them(dump):
    for path in list(dump.glob("*/*")):
        if path.suffix == ".txt":
            path.write_bytes(b"\xef\xbb\xbf\r\n " + path.read_bytes().strip() + b"\r\n\r\n")
        path.rename(path.with_name(path.name.upper()))
    (dump / "__MACOSX").mkdir()
    assert check(dump).pairs[0].not_compared == []


@pytest.mark.parametrize("text", ["", "class 3", "1 2", "3.5", "9" * 20])
def test_a_class_file_that_is_no_number_is_named(dump, text):
    (dump / "random_000" / "class.txt").write_text(text)
    with pytest.raises(FirstbyteError, match=r"random_000/class\.txt: "):
        check(dump)


def test_a_folder_that_is_no_dump_is_an_error(dump):
    (dump / "empty").mkdir()
    for folder, message in (dump / "x", "No such file"), (dump / "empty", "holds no dump"):
        with pytest.raises(FirstbyteError, match=message):
            check(folder)
    with pytest.raises(FirstbyteError, match="Name the dump's folder"):
        check("")


@pytest.mark.parametrize("format", WRITTEN)
def test_each_golden_format_reads_back(tmp_path, format):
    firstbyte.golden(tiny("int16"), tmp_path, random=2, format=format)
    result = firstbyte.check(tiny("int16"), targets=f"dump:{tmp_path}")
    assert (result.verdict, result.inputs, result.pairs[0].not_compared) == ("equal", 2, [])


def test_one_cases_folder_is_a_dump(dump):
    assert check(dump / "random_001").inputs == 1
    (dump / "random_001" / "input.bin").rename(dump.parent / "photo.bin")
    assert check(dump / "random_001", inputs=dump.parent / "photo.bin")
    with pytest.raises(FirstbyteError, match="holds one case, and there are 100 inputs"):
        check(dump / "random_001", inputs=np.zeros((100, 4, 6, 2), np.int8))


def test_golden_beside_images_works_as_it_is(dump, tmp_path):
    (tmp_path / "images").mkdir()
    for case in dump.iterdir():
        (case / "input.bin").rename(tmp_path / "images" / f"{case.name}.bin")
    golden = dump.rename(tmp_path / "golden")
    for path in golden, tmp_path, golden / "random_002":
        result = check(path)
        assert (result.verdict, result.inputs_from) == ("equal", str(tmp_path / "images"))


def test_an_npz_holds_a_batch_or_named_cases_or_one_case(tmp_path):
    arrays = firstbyte.load_inputs(tiny(), random=3) | firstbyte.run(tiny(), random=3)
    arrays["conv"] = arrays["conv"].transpose(0, 3, 1, 2)
    arrays["pool"][2, 0, 0, 1] ^= 1
    np.savez(tmp_path / "batch.npz", **arrays)
    np.savez(
        tmp_path / "named.npz", **{f"c{i}/{k}": v[i] for k, v in arrays.items() for i in (1, 2)}
    )
    (tmp_path / "each").mkdir()
    for i in range(3):
        np.savez(tmp_path / "each" / f"n{i}.npz", **{k: v[i] for k, v in arrays.items()})
    for path, case in ("batch.npz", "img_002"), ("named.npz", "c2"), ("each", "n2"):
        first = check(tmp_path / path).pairs[0].first
        assert (first.input, first.layer, first.offset) == (case, "pool", 1)
    assert check(tmp_path / "each" / "n0.npz")


def test_a_name_that_matches_no_layer_is_named(dump):
    (dump / "random_001" / "pool.bin").rename(dump / "random_001" / "pool_1.bin")
    result = check(dump)
    assert result.verdict == "incomplete"
    assert "pool_1.bin matches no layer" in firstbyte.to_text(result)
    for path in list(dump.glob("*/*")):
        path.rename(path.with_stem(f"my_{path.stem}"))
    with pytest.raises(FirstbyteError, match=r"my_class\.txt matches no layer"):
        check(dump)


def test_two_files_for_a_layer_must_agree(dump):
    case = dump / "random_000"
    (case / "logits.hex").write_text((case / "logits.bin").read_bytes().hex("\n"))
    assert check(dump)
    (case / "logits.hex").write_text("1 2 3 4")
    with pytest.raises(FirstbyteError, match="both stand for logits"):
        check(dump)
    assert check(dump, layers="conv,pool")


def test_a_lone_file_is_the_layer_it_names_or_the_one_chosen_or_the_output(dump, tmp_path):
    case = dump / "random_000"
    for name, options in ("logits", {}), ("pool", {"layers": "pool"}):
        assert check(case / f"{name}.bin", random=1)
        assert check(shutil.copy(case / f"{name}.bin", tmp_path / "o.bin"), random=1, **options)
    assert check(case / "conv.bin", random=1, layers="conv,pool").verdict == "incomplete"
    with pytest.raises(FirstbyteError, match=r"o\.bin \(taken for the output.* holds 18 bytes"):
        check(tmp_path / "o.bin", random=1)
    (tmp_path / "o.bin").write_bytes(bytes(4))
    text = firstbyte.to_text(check(tmp_path / "o.bin", random=1))
    assert "between the input and logits" in text
    assert "taken for the output, logits" in text


def test_files_may_be_named_by_tflite_tensor_index(tmp_path):
    model = firstbyte.load(corpus("models/published/hello_world_int8.tflite"))
    firstbyte.golden(model, tmp_path, random=2)
    for path in list(tmp_path.glob("*/*.bin")):
        path.rename(path.with_stem(str(model.origin.tensors[path.stem])))
    assert firstbyte.check(model, targets=f"dump:{tmp_path}")


def test_a_real_accelerators_last_layer():
    result = firstbyte.check(
        corpus("models/published/mobilenet_v2_1_0_224_quant.tflite"),
        corpus("inputs/classifier_input.bmp"),
        targets=f"dump:{corpus('inputs/classifier.bin')}",
    )
    first = result.pairs[0].first
    assert (first.bytes_differing, first.classes) == (717, (282, 282))
    assert f"between the input and {first.layer}" in firstbyte.to_text(result)
