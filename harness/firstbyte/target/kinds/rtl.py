"""Firmware, or a test bench, on the user's Verilog or VHDL."""

from pathlib import Path

from ..adapters.rtl.target import Board, RtlSettings


class Settings(RtlSettings, frozen=True):
    def target(self, folder: Path) -> Board:
        return Board(self, folder)
