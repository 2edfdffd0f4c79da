import gzip
import struct

import numpy as np
import pytest
from PIL import Image

import firstbyte
from firstbyte import FirstbyteError, Preprocessed
from firstbyte.formats.inputs import open_inputs
from firstbyte.model import Model, Tensor
from firstbyte.model.layers import Reshape

PIXELS = np.random.default_rng(0).integers(0, 256, (3, 6, 8, 3), np.uint8)
IMAGENET = {"mean": [0.485, 0.456, 0.406], "std": [0.229, 0.224, 0.225]}


def model(shape=(6, 8, 3), dtype="int8", scale=0.02, zero_point=-14):
    x, y = (Tensor(name, shape, dtype, scale, zero_point) for name in ("input", "y"))
    return Model("copy", (x,), (Reshape((x,), y),), ("y",), "tflm")


def codes(model, source):
    return firstbyte.load_inputs(model, source)["input"]


@pytest.fixture
def folder(tmp_path):
    for name, pixels in zip(["cat/a.png", "cat/b.BMP", "dog/a.ppm"], PIXELS, strict=True):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        Image.fromarray(pixels).save(tmp_path / name)
    return tmp_path


def test_pixels_are_codes_where_the_input_leaves_no_doubt(folder):
    np.testing.assert_array_equal(codes(model(dtype="uint8", zero_point=128), folder), PIXELS)
    inputs = open_inputs(model(scale=1 / 255, zero_point=-128), folder)
    np.testing.assert_array_equal(inputs.read(0, 3)["input"], PIXELS.astype(int) - 128)
    assert inputs.origin == f"{folder}; codes = pixel − 128"
    assert [*map(inputs.name, range(3))] == ["cat_a", "cat_b", "dog_a"]


def test_otherwise_the_preprocessing_is_asked_for(folder):
    with pytest.raises(FirstbyteError, match=r"(?s)from -2.28 to 2.82.*--mean 0.485"):
        codes(model(), folder)


def test_mean_and_deviation_in_either_unit_and_either_layout(folder):
    expected = (PIXELS / 255 - IMAGENET["mean"]) / IMAGENET["std"] / 0.02 - 14
    in_pixels = {name: np.multiply(values, 255) for name, values in IMAGENET.items()}
    for steps in IMAGENET, in_pixels:
        assert np.abs(codes(model(), Preprocessed(folder, **steps)) - expected).max() < 0.501
    first = codes(model((3, 6, 8)), Preprocessed(folder, **IMAGENET))
    assert np.abs(first - expected.transpose(0, 3, 1, 2)).max() < 0.501


def test_resizing_is_asked_for_and_then_stated(folder):
    square = model((6, 6, 3), "uint8", zero_point=0)
    with pytest.raises(FirstbyteError, match=r"a.png: it is 6×8, but input takes 6×6.*--resize"):
        codes(square, folder)
    for source in folder, PIXELS:
        inputs = open_inputs(square, Preprocessed(source, resize="crop"))
        np.testing.assert_array_equal(inputs.read(0, 3)["input"], PIXELS[:, :, 1:7])
        assert inputs.origin.endswith("resized (crop, bilinear)")


@pytest.mark.parametrize(
    ("name", "pack"), [("t-idx3-ubyte.gz", gzip.compress), ("t.idx3-ubyte", bytes)]
)
def test_idx_files(name, pack, tmp_path):
    (tmp_path / name).write_bytes(
        pack(struct.pack(">4I", 0x803, 3, 6, 8) + PIXELS[..., 0].tobytes())
    )
    inputs = open_inputs(model((6, 8, 1), "uint8", zero_point=0), tmp_path / name)
    for start in 2, 0:
        np.testing.assert_array_equal(inputs.read(start, 3)["input"], PIXELS[start:, ..., :1])
