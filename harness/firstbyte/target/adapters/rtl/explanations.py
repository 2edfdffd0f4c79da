"""Ways to run a design again, and what it means if it then goes right."""

from collections.abc import Iterator

from msgspec.structs import replace

from ...protocol import Opinion
from .bus import Bus
from .design import Hdl
from .ports import Port

Explanation = tuple[dict[str, object], Opinion]
"""The target's attributes to change, and the opinion if that helps."""

_DELAY_CYCLES = 16
_TURNAROUND = 1000


def timing(bus: Bus) -> Iterator[Explanation]:
    longer = max(8 * bus.idle_cycles, 16)
    wrong = (
        f"depends on timing: it is wrong with {bus.idle_cycles} idle cycles between bus accesses"
    )
    advice = "Does the driver read a stale status, or not wait for one?"
    if not bus.delay_cycles:
        finding = (
            "depends on timing: it is right if its delay loops take time. "
            f"Set bus.delay_cycles to what a turn takes on your CPU, such as {_DELAY_CYCLES}."
        )
        yield {"bus": replace(bus, delay_cycles=_DELAY_CYCLES)}, Opinion("timing", finding)
    finding = f"{wrong}, and right with {longer}. {advice}"
    yield {"bus": replace(bus, idle_cycles=longer)}, Opinion("timing", finding)
    # So long a gap before every access would take hours.
    finding = f"{wrong}, and right with {_TURNAROUND:,} between a write and a read. {advice}"
    yield {"turnaround": _TURNAROUND}, Opinion("timing", finding)


def wiring(bus: Bus, wires: dict[str, Port]) -> Iterator[Explanation]:
    def other(cause: str, condition: str, key: str, value: str | bool) -> Explanation:
        setting = f'bus.{key} = "{value}"' if isinstance(value, str) else f"bus.{key} = true"
        opinion = Opinion(cause, f"is right if {condition}. Set {setting}.")
        return {"bus": replace(bus, **{key: value}), "impatient": True}, opinion

    if not bus.relative and bus.shows_base(wires):
        yield other("addressing", "addresses count from the bus's start", "relative", True)
    unit = "byte" if bus.step(wires) == 4 else "word"
    yield other("addressing", f"its address port counts {unit}s", "addresses", unit)
    if bus.master(wires) == "wishbone":
        yield other("protocol", "stb lasts one cycle", "protocol", "wishbone-pipelined")
    elif "stall" not in wires and "stb" in wires:
        yield other("protocol", "stb lasts until ack", "protocol", "wishbone")


def start_up(design: Hdl, resets: list[Port]) -> Iterator[Explanation]:
    if resets and not design.reset_active:
        level = "low" if design.reset_level(resets[0]) else "high"
        finding = f'is right if reset is active {level}. Set design.reset_active = "{level}".'
        changed = replace(design, reset_active=level)
        yield {"design": changed, "impatient": True}, Opinion("reset", finding)
    if design.power_up == "junk":
        finding = (
            "depends on state that is never reset: it is right if all starts at 0. "
            'If your FPGA guarantees that, set design.power_up = "zero".'
        )
        yield {"design": replace(design, power_up="zero")}, Opinion("unreset", finding)
