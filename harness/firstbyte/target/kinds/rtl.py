"""Firmware, or a test bench, on the user's Verilog or VHDL."""

from pathlib import Path

from ..adapters.rtl.settings import RtlSettings
from ..adapters.rtl.target import Board


class Settings(RtlSettings, frozen=True):
    def target(self, folder: Path) -> Board:
        return Board(self, folder)
