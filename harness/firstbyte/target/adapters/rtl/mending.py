"""Mending the known faults in GHDL 2.0's Verilog. The replay checks the mended text, too."""

import re
from collections import defaultdict

_BINARY = r"= (\S+) {} (\S+); // {}"
_A, _B = r"$signed(\1)", r"$signed(\2)"
_SIGNED = {
    r"= \$signed\(([^()]+)\) >> ": f"= {_A} >>> ",
    _BINARY.format("/", "sdiv"): f"= {_A} / {_B};",
    _BINARY.format("%", "srem"): f"= {_A} % {_B};",
    _BINARY.format("%", "smod"): (
        f"= {_A} % {_B} + ({_A} % {_B} != 0 && ({_A} < 0) != ({_B} < 0) ? {_B} : 0);"
    ),
    r"(\w+) <= std_logic_vector\(abs \$signed\((\w+)\)\);": rf"assign \1 = {_B} < 0 ? -\2 : \2;",
}
# VHDL's names that are keywords of Verilog, unless they begin a declaration.
_KEYWORD = re.compile(
    r"(?m)^ *\(?(?:input|output|reg|wire) (?!<?=)"
    r"|\b(input|output|reg|wire|buf|cell|config|edge|event|small|large|table|task)\b"
)
_LOST_EDGE = re.compile(r"assign (\w+) = 1'b0; // posedge")
# A signal with an initial value is written as a block, and any other as an assignment.
_SIGNAL = re.compile(r"(?:assign|always @\*\s+) ?(\w+) = (\w+); // \(i?signal\)")


def mend(verilog: str) -> tuple[str, list[str]]:
    """The text, and what the translator had done wrong."""
    signed = verilog
    for pattern, replacement in _SIGNED.items():
        signed = re.sub(pattern, replacement, signed)
    stored = "".join(map(_restore_flip_flops, re.split(r"(?m)^(?=module )", signed)))
    faults = {
        "got signed arithmetic wrong": signed != verilog,
        "dropped the flip-flops of an array": stored != signed,
    }
    escaped = _KEYWORD.sub(lambda word: f"\\{word[1]} " if word[1] else word[0], stored)
    return escaped, [fault for fault, found in faults.items() if found]


def _restore_flip_flops(module: str) -> str:
    """An array that GHDL began to make a RAM of is left as a loop of logic, enabled by a clock
    edge that is written as 0. Enable that logic always, and clock the signal that it feeds."""
    edges = _LOST_EDGE.findall(module)
    clocks = set(re.findall(r"always @\(posedge (\w+)", module)) or set(
        re.findall(r"(?i)input +(\w*(?:clk|clock)\w*)", module)
    )
    if not edges or len(clocks) != 1:  # the text does not say whose edge it was
        return module
    (clock,), enabled = clocks, _fed_by(edges, module)
    for signal in _SIGNAL.finditer(module):
        name, source = signal.groups()
        if source in enabled:
            module = module.replace(signal[0], f"always @(posedge {clock}) {name} <= {source};")
            module = re.sub(rf"wire( \S+ {name};)", r"reg\1", module)
    return _LOST_EDGE.sub(r"assign \1 = 1'b1;", module)


def _fed_by(wires: list[str], module: str) -> set[str]:
    """Through logic, as far as the next signal."""
    readers = defaultdict(list)
    for wire, expression in re.findall(r"(?m)assign (\w+) = (.*);$", module):
        for name in re.findall(r"\w+", expression):
            readers[name].append(wire)
    found, left = set(wires), [*wires]
    while left:
        fresh = set(readers[left.pop()]) - found
        found |= fresh
        left += fresh
    return found
