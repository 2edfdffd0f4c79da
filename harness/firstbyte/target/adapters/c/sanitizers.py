"""The address and undefined-behaviour sanitizers: how to ask for them, and what they said."""

import os
import re
from typing import IO

from ....errors import TargetFailure

FLAGS = ("-fsanitize=address,undefined", "-fno-sanitize-recover=all", "-fno-omit-frame-pointer")
ENVIRONMENT = {"ASAN_OPTIONS": "detect_leaks=0", "UBSAN_OPTIONS": "print_stacktrace=1"}

_LONGEST_REPORT = 1 << 16
_REPORT = re.compile(r"(?:ERROR: AddressSanitizer|^.*: runtime error:)(?s:.*?)(?=^Shadow|\Z)", re.M)
_OUR_FRAMES = re.compile(r"^ *#\d+ .*(/program\+0x|__libc_start).*\n", re.M)


def finding(errors: IO[bytes]) -> TargetFailure | None:
    """From the standard error of a program that has died."""
    errors.seek(max(0, errors.seek(0, os.SEEK_END) - _LONGEST_REPORT))
    found = _REPORT.search(errors.read().decode(errors="replace"))
    if not found:
        return None
    report = _OUR_FRAMES.sub("", found[0]).strip()
    if summary := re.search(r"\nSUMMARY: (AddressSanitizer.*)", report):
        report = f"{summary[1]}\n{report[: summary.start()]}"
    overran = "-buffer-overflow" in report and "WRITE of size" in report
    return TargetFailure(report, cause="overrun" if overran else None, crashed=True)
