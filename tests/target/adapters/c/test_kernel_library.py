"""Standing in for kernels, and the checks that a board cannot make."""

import numpy as np
import pytest

import firstbyte

NET = firstbyte.Builder("copies").input((2, 4, 2)).max_pool("pool", (1, 2))
MODEL = NET.reshape("flat", (8,)).max_pool("again", (2, 1), source="pool").build(outputs=["flat"])
INPUTS = np.random.default_rng(0).integers(-128, 128, (6, 2, 4, 2), np.int8)
COPY = "memcpy(out, in, layer->size);"
SOURCE = """
#include <string.h>
#include "firstbyte_kernels.h"
size_t fb_reshape_scratch(const fb_reshape_layer *layer) { return 3; }
fb_status fb_reshape(const fb_reshape_layer *layer, const int8_t *in, int8_t *out, void *scratch) {
    static int8_t kept[8];
    static int calls;
    BODY
    return FB_OK;
}
"""


@pytest.fixture
def check(project):
    def check(body, inputs=INPUTS[:1], jobs=1, **settings):
        files = {"k.c": SOURCE.replace("BODY", body)}
        target = project(files, kind="kernels", sources=["k.c"], **settings)
        return firstbyte.check(MODEL, inputs, targets=["ref", target], jobs=jobs, shrink=False)

    return check


def causes(result):
    return [cause.id for cause in result.pairs[0].causes]


@pytest.mark.parametrize("settings", [{}, {"link": "-lm"}], ids=["in process", "piped"])
def test_the_reference_stands_in_for_what_is_missing_and_is_not_compared(check, settings):
    (pair,) = check(COPY, INPUTS, **settings).pairs
    assert (pair.verdict, pair.bytes_compared) == ("equal", 6 * 8)
    gaps = {(gap.layer, gap.reason) for gap in pair.not_compared}
    assert gaps == {(name, "unsupported") for name in ("pool", "again", "class")}


def test_a_library_that_declines_everything_does_not_pass(project):
    source = SOURCE.replace("BODY", "return FB_DECLINED;")
    source += "int32_t fb_argmax(const int8_t *values, int32_t count) { return 0; }"
    target = project({"k.c": source}, kind="kernels", sources=["k.c"])
    assert firstbyte.check(MODEL, INPUTS * 0, targets=["ref", target]).verdict == "incomplete"


@pytest.mark.parametrize(
    ("body", "cause", "words"),
    [
        (COPY + "out[8] = 0;", "overrun", "outside its output, past the end of its 8 bytes"),
        (COPY + "out[-9] = 0;", "overrun", "outside its output, before the start"),
        (COPY + "memset(scratch, 0, 4000);", "overrun", "outside its scratch memory"),
        (COPY + "((int8_t *)in)[3]++;", "overrun", "wrote to its input"),
        ("memcpy(out, in, 7);", "unwritten", "never written in 1 of its 8 bytes, from byte 7"),
        (COPY + "out[2] += (uintptr_t)in % 2;", "alignment", "depends on the alignment"),
        (COPY + "out[2] += !((uintptr_t)out % 64);", "alignment", "depends on the alignment"),
        (COPY + "out[2] += calls++;", "leftover-state", "the same input again changes"),
        # A running maximum that is never reset gives the same result on the same input twice.
        (
            "for (int i = 0; i < 8; i++)"
            "out[i] = kept[i] = calls && kept[i] > in[i] ? kept[i] : in[i]; calls = 1;",
            "leftover-state",
            "the same input again changes",
        ),
    ],
)
def test_one_input_is_enough(check, body, cause, words):
    result = check(body)
    assert (result.suspects, causes(result)) == (["mine"], [cause])
    assert words in result.targets[1].failure.detail


def test_reading_scratch_before_writing_it_is_not_taken_for_state(check):
    result = check(COPY + "out[1] += *(int8_t *)scratch & 1;")
    assert "flat reads unwritten memory" in result.targets[1].failure.detail
    assert "leftover-state" not in causes(result)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("body", "cause"),
    [("out[0] += calls++ > 0;", "leftover-state"), ("out[0] += (uintptr_t)in % 2;", "alignment")],
)
def test_a_second_look_names_what_the_repeat_did_not(check, body, cause):
    result = check(COPY + body, INPUTS, repeat=False)
    assert (result.verdict, causes(result)) == ("diverged", [cause])


def test_a_plain_fault_gets_none_of_these_causes(check):
    result = check(COPY + "out[0] ^= 1;", INPUTS)
    assert result.verdict == "diverged"
    assert not {"leftover-state", "alignment", "overrun", "unwritten"} & set(causes(result))


def test_a_declared_alignment_is_kept(check):
    assert check(COPY + "out[0] += (uintptr_t)in % 8 + (uintptr_t)out % 8;", INPUTS, alignment=8)


@pytest.mark.slow
def test_jobs_do_not_change_the_conditions(check):
    body = COPY + "out[0] = (uintptr_t)in % 64 + *(int8_t *)scratch;"
    one, two = (check(body, INPUTS, jobs, repeat=False).pairs[0].layers for jobs in (1, 2))
    assert one == two


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("*(volatile int8_t *)kept = in[8];", "AddressSanitizer: heap-buffer-overflow k.c:8"),
        (
            "*(volatile int *)&calls = layer->size * 1000000000;",
            "runtime error: signed integer overflow",
        ),
    ],
)
def test_a_sanitizers_report_reaches_the_user(check, body, words):
    failure = check(COPY + body, sanitize=True).targets[1].failure
    assert words in failure.detail
    assert "in fb_reshape k.c:8" in failure.detail


@pytest.mark.parametrize(("settings", "avoided"), [({}, True), ({"overflow": True}, False)])
def test_undefined_overflow_is_fuzzed_only_on_request(project, settings, avoided):
    target = project({"k.c": ""}, kind="kernels", sources="k.c", **settings)
    net = firstbyte.Builder().input((1,), scale=1).add("mild", "input", "input", scale=1)
    mild, steep = net.add("steep", "input", "input", scale=1e-12).build().layers
    assert (target.avoids(mild), target.avoids(steep)) == (False, avoided)
