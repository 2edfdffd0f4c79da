"""Debian's cross compilers, with picolibc, under QEMU."""

from collections.abc import Sequence
from pathlib import Path

from ....errors import FirstbyteError
from ...tools import Tool
from .toolchain import Toolchain

_RISCV_CC = Tool(
    "RISCV_CC", "riscv64-unknown-elf-gcc", "gcc-riscv64-unknown-elf picolibc-riscv64-unknown-elf"
)
_ARM_CC = Tool("ARM_CC", "arm-none-eabi-gcc", "gcc-arm-none-eabi picolibc-arm-none-eabi")
_QEMU_RISCV = Tool("QEMU_RISCV32", "qemu-riscv32", "qemu-user")
# QEMU 7.2's user mode cannot start an M-profile CPU, so these run on its model of a board.
_QEMU_ARM = Tool("QEMU_SYSTEM_ARM", "qemu-system-arm", "qemu-system-arm")
_BARE_BOARD = "-display none -monitor none -serial none -nic user,restrict=on -semihosting -kernel"

_SPECS = "picolibc.specs"
_MACHINES = Path(__file__).with_name("machines")
_RV32 = "-march=rv32im", "-mabi=ilp32", f"-include{_MACHINES / 'rv32.h'}"


class _Picolibc(Toolchain):
    def versions(self) -> list[str]:
        if self.cc(f"-print-file-name={_SPECS}").decode().strip() == _SPECS:
            raise FirstbyteError(
                f"{self.cc.command[0]} has no picolibc. Install it (on Debian: apt-get install "
                f"picolibc-{self.cc('-dumpmachine').decode().strip()})."
            )
        return super().versions()


def _preset(
    name: str, cc: Tool, flags: Sequence[str], start: str, emulator: Tool, options: str = ""
) -> Toolchain:
    return _Picolibc(
        name,
        cc,
        cc,  # it compiles C++ too, and Debian has no C++ library for picolibc
        flags=[f"--specs={_SPECS}", "-fno-exceptions", *flags],
        link=["--oslib=semihost", f"--crt0={start}", "-T", str(_MACHINES / f"{name}.ld")],
        emulator=emulator,
        emulator_options=options.split(),
    )


def _cortex(name: str, board: str) -> Toolchain:
    flags = f"-mcpu={name}", "-mthumb", "-mfloat-abi=hard"
    return _preset(name, _ARM_CC, flags, "semihost", _QEMU_ARM, f"-M {board} {_BARE_BOARD}")


PRESETS = {
    preset.architecture: preset
    for preset in (
        _preset("rv32", _RISCV_CC, _RV32, "hosted", _QEMU_RISCV),
        _cortex("cortex-m4", "mps2-an386"),
        _cortex("cortex-m55", "mps3-an547"),
    )
}
