"""Ways to run a design again, and what it means if it then goes right."""

from collections.abc import Iterator

from msgspec.structs import replace

from ...protocol import Opinion
from .bus import Bus
from .design import Hdl

Explanation = tuple[dict[str, object], Opinion]
"""The target's attributes to change, and the opinion if that helps."""


def explanations(design: Hdl, bus: Bus | None) -> Iterator[Explanation]:
    """The likeliest first."""
    if bus:
        for longer in max(8 * bus.idle_cycles, 16), max(32 * bus.idle_cycles, 256):
            finding = (
                f"depends on timing: it is wrong with {bus.idle_cycles} idle cycles between bus "
                f"accesses, and right with {longer}. Does the driver read a stale status, or not "
                "wait for one?"
            )
            yield {"bus": replace(bus, idle_cycles=longer)}, Opinion("timing", finding)
        if not bus.relative:
            finding = "is right if addresses count from the bus's start. Set bus.relative = true."
            yield {"bus": replace(bus, relative=True)}, Opinion("addressing", finding)
        if not bus.addresses:
            finding = 'is right if its address port counts words. Set bus.addresses = "word".'
            yield {"bus": replace(bus, addresses="word")}, Opinion("addressing", finding)
    if design.power_up == "junk":
        finding = (
            "depends on state that is never reset: it is right if all starts at 0. "
            'If your FPGA guarantees that, set design.power_up = "zero".'
        )
        yield {"design": replace(design, power_up="zero")}, Opinion("unreset", finding)
