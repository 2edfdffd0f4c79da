import io
import tracemalloc
from contextlib import suppress

import numpy as np
import pytest

from firstbyte import FirstbyteError
from firstbyte.formats import codes, dumps
from firstbyte.formats.codes import Encoding, c_array
from firstbyte.model import Tensor

CODES = [1, -2, 127, -128, 0, 16]
CHW = np.array(CODES).reshape(1, 3, 2).transpose(2, 0, 1)


def tensor(dtype="int8", shape=(1, 3, 2)):
    return Tensor("conv", shape, dtype, 1.0, 0)


def saved(array, save=np.save, **named):
    save(file := io.BytesIO(), *([] if named else [array]), **named)
    return file.getvalue()


@pytest.fixture
def read(tmp_path):
    def read(suffix, data, dtype="int8", shape=(1, 3, 2), **encoding):
        path = tmp_path / f"conv.{suffix}"
        path.write_bytes(data.encode() if isinstance(data, str) else data)
        how = Encoding(**encoding)
        found = codes.decode(codes.load(path, how.format), tensor(dtype, shape), str(path), how)
        return found.ravel().tolist()

    return read


SPELLINGS = [
    ("bin", bytes([1, 254, 127, 128, 0, 16])),
    ("npy", saved(np.array(CODES, np.int8).reshape(1, 1, 3, 2))),
    ("npy", saved(np.array(CODES, ">f4"))),
    ("npy", saved(np.asfortranarray(np.reshape(CODES, (3, 2))))),
    ("npy", saved(CHW)),
    ("hex", "01\nfe\n7f\n80\n00\n10\n"),
    ("HEX", "\ufeff// 0x00\r\n01 FE /* 12\r\n34 */ 7F\r\n\r\n80 0 1_0"),
    ("hex", "01 fe 7f 80 00 10".encode("utf-16")),
    ("hex", "0x01, 0xfe, 0x7f, 0x80, 0x00, 0x10"),
    ("hex", "0001 fffe 007f ff80 0000 0010"),
    ("hex", "0001 00fe 007f 0080 0000 0010"),
    ("hex", "807ffe01 xxxx1000"),
    ("hex", "1000807ffe01"),
    ("hex", "// 0x00000000\n01\nfe\n7f\n80\n00\n10\nxx\nxx\n"),
    ("hex", "807ffe01 00001000 xxxxxxxx"),
    ("txt", "".join(f"{i}: {code:4}\n" for i, code in enumerate(CODES))),
    ("txt", "".join(f"conv1[{i:3}] = {code}\n" for i, code in enumerate(CODES))),
    ("txt", repr(np.int8(CODES).reshape(3, 2))),
    ("mem", "@20000003 80 00 10\n@20000000 01 55 7f @20000001 fe"),
    ("memb", "00000001 11111110 01111111 10000000 00000000 00010000"),
    ("coe", "; a, b\nMEMORY_INITIALIZATION_RADIX=16;\n"
            "memory_initialization_vector=\n01,fe,\n7f 80,00,10;"),
    ("coe", "radix = 10; why\ncoefdata = 1, -2, 127, -128, 0, 16;"),
    ("coe", "memory_initialization_radix=2;\n"
            "memory_initialization_vector=1 11111110 1111111 10000000 0 10000;"),
    ("h", "unsigned char a[] = {\n 0x01, 0xfe, 0x7f, 0x80, 0x00, 0x10\n};\nint a_len = 6;"),
    ("c", '#include "a;b"\nint n[] = {3}; // = {\n'
          'alignas(4) const int8_t a[N] ALIGN(4) =\n{1, -2, 127, (int8_t)0x80, 0u, 16,};'),
    ("h", "const q7_t a[2][1][3] = {{{1, 127, 0}}, {{-2, -128, 16}}};"),
    ("h", "const uint32_t a[] = {0x807ffe01UL, 0x1000};"),
    ("inc", "0x01, 0xfe, 0x7f, 0x80, 0x00, 0x10"),
    ("txt", "   1\n  -2\n 127\n-128\n   0\n +16\n"),
    ("txt", "1 254 127 128 0 16"),
    ("txt", "Layer conv 1:\n[[1, −2],\n [127, -128], [0, 16]]"),
    ("txt", "# savetxt\n1.0e+00 -2.0e+00 1.27e+02 -1.28e+02 0.0 16.0"),
    ("csv", 'c0;c1\r\n"1";"-2"\r\n;\r\n127;-128\r\n0;16\r\n'),
    ("csv", "index,value\n" + "".join(f"{i},{code}\n" for i, code in enumerate(CODES))),
]  # fmt: skip


