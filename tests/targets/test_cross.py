import subprocess

import pytest

import firstbyte
from firstbyte.formats.bundled import VECTORS
from firstbyte.target import registry
from firstbyte_targets.cross import CortexM55

MODEL = firstbyte.Builder("same").input((4,)).reshape("a", (4,)).build()


@pytest.mark.parametrize(
    "target",
    ["rv32", *(pytest.param(name, marks=pytest.mark.slow) for name in ("cortex-m4", "cortex-m55"))],
)
@pytest.mark.parametrize("model", ["fashion_cnn", "mnist_cnn"])
def test_the_firmware_reproduces_the_golden_files(model, target):
    result = firstbyte.check(model, targets=[target, f"dump:{VECTORS / 'golden' / model}"])
    stages = [layer.inputs_compared for layer in result.pairs[0].layers if layer.layer != "class"]
    assert (result.verdict, sum(stages), result.targets[0].architecture) == ("equal", 60, target)


def test_the_firmware_for_cortex_m55_holds_helium_code():
    target = CortexM55()
    target.build()
    command = "arm-none-eabi-objdump", "-d", "-marmv8.1-m.main", target.program
    listing = subprocess.check_output(command, text=True)
    assert "vldrb" in listing


def test_a_missing_tool_says_how_to_get_it(monkeypatch):
    monkeypatch.setenv("QEMU_SYSTEM_ARM", "absent")
    with pytest.raises(firstbyte.FirstbyteError, match="apt-get install qemu-system-arm"):
        firstbyte.check(MODEL, targets="ref,cortex-m4")


def compiled_in(folder, cross, body):
    source = f'void fb_run(const void *x) {{ FB_TAP("a", x, 4); {body} }}'
    (folder / "a.c").write_text(f'#include <stdio.h>\n#include "firstbyte.h"\n{source}')
    table = f'[targets.mine]\nkind = "c"\nsources = ["a.c"]\ncross = {cross}'
    (folder / "firstbyte.toml").write_text(table)
    return firstbyte.check(MODEL, targets=registry.find("mine", folder), random=2, shrink=False)


@pytest.mark.slow
@pytest.mark.parametrize("preset", ["rv32", "cortex-m4", "cortex-m55"])
def test_a_crash_in_the_emulator_names_its_place(tmp_path, preset):
    body = 'printf("%d bits\\n", 8 * (int)sizeof(long)); *(volatile int *)0xF0000000 = 1;'
    failure = compiled_in(tmp_path, f'"{preset}"', body).targets[1].failure
    assert (failure.kind, failure.input_number, failure.last_layer) == ("crashed", 0, "a")
    assert "32 bits" in failure.output


def test_the_users_own_compiler_and_emulator(tmp_path):
    (tmp_path / "my emu").write_text('#!/bin/sh\ntouch ran\nexec "$1"\n')
    (tmp_path / "my emu").chmod(0o755)
    cross = '{architecture="toy", compiler="cc", flags="-funsigned-char", emulator=["./my emu"]}'
    result = compiled_in(tmp_path, cross, "if ((char)-1 < 0) __builtin_trap();")
    assert (result.verdict, result.targets[1].architecture) == ("equal", "toy")
    assert (tmp_path / "ran").exists()


@pytest.mark.slow
def test_a_flag_replaces_the_presets_own(tmp_path):
    cross = '{preset = "cortex-m4", flags = "-mfloat-abi=soft"}'
    assert compiled_in(tmp_path, cross, "\n#ifndef __SOFTFP__\n#error hard\n#endif\n")


def test_an_emulator_that_cannot_start_is_no_fault_of_the_firmware(tmp_path):
    with pytest.raises(firstbyte.FirstbyteError, match=r"(?s)did not start.*nonsense"):
        compiled_in(tmp_path, '{preset = "rv32", emulator = "qemu-riscv32 -nonsense"}', "")
