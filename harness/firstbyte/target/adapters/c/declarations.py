"""The C headers, as cffi sees them."""

import re
import runpy
from functools import cache
from pathlib import Path
from typing import Any

import _cffi_backend

from ...cache import cached
from .recipe import BENCH, INCLUDE

_IN_PROCESS = """
typedef void fb_listener(const fb_event *, const void *);
void fb_attach(fb_listener *, const fb_sink *);
void fb_send(uint32_t, uint32_t, uint32_t, uint32_t, const void *, uint32_t);
void fb_forget(void);
"""


@cache
def declarations(pointer_size: int) -> Any:
    """The structs as a machine with such pointers lays them out, with each pointer an integer."""
    text = "".join(
        h.read_text("utf-8") for h in (INCLUDE / "firstbyte_kernels.h", BENCH / "bench.h")
    )
    text = re.sub(r"/\*.*?\*/", "", text, flags=re.DOTALL)
    types = "\n".join(re.findall(r"^(?:enum|typedef struct) {.*?}[ \w]*;", text, re.M | re.S))
    types = re.sub(r"(const )?\w+ \*(const \*)?", f"uint{8 * pointer_size}_t ", types)
    source = types.replace("*", "") + _IN_PROCESS

    def parse(folder: Path) -> None:
        import cffi.recompiler  # its parser takes longer than a small check does

        ffi = cffi.FFI()
        ffi.cdef(source)
        ffi.set_source("parsed", None)
        cffi.recompiler.make_py_source(ffi, "parsed", str(folder / "parsed.py"))

    folder = cached("declarations", lambda: [source, _cffi_backend.__version__], parse, quiet=True)
    return runpy.run_path(str(folder / "parsed.py"))["ffi"]


def constant(name: str) -> int:
    """A member of an enum."""
    return int(declarations(8).integer_const(name))
