"""Logs as firstbyte.h prints them on a board."""

import subprocess
import zlib
from importlib.resources import files

import numpy as np
import pytest

import firstbyte
from firstbyte import FirstbyteError
from firstbyte.target.tools import CC
from networks import tiny

SELF_TEST = """
#include <stdio.h>
#define FB_PUTCHAR(c) putchar(c)
#include "firstbyte.h"
#include "golden/golden.h"

int main(void) {
    for (int n = 0; n < GOLDEN_CASES; n++) {
        const golden_tensor *t = golden_cases[n].tensors;
        FB_CASE(n);
        for (int i = 0; i < GOLDEN_TENSORS; i++) FB_TAP(t[i].name, t[i].data, t[i].bytes);
        FB_CLASS(golden_cases[n].picked);
    }
}
"""


@pytest.fixture(scope="module")
def lines(tmp_path_factory):
    """Six a case: input, conv twice, pool, logits and class. Golden headers supply the bytes."""
    folder = tmp_path_factory.mktemp("board")
    firstbyte.golden(tiny("int16"), folder / "golden", random=3, format="h")
    (folder / "main.c").write_text(SELF_TEST)
    include = files("firstbyte_firmware") / "include"
    CC("-std=c99", "-Wall", "-Wextra", "-Werror", f"-I{include}", "main.c", cwd=folder)
    return subprocess.check_output([folder / "a.out"]).splitlines(keepends=True)


@pytest.fixture
def check(tmp_path):
    def check(lines, name="uart.log", **options):
        (tmp_path / name).write_bytes(b"".join(lines))
        return firstbyte.check(tiny("int16"), targets=f"dump:{tmp_path / name}", **options)

    return check


@pytest.mark.parametrize("name", ["uart.log", "putty.txt", "screenlog.0"])
def test_other_output_is_passed_over(check, lines, name):
    noisy = [b"\0\xff\xfeboot: FB_TAP enabled\n", lines[3][20:]]
    for line in lines:
        noisy += [b"[12:00:01.5] \x1b[0m", line.replace(b"\n", b"\r\r\n"), b"tick\x80"]
    result = check([*noisy, *lines[:2], lines[2][:30]], name)
    assert (result.verdict, result.inputs, result.pairs[0].not_compared) == ("equal", 3, [])


def test_numbered_cases_stand_for_the_runs_inputs_in_order(check, lines):
    assert check([line for line in lines if b" input " not in line], random=3)


def test_a_lost_line_is_named(check, lines):
    with pytest.raises(FirstbyteError, match=r"\(case 1, conv\) lacks bytes 64 to 71: .* line 8 "):
        check(lines[:8] + lines[9:])


def test_a_line_that_another_broke_into_is_named(check, lines):
    with pytest.raises(FirstbyteError, match=r"line 6 \(case 0, class\) is cut short"):
        check([*lines[:5], lines[5][:22], b"IRQ\n", lines[5][22:], *lines[6:]])


def test_two_inputs_under_one_case_are_refused(check, lines):
    again = [line[:-10].replace(b"FB_TAP 1", b"FB_TAP 0") for line in lines[6:12]]
    with pytest.raises(FirstbyteError, match=r"line 7, with other bytes.\nCall FB_CASE"):
        check(lines[:6] + [b"%s %08x\n" % (line, zlib.crc32(line)) for line in again])


def test_no_damaged_byte_passes_or_accuses(check, lines):
    random, log = np.random.default_rng(0), b"".join(lines)
    for at in random.integers(len(log), size=40):
        if log[at] == ord("\n"):
            continue
        other = random.choice([b"", b"1" if log[at] != ord("1") else b"2"]).item()
        try:
            assert check([log[:at], other, log[at + 1 :]]).verdict == "incomplete"
        except FirstbyteError as error:
            assert "uart.log" in str(error)  # noqa: PT017