@pytest.mark.parametrize(("suffix", "data"), SPELLINGS, ids=range(len(SPELLINGS)))
def test_every_spelling_gives_the_same_codes(read, suffix, data):
    assert read(suffix, data) == CODES


@pytest.mark.parametrize(
    ("suffix", "data", "encoding"),
    [
        ("hex", "01fe7f80 0010xxxx", {"byte_order": "big"}),
        ("txt", "01 fe 7f 80 00 10", {"format": "hex"}),
        ("bin", bytes([129, 126, 255, 0, 128, 144]), {"signed": False, "add": -128}),
        ("bin", np.array(CODES, ">i2").tobytes(), {"width": 16, "byte_order": "big"}),
        ("bin", CHW.astype("i1").tobytes(), {"layout": "chw"}),
        ("hex", "xx 01 7f 00 xx fe 80 10", {"layout": "chw", "offset": 1, "strides": {"c": 4}}),
        ("txt", "x 1 127 0 x -2 -128 16", {"offset": 1, "strides": [1, 1, 4]}),
        ("hex", "@400 xxxxfe01 xxxx807f xxxx1000", {"offset": 0x1000, "strides": {"w": 4}}),
        ("hex", "001 1fe 07f 180 000 010", {"width": 9}),
    ],
)
def test_an_encoding_says_how_values_lie(read, suffix, data, encoding):
    assert read(suffix, data, **encoding) == CODES


@pytest.mark.parametrize(
    ("suffix", "data", "encoding", "expected"),
    [
        ("hex", "fff 800 7ff", {"width": 12}, [-1, -2048, 2047]),
        ("hex", "ffff f800 07ff", {"width": 12}, [-1, -2048, 2047]),
        ("hex", "fff 800 7ff", {"width": 12, "signed": False}, [4095, 2048, 2047]),
        ("hex", "800fff xxx7ff", {"width": 12}, [-1, -2048, 2047]),
        ("hex", "ff ff 00 80 34 12", {}, [-1, -32768, 0x1234]),
        ("hex", "8000ffff 00001234", {}, [-1, -32768, 0x1234]),
        ("h", "unsigned char a[] = {255, 255, 0, 128, 0x34, 0x12};", {}, [-1, -32768, 0x1234]),
    ],
)
def test_wider_values(read, suffix, data, encoding, expected):
    assert read(suffix, data, "int16", (3,), **encoding) == expected


