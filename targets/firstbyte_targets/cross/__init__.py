"""`rv32`, `cortex-m4` and `cortex-m55`: the firmware on its real instruction sets, emulated."""

from dataclasses import replace

from firstbyte.target.adapters.c.presets import PRESETS
from firstbyte.target.adapters.c.toolchain import Toolchain

from ..c import Firmware


class Emulated(Firmware):
    builds_on = "c"
    suspect = "compiler or ABI"

    @property
    def toolchain(self) -> Toolchain:
        preset = PRESETS[self.name]
        return replace(preset, flags=[*preset.flags, "-O3"])  # which vectorises for Helium


class Rv32(Emulated):
    name = architecture = "rv32"
    description = "the C firmware on RV32IM, under QEMU"


class CortexM4(Emulated):
    name = architecture = "cortex-m4"
    description = "the C firmware on a Cortex-M4, under QEMU"


class CortexM55(Emulated):
    name = architecture = "cortex-m55"
    description = "the C firmware on a Cortex-M55 with Helium, under QEMU"
