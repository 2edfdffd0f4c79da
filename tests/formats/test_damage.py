"""Whatever is done to a file, it is read, or refused by name. Each run is seeded.

FIRSTBYTE_TEST_ROUNDS multiplies the number of tries.
"""

import gzip
import io
import json
import os
import shutil
import struct
import tomllib
from pathlib import Path
from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from PIL import Image

import firstbyte
from faulty import rounding
from firstbyte import FirstbyteError, strategies
from firstbyte.diagnose import saved
from firstbyte.formats import config, netasm
from firstbyte.target import kinds
from firstbyte.target.pool import Pool
from firstbyte.target.registry import find
from networks import tiny

ROUNDS = int(os.environ.get("FIRSTBYTE_TEST_ROUNDS", "1"))
EXAMPLES = Path(__file__).parents[2] / "examples"
JUNK = [b"", *(bytes([b]) for b in b"\0\1\x7f\xff\n-.,=(['\"09#"), b"9" * 30, b"\xff" * 4]
ODD = [-(2**31), -1, 0, 1, 2, 3, 255, 2**16, 2**26 - 1, 2**31, 2**63, 1e-45, 3e38]
ODD += ["", "../x", "a\0b", True, [], [1], ["x"], {}, {"x": 1}]
PIXELS = np.arange(3 * 28 * 28).reshape(3, 28, 28).astype(np.uint8)


def damaged(data, random):
    data = bytearray(data)
    for _ in range(random.randint(1, 3)):
        at = random.randrange(min(len(data), random.choice([130, len(data)])) + 1)
        junk = random.choice(JUNK)
        data[at : at + random.choice([0, len(junk), len(junk), 5, len(data)])] = junk
    return bytes(data)


def changed(tree, random):
    """A copy of JSON values, with one of them made odd or nudged."""
    tree, places = json.loads(json.dumps(tree)), []

    def visit(node):
        for key in node if isinstance(node, dict) else range(len(node)):
            places.append((node, key))
            if isinstance(node[key], dict | list):
                visit(node[key])

    visit(tree)
    node, key = random.choice(places)
    near = [node[key] + 1, node[key] - 1, node[key] * 64] if type(node[key]) in (int, float) else []
    node[key] = random.choice(ODD + near * 6)
    return tree


def accepts(read, name):
    try:
        read()
    except FirstbyteError as error:
        assert name in str(error)  # noqa: PT017
        return False
    return True


def written(write):
    write(file := io.BytesIO())
    return file.getvalue()


def idx(array):
    return struct.pack(f">HBB{array.ndim}I", 0, 8, array.ndim, *array.shape) + array.tobytes()


def inputs(path):
    firstbyte.load_inputs(MNIST, path)


def labels(path):
    firstbyte.check(MNIST, targets="ref,ref@float32", random=3, labels=path, shrink=False)


MNIST = firstbyte.load("mnist_cnn")
SAMPLES = [
    ("x.npy", inputs, written(lambda file: np.save(file, PIXELS))),
    ("x.npz", inputs, written(lambda file: np.savez_compressed(file, x=PIXELS))),
    ("x-idx3-ubyte", inputs, idx(PIXELS)),
    ("x-idx3-ubyte.gz", inputs, gzip.compress(idx(PIXELS), mtime=0)),
    *(
        (
            f"x.{form}",
            inputs,
            written(lambda f, form=form: Image.fromarray(PIXELS[0]).save(f, form)),
        )
        for form in ("png", "jpeg", "bmp", "gif", "tiff", "ppm", "webp")
    ),
    ("y.npy", labels, written(lambda file: np.save(file, np.arange(3)))),
    ("y-idx1-ubyte", labels, idx(np.arange(3, dtype=np.uint8))),
    ("y.csv", labels, b"name,label\nrandom_000,1\nrandom_001,2\nrandom_002,3\n"),
    *((path.name, firstbyte.load, path.read_bytes()) for path in EXAMPLES.glob("spi/*.netasm")),
    ("x.frames", netasm.read_frames, b"01 00 00 00 00 02 aa bb\n10 01 02\n"),
]


@pytest.mark.filterwarnings("ignore:::PIL", "ignore:::numpy", "ignore:Reading `.npy`")
@pytest.mark.parametrize(("name", "read", "sample"), SAMPLES, ids=[each[0] for each in SAMPLES])
def test_damaged_bytes(name, read, sample, tmp_path):
    path, random = tmp_path / name, Random(0)

    def tried(data):
        path.write_bytes(data)
        return accepts(lambda: read(path), name)

    assert tried(sample)
    assert not all([tried(b""), *(tried(damaged(sample, random)) for _ in range(30 * ROUNDS))])


@pytest.mark.parametrize(
    "path", sorted(EXAMPLES.glob("*/firstbyte.toml")), ids=lambda p: p.parent.name
)
def test_a_wrong_setting_of_any_kind_of_target(path):
    random = Random(0)
    for name, table in tomllib.loads(path.read_text())["targets"].items():
        for _ in range(20 * ROUNDS):
            wrong = changed(table, random)
            accepts(lambda: kinds.configured(name, wrong, path), str(path))  # noqa: B023
        with pytest.raises(FirstbyteError, match="unknown field `sourcse`"):
            kinds.configured(name, {**table, "sourcse": []}, path)


def test_a_damaged_configuration(tmp_path):
    path, random = tmp_path / config.NAME, Random(0)
    sample = (EXAMPLES / "c" / config.NAME).read_bytes()
    for data in [b"a = " + b"[" * 5000, *(damaged(sample, random) for _ in range(100 * ROUNDS))]:
        path.write_bytes(data)
        accepts(lambda: config.read_suites(path), config.NAME)


def test_a_damaged_saved_case(tmp_path):
    random = Random(0)
    firstbyte.check(tiny(), targets=["ref", rounding("ztaq-floor")], reports=tmp_path / "reports")
    (whole,), case = (tmp_path / "reports").iterdir(), tmp_path / "the case"
    manifest = json.loads((whole / saved.MANIFEST).read_text())
    for _ in range(40 * ROUNDS):
        shutil.copytree(whole, case, dirs_exist_ok=True)
        path = case / random.choice([saved.MANIFEST, saved.MODEL, "input.bin", "expected.bin"])
        path.write_bytes(damaged(path.read_bytes(), random))
        if path.name == saved.MANIFEST:
            path.write_text(json.dumps(changed(manifest, random)))
        accepts(lambda: firstbyte.replay(case, "ref,ref@float32"), case.name)


@pytest.fixture(scope="module")
def ports():
    with Pool() as pool:
        yield {"targets": [find(name) for name in ("ref", "c", "js")], "pool": pool}


@settings(max_examples=15 * ROUNDS)
@given(model=strategies.networks("c,js"))
def test_a_model_with_any_field_changed_is_refused_or_runs_alike(model, ports, tmp_path_factory):
    path, random = tmp_path_factory.getbasetemp() / "changed.npz", Random(model.nbytes)
    firstbyte.save(model, path)
    with np.load(path) as archive:
        arrays = dict(archive)
    header = json.loads(arrays["firstbyte"].tobytes())
    for _ in range(12):
        text = json.dumps(changed(header, random)).encode()
        np.savez(path, **arrays | {"firstbyte": np.frombuffer(text, np.uint8)})
        if accepts(lambda: firstbyte.load(path), path.name):
            result = firstbyte.check(
                path, random=2, shrink=False, arithmetic=model.arithmetic, **ports
            )
            assert result, firstbyte.to_text(result)