@pytest.mark.parametrize(
    ("suffix", "data", "encoding", "message"),
    [
        ("hex", "01 02 03", {}, "holds 3 values, but conv has 6 (1×3×2 int8).\nIs the file cut"),
        ("hex", "01020304", {}, "holds 1 words of 32 bits, but conv has 6"),
        ("bin", bytes(12), {}, "holds 12 bytes, but conv has 6"),
        ("hex", "01 02 03 04 05 06 07 xx", {}, "holds 8 values"),
        ("mem", "00000000 00000010 0 0 0 0", {}, "Name it .memb if it is binary"),
        ("txt", "0: 1\n1: 1\n3: 1\n2: 1\n4: 1\n5: 1", {}, "'0:' is no number"),
        ("hex", "", {}, "it holds no values"),
        ("hex", "00 00 00 0x Zz 00", {}, "x or z for 2 of conv's 6 values, first at [0, 1, 1]"),
        ("txt", "0 0 0 0 X 0", {}, "x or z for 1 of"),
        ("hex", "/*\n*/ 00\n0g", {}, "line 3: '0g' is no word in base 16"),
        ("hex", "@0 00 00 00 @4 00 00 00", {}, "no word at @3"),
        ("hex", ":0600000001FE7F800010EC", {}, "Intel HEX"),
        ("hex", "ff80 0083 0 0 0 0", {}, "holds 131 for conv at [0, 0, 1], which does not fit"),
        ("hex", "1001 0 0 0 0 0", {"width": 12}, "does not fit 12 bits"),
        ("txt", "-1 131 0 0 0 0", {}, "holds 131"),
        ("txt", "01 10 20 30 40 50", {}, "'01' has a leading 0"),
        ("txt", "10\nff\n20\n30\n40\n50", {}, "line 2: 'ff' is no number. If the file is hex"),
        ("csv", "a,b,c\nN/A,1,2\n3,4,5", {}, "line 2: 'N/A' is no number"),
        ("txt", "0.5 0 0 0 0 0", {}, "0.5, which is no code"),
        ("npy", saved(np.zeros((2, 3), int)), {"offset": 1}, "reaches to value 7"),
        ("npy", saved(np.zeros(6, int))[:-1], {}, "not a whole .npy"),
        ("npy", saved(np.array([print] * 6)), {}, "not a whole .npy"),
        ("h", "char a[] = {1, 2, 3, 4, 5, 6", {}, "never ends"),
        ("h", "char a[] = {1, 2, 3, 4, 5, 6}; int a_len = 7;", {}, "its length is 7"),
        ("h", "char a[] = {1, 2, 3, 4, 5, SIX};", {}, "is no number"),
        ("bin", bytes(9), {"strides": {"w": 1}}, "would overlap"),
        ("bin", bytes(9), {"offset": 4}, "holds 9 bytes, but conv reaches to byte 10"),
        ("coe", "1, 2", {}, "needs memory_initialization_radix"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 5 else "",
)
def test_an_error_names_the_file_and_the_cause(read, suffix, data, encoding, message):
    with pytest.raises(FirstbyteError, match=rf"conv\.{suffix}") as caught:
        read(suffix, data, **encoding)
    assert message in str(caught.value)


def test_the_lines_of_xxd_p_are_bytes_in_order(read):
    assert read("hex", bytes(range(70)).hex("\n", -30) + "\n", shape=(70,)) == [*range(70)]


def test_an_array_of_another_shape_is_not_read_as_flat(read):
    with pytest.raises(FirstbyteError, match="is 3×2×5, but conv is 2×3×5"):
        read("npy", saved(np.zeros((3, 2, 5), int)), shape=(2, 3, 5))


@pytest.mark.parametrize(
    ("suffix", "data"),
    [
        ("hex", "@0 00 @ffffffffff 00"),
        ("hex", "0 " * 20000 + "f" * 1000),
        ("hex", "/* " * 20000),
        ("h", "char a[999999999999] = {1};"),
        ("h", "a[" * 20000 + "= {1};"),
        ("npy", saved(np.zeros(6, int)).replace(b"(6,), }" + b" " * 11, b"(600000000000,), }")),
    ],
    ids=range(6),
)
def test_what_a_file_claims_is_never_allocated(read, suffix, data):
    tracemalloc.start()
    with pytest.raises(FirstbyteError):
        read(suffix, data)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5e6


def test_nothing_but_a_firstbyte_error_comes_of_a_damaged_file(tmp_path):
    random = np.random.default_rng(0)
    samples = [
        *SPELLINGS,
        ("npz", saved(None, np.savez_compressed, conv=np.array(CODES))),
        ("log", "FB_TAP 0 conv 0/6 01fe7f800010 cbbd5599\n" * 2),
    ]
    junk = [b"", *(bytes([b]) for b in b"\0\xff\n@x-.;={}[]09/*#"), b"9" * 30, b"0x", b"1e999"]
    encodings = [Encoding(), Encoding(offset=1), Encoding(width=12), Encoding(width=64)]
    outcomes = []
    for suffix, sample in samples * 40:
        data = bytearray(sample.encode() if isinstance(sample, str) else sample)
        for at in random.integers(len(data), size=random.integers(1, 4)):
            data[at : at + random.choice([0, 1, 1, 5, 999])] = junk[random.integers(len(junk))]
        (path := tmp_path / f"conv.{suffix}").write_bytes(data)
        outcomes.append(False)
        with suppress(FirstbyteError):
            for entry in dumps.find(path, bool).cases[0].entries():
                codes.decode(entry.load(), tensor(), "", encodings[random.integers(4)])
            outcomes[-1] = True
    assert 20 < sum(outcomes) < len(outcomes) / 2


def test_inputs_come_in_any_format_but_never_as_pixels(tmp_path):
    (path := tmp_path / "inputs.csv").write_text("1,-2,127,-128,0,16\n" * 2)
    assert codes.read_all(path, tensor()).reshape(2, 6).tolist() == [CODES, CODES]
    path.write_text("1,254,127,128,0,16")
    with pytest.raises(FirstbyteError, match="holds 254"):
        codes.read(path, tensor())


def test_a_c_array_gives_back_its_file(tmp_path):
    (path := tmp_path / "model.cc").write_text(
        'const unsigned char model[] __attribute__((section(".a;"), aligned(16))) = {\n'
        + ", ".join(map(hex, range(256)))
        + "};\nconst int model_len = 256;\n"
    )
    assert c_array.read_bytes(path) == bytes(range(256))
