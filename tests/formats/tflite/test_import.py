from pathlib import Path
from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

import firstbyte
from corpus import corpus
from firstbyte import FirstbyteError
from firstbyte.formats.tflite import flatbuffer, from_tflite
from networks import ALL, tiny

KERAS = Path(__file__).with_name("keras")
CONVERTED = ["one_axis", "uint8_edges", "float_branches", "repeats"]


@pytest.mark.parametrize("name", CONVERTED)
def test_the_converters_output_runs_everywhere_as_in_litert(name):
    result = firstbyte.check(
        KERAS / f"{name}.tflite", targets=[*ALL, "litert"], arithmetic="litert", random=6
    )
    assert result, firstbyte.to_text(result)
    assert {gap.reason for pair in result.pairs for gap in pair.not_compared} == {"unpicked"}


@pytest.mark.parametrize("name", CONVERTED)
def test_a_model_written_afresh_computes_the_same(name, tmp_path):
    model = firstbyte.load(KERAS / f"{name}.tflite")
    assert firstbyte.check(replace(model, origin=None), targets="ref@litert,litert", random=3)
    firstbyte.save(replace(model, origin=None), tmp_path / "again.tflite")
    firstbyte.save(model, tmp_path / "kept.npz")
    expected = firstbyte.run(model, random=3)
    for path in tmp_path / "again.tflite", tmp_path / "kept.npz":
        again = firstbyte.load(path)
        actual = firstbyte.run(again, random=3)
        for ours, theirs in zip(model.outputs, again.outputs, strict=True):
            np.testing.assert_array_equal(actual[theirs].ravel(), expected[ours].ravel())


def test_float_edges_become_codes_and_shape_arithmetic_is_folded():
    model = firstbyte.load(KERAS / "float_branches.tflite")
    assert [(t.name, t.dtype) for t in model.inputs] == [("input_0", "int8"), ("input_1", "int8")]
    assert len(model.outputs) == 3
    assert {layer.output.dtype for layer in model.layers} == {"int8"}
    assert set(model.origin.tensors) == {"input_0", "input_1", *(x.name for x in model.layers)}


def test_one_message_lists_all_that_is_unsupported():
    with pytest.raises(FirstbyteError, match=r"(?s)unsupported.tflite.*TRANSPOSE_CONV.*ELU"):
        firstbyte.load(KERAS / "unsupported.tflite")


def test_unsupported_forms_are_listed_beside_unsupported_operators():
    graph = flatbuffer.read((KERAS / "float_branches.tflite").read_bytes())
    for operator in graph.operators:
        operator.name = {"SUB": "MAXIMUM", "HARD_SWISH": "ELU"}.get(operator.name, operator.name)
        operator.options = {}
        if operator.name == "CONV_2D":
            operator.options = {"StrideH": 1, "StrideW": 1, "FusedActivationFunction": 4}
    with pytest.raises(FirstbyteError, match=r"(?s)fused tanh.*\(2 times\).*MAXIMUM of.*ELU"):
        from_tflite(flatbuffer.write(graph), "net")


def test_an_input_of_no_fixed_size_is_not_run_as_one_pixel():
    with pytest.raises(FirstbyteError, match="an input whose size is left open"):
        firstbyte.load(KERAS / "any_size.tflite")


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("kws_ref_model_float32", r"CONV_2D on float32 with 8-bit weights \(hybrid\)"),
        ("pretrainedResnet", r"CONV_2D on float32 \(9 times\)\n  ADD on float32"),
        ("person_detect_vela", "the custom operator 'ethos-u'"),
        ("trained_lstm_int8", "UNIDIRECTIONAL_SEQUENCE_LSTM"),
    ],
)
def test_other_kinds_of_model_are_refused(name, message):
    with pytest.raises(FirstbyteError, match=message):
        firstbyte.load(corpus(f"models/unsupported/{name}.tflite"))


def test_what_tensorflow_lite_cannot_say_is_refused(tmp_path):
    with pytest.raises(FirstbyteError, match="logits cannot be written as TensorFlow Lite"):
        firstbyte.save(tiny("int16"), tmp_path / "wide.tflite")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("size", "message"), [(0, "is empty"), (5, "not a TensorFlow"), (900, "cut short")]
)
def test_a_cut_file_is_refused_by_name(size, message, tmp_path):
    (tmp_path / "cut.tflite").write_bytes((KERAS / "one_axis.tflite").read_bytes()[:size])
    with pytest.raises(FirstbyteError, match=f"cut.tflite: .*{message}"):
        firstbyte.load(tmp_path / "cut.tflite")


def survives(file):
    """It is refused with a message, or it loads and runs."""
    try:
        model = from_tflite(file, "damaged")
    except FirstbyteError:
        return
    if model.nbytes < 1 << 20:
        assert len(firstbyte.run(model, random=1)) == len(model.layers)


@settings(max_examples=60)
@given(st.sampled_from(CONVERTED), st.integers().map(Random))
def test_damaged_bytes_never_raise_anything_else(name, random):
    file = bytearray((KERAS / f"{name}.tflite").read_bytes())
    for _ in range(random.choice([1, 3, 10])):
        file[random.randrange(8, len(file))] = random.choice([0, 1, 2, 127, 255])
    survives(bytes(file))


@settings(max_examples=60)
@given(st.sampled_from(CONVERTED), st.integers().map(Random))
def test_a_senseless_graph_never_raises_anything_else(name, random):
    graph = flatbuffer.read((KERAS / f"{name}.tflite").read_bytes())
    operator, odd = random.choice(graph.operators), random.choice([-1, 0, 3, 2**31 - 1])
    tensor = graph.tensors[random.choice(operator.inputs)]
    if tensor.data is not None and tensor.dtype == "int32":
        tensor.data = np.where(np.arange(tensor.data.size) % 2, tensor.data.ravel(), odd).astype(
            "i4"
        )
    elif random.random() < 0.5:
        operator.name = random.choice(graph.operators).name
        operator.options = {}
    else:
        operator.inputs[-1] = random.randrange(len(graph.tensors))
    survives(flatbuffer.write(graph))


def test_a_file_kept_as_a_c_array_loads(tmp_path):
    file = (KERAS / "one_axis.tflite").read_bytes()
    numbers = ", ".join(f"0x{byte:02x}" for byte in file)
    (tmp_path / "model.cc").write_text(
        f"alignas(8) unsigned char model[] = {{\n{numbers}\n}};\nunsigned model_len = {len(file)};"
    )
    assert firstbyte.load(tmp_path / "model.cc").origin.file.tobytes() == file
