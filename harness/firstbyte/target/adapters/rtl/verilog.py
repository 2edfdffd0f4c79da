"""What firstbyte needs to know of a user's Verilog: its ports, packages and literals."""

import re
from dataclasses import replace
from pathlib import Path

from ....errors import about
from ..verilator import Design
from .ports import Port, Ports

_PORT = re.compile(r"VL_(IN|OUT|INOUT)\w*\(&(\w+),(\d+),(\d+)")


def translate(design: Design) -> tuple[Path, Ports]:
    """The folder of Verilator's C++, whose class is Vdesign whatever the top is called."""
    folder = replace(design, options=[*design.options, "--prefix", "Vdesign"]).translate()
    return folder, Ports(
        Port(name, direction == "IN", abs(int(left) - int(right)) + 1, int(right))
        for direction, name, left, right in _PORT.findall((folder / "Vdesign.h").read_text())
    )


def is_package(file: Path) -> bool:
    """Verilator wants packages before their users."""
    with about(file):
        return bool(re.search(rb"^\s*package\s+\w+\s*;", file.read_bytes(), re.MULTILINE))


def literal(value: float | str) -> str:
    if isinstance(value, str):
        return value if re.fullmatch(r"\d*'s?[bodh]\w+", value, re.IGNORECASE) else f'"{value}"'
    if isinstance(value, float):
        return str(value)
    return f"{value:d}" if -(2**31) <= value < 2**32 else f"64'h{value % 2**64:x}"
