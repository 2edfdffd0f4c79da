"""netasm, the text form of the SPI engine's networks. See docs/spi.md."""

from .assembler import Addresses, assemble
from .disassembler import disassemble
from .frames import read_frames, to_binary, to_hex
from .models import load, read_weights
from .parser import read

__all__ = [
    "Addresses",
    "assemble",
    "disassemble",
    "load",
    "read",
    "read_frames",
    "read_weights",
    "to_binary",
    "to_hex",
]
