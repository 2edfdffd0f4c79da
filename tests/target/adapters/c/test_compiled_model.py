import subprocess

import numpy as np
import pytest

import firstbyte
from firstbyte import FirstbyteError
from firstbyte.target.adapters.c.recipe import INCLUDE

MODEL = (
    firstbyte.Builder("same").input((1, 2, 3)).reshape("a", (1, 2, 3)).reshape("b", (6,)).build()
)
INPUTS = np.arange(12, dtype=np.int8).reshape(2, 1, 2, 3)
A, B = 'FB_TAP("a", x, 6);', 'FB_TAP("b", x, 6);'


def source(body):
    head = '#include <stdio.h>\n#include <stdlib.h>\n#include "firstbyte.h"\n'
    return f"{head}void fb_run(const void *in) {{ const int8_t *x = (const int8_t *)in; {body} }}\n"


@pytest.fixture
def check(project):
    def check(body, files=(), model=MODEL, inputs=INPUTS, **settings):
        files = {"src/run.c": source(body), **dict(files)}
        target = project(files, **{"kind": "c", "sources": ["src/*"], **settings})
        return firstbyte.check(model, inputs, targets=["ref", target], shrink=False)

    return check


def test_layouts_the_class_printing_and_a_main_of_its_own(check):
    body = 'int8_t c[] = {x[0], x[3], x[1], x[4], x[2], x[5]}; FB_TAP_CHW("a", c, 6);'
    main = {"src/main.cpp": "void board_init(); int main() { board_init(); }"}
    (pair,) = check(f'printf("%100000d", 1); {body} {B} FB_CLASS(5);', main).pairs
    assert (pair.verdict, pair.not_compared) == ("equal", [])


def test_a_wrong_class_is_a_divergence(check):
    assert check(A + B + "FB_CLASS(0);").pairs[0].first.layer == "class"


def test_a_tap_by_tensor_index(check, tmp_path):
    firstbyte.save(MODEL, tmp_path / "same.tflite")
    model = firstbyte.load(tmp_path / "same.tflite")
    taps = [f"FB_TAP_TENSOR({model.origin.tensors[x.name]}, x, 6);" for x in model.layers]
    assert check("".join(taps), model=model)


def test_a_deleted_tap_is_no_pass_unless_declared(check):
    assert check(B).verdict == "incomplete"
    assert check(B, layers=["b"])


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (A + B + 'FB_TAP("c", x, 6);', "There is no layer 'c'. Choose from: a, b."),
        (A + 'FB_TAP("b", x, 5);', r"b holds 5 bytes, but b has 6 \(6 int8\)"),
        (A + B + 'FB_TAP("b", "abcdef", 6);', "tapped b twice"),
        (A + B + "FB_TAP_TENSOR(3, x, 6);", "not from a .tflite"),
        ("", "reached no FB_TAP"),
        ("nothing;", r"src/run\.c:4:\d+: error"),
        ("void absent(void); absent();", "undefined reference to .absent"),
    ],
)
def test_mistakes_get_a_message(check, body, message):
    with pytest.raises(FirstbyteError, match=message):
        check(body)


@pytest.mark.parametrize(
    ("ending", "words"), [("abort();", "signal 6"), ("exit(0);", "exited with status 0")]
)
def test_an_end_names_the_input_and_layer(check, ending, words):
    failure = check(f'{A} if (x[0] == 6) {{ puts("last words"); {ending} }} {B}').targets[1].failure
    assert (failure.kind, failure.input_number, failure.last_layer) == ("crashed", 1, "a")
    assert words in failure.detail
    assert "last words" in failure.output


def test_filling_shows_a_byte_that_is_right_only_by_luck(check):
    body = (
        "static int8_t y[6]; FILL for (int i = 1; i < 6; i++) y[i] = x[i];"
        + A
        + B.replace("x", "y")
    )
    assert check(body.replace("FILL", ""), inputs=INPUTS[:1])
    result = check(body.replace("FILL", "FB_FILL(y, 6);"), inputs=INPUTS[:1])
    assert "b is never written in 1 of its 6 bytes" in result.targets[1].failure.detail


def test_a_stub_replaces_a_header_beside_the_one_that_includes_it(check):
    files = {
        "src/board.c": '#include "../inc/board.h"\nint stubbed = STUBBED;',
        "inc/board.h": '#include "vendor.h"',
        "inc/vendor.h": "#error the real one",
        "stubs/vendor.h": "#define STUBBED 1",
        "src/old/junk.c": "junk",
        "src/x_f16.c": "junk",
    }
    assert check(A + B, files, sources=["src/**/*.c"], exclude=["old", "*_f16.c"], stubs="stubs")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("library", "command"), [("a.a", "ar rcs a.a run.o"), ("a.so", "cc -shared run.o -o a.so")]
)
def test_a_build_of_their_own_is_rerun_and_relinked(check, library, command):
    build = f"$FIRSTBYTE_CC $FIRSTBYTE_CFLAGS -c src/run.c && {command}"
    assert check(A + B, sources=[], build=build, library=library)
    assert check(A + 'FB_TAP("b", "abcdef", 6);', sources=[], build=build, library=library).suspects


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"sources": ["scr/*.c"]}, "matches no source file"),
        ({"sources": []}, "needs `sources`"),
        ({"include": ["nowhere"]}, "no folder"),
        ({"build": "echo oh no; false"}, r"failed \(1\):\noh no"),
        ({"cross": "z80"}, "Choose from: rv32, cortex-m4, cortex-m55"),
        ({"cross": "rv32", "sanitize": True}, "on the host alone"),
    ],
)
def test_bad_settings_get_a_message(check, settings, message):
    with pytest.raises(FirstbyteError, match=message):
        check(A + B, **settings)


def test_a_board_build_is_silent_or_prints_a_log_that_is_a_dump(tmp_path):
    main = """int main(void) {
        for (int8_t n = 0, x[6]; n < 2; n++) {
            for (int i = 0; i < 6; i++) x[i] = (int8_t)(6 * n + i);
            FB_CASE(n);
            fb_run(x);
        }
    }"""
    (tmp_path / "a.c").write_text(source(A + B + "FB_CLASS(5);") + main)

    def printed(*flags):
        strict = "-std=c99", "-pedantic", "-Wall", "-Wextra", "-Wconversion", "-Werror"
        subprocess.run(["cc", *strict, *flags, "-I", INCLUDE, "a.c"], cwd=tmp_path, check=True)
        return subprocess.check_output(tmp_path / "a.out")

    assert printed() == b""
    (tmp_path / "uart.log").write_bytes(printed("-DFB_PUTCHAR(c)=putchar(c)"))
    (pair,) = firstbyte.check(MODEL, INPUTS, targets=["ref", f"dump:{tmp_path}/uart.log"]).pairs
    assert (pair.verdict, pair.not_compared) == ("equal", [])
