import shutil
from pathlib import Path

import pytest

from firstbyte.target import registry

PRELUDE = """
#include <string.h>
#include "firstbyte.h"
#include "firstbyte_pins.h"
#define AT(type, address) (*(volatile type *)(uintptr_t)(address))
#define WORD(n) AT(uint32_t, 0x90000000 + 4 * (n))
void fb_run(const void *input) {
    const uint8_t *in = input;
    uint8_t out[16];
    memcpy(out, in, 16);
"""


@pytest.fixture
def project(tmp_path):
    """Makes a target from the keys of its table, and statements that may change `out`."""
    folder = tmp_path / "my é project"
    shutil.copytree(Path(__file__).with_name("hdl"), folder / "hdl")

    def target(body, table):
        (folder / "fw.c").write_text(f'{PRELUDE}{body}\nFB_TAP("copy", out, 16); }}')
        head = '[targets.mine]\nkind = "rtl"\nsources = ["fw.c"]\n'
        (folder / "firstbyte.toml").write_text(head + table)
        return registry.find("mine", folder)

    target.folder = folder
    return target
