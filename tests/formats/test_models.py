import json
import re
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import firstbyte
from firstbyte import FirstbyteError, strategies
from firstbyte.formats import model_file
from networks import tiny


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("models") / "tiny.npz"
    firstbyte.save(tiny(), path)
    return path


def rewritten(saved, path, old="", new="", **arrays):
    with np.load(saved) as archive:
        header = archive["firstbyte"].tobytes().decode()
        assert old in header
        header = np.frombuffer(header.replace(old, new, 1).encode(), np.uint8)
        np.savez(path, **{**archive, "firstbyte": header, **arrays})
    return path


@settings(max_examples=20)
@given(model=strategies.networks())
def test_a_model_comes_back_whole(model, saved):
    path = saved.with_name("farm.NPZ")
    firstbyte.save(model, path)
    np.testing.assert_equal(model_file.describe(firstbyte.load(path)), model_file.describe(model))


def test_the_file_is_plain_arrays_and_versioned_json(saved):
    with np.load(saved, allow_pickle=False) as archive:
        assert json.loads(archive["firstbyte"].tobytes())["version"] == 1
        assert archive["array_0"].dtype == np.int8


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"old": '"version":1', "new": '"version":2'}, "format version 2.*Upgrade"),
        ({"old": '"max_pool"', "new": '"lstm"'}, "Invalid value 'lstm'"),
        ({"old": '"logits"', "new": '"../x"'}, "cannot name a layer"),
        ({"old": "array_3", "new": "array_0"}, "used twice"),
        ({"old": "[4,6,2]", "new": "[4000000,6000000,2]"}, "cannot have shape"),
        ({"array_1": np.zeros(3)}, "bias must be int32"),
        ({"array_0": np.int8(1)}, "conv: 3 output channels"),
        ({"array_0": np.array([print], object)}, "Object arrays cannot be loaded"),
    ],
)
def test_a_wrong_file_is_refused_by_name(saved, tmp_path, change, message):
    path = rewritten(saved, tmp_path / "bad.npz", **change)
    with pytest.raises(FirstbyteError, match=f"{re.escape(str(path))}: .*{message}"):
        firstbyte.load(path)


def test_a_file_that_expands_past_the_limit_is_refused(saved, monkeypatch):
    monkeypatch.setattr(model_file, "MAX_BYTES", 1000)
    with pytest.raises(FirstbyteError, match="expands to more than"):
        firstbyte.load(saved)


@settings(max_examples=300)
@given(data=st.data())
def test_damage_gives_an_error_or_the_same_model(data, saved):
    content = bytearray(saved.read_bytes())
    at = data.draw(st.integers(0, len(content) - 1))
    content[at:] = data.draw(st.sampled_from([b"", bytes([content[at] ^ 85]) + content[at + 1 :]]))
    path = saved.with_name("damaged.npz")
    path.write_bytes(content)
    with suppress(FirstbyteError):
        loaded = firstbyte.load(path)
        np.testing.assert_equal(model_file.describe(loaded), model_file.describe(tiny()))


def test_other_arrays_are_not_a_model(tmp_path):
    np.savez(tmp_path / "weights.npz", w=np.zeros(3))
    with pytest.raises(FirstbyteError, match="holds no firstbyte model"):
        firstbyte.load(tmp_path / "weights.npz")


def test_a_script_builds_a_model_and_can_import_its_neighbours(tmp_path):
    (tmp_path / "my_shape.py").write_text("SHAPE = (2, 2, 1)")
    (tmp_path / "net.py").write_text(
        "import firstbyte, my_shape\n"
        "def make():\n"
        "    return firstbyte.Builder().input(my_shape.SHAPE, scale=1).max_pool('p', 2).build()"
    )
    assert firstbyte.load(f"{tmp_path}/net.py:make").layers[0].output.shape == (1, 1, 1)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("", "no function 'make'"),
        ("def make(): pass", "returned NoneType, not a model"),
        ("def make():\n  1 / 0", r"ZeroDivisionError.*net.py, line 2"),
        ("raise SystemExit(0)", "SystemExit"),
    ],
)
def test_a_wrong_script_is_explained(tmp_path, source, message):
    (tmp_path / "net.py").write_text(source)
    with pytest.raises(FirstbyteError, match=message):
        firstbyte.load(f"{tmp_path}/net.py:make")
