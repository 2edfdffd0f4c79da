"""A design's ports, and which of them a name stands for."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from ....errors import FirstbyteError


@dataclass(frozen=True)
class Port:
    name: str
    is_input: bool
    width: int
    lowest_bit: int = 0

    def prefix_before(self, pattern: str) -> str | None:
        """What precedes `pattern`, if the name ends with that: "wb" for "dat" in i_wb_dat."""
        words = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", self.name).lower()
        words = re.sub(r"^(i|o|in|out)_|_(i|o|in|out)$", "", words)
        pieces = words.split("_")
        for count in range(len(pieces)):
            if re.fullmatch(pattern, "".join(pieces[count:])):
                return "".join(pieces[:count])
        return None


class Ports(tuple[Port, ...]):
    @property
    def names(self) -> str:
        return ", ".join(port.name for port in self)

    def named(self, name: str, purpose: str, *, is_input: bool = True) -> Port:
        found = [p for p in self if p.name == name] or [
            p for p in self if p.name.lower() == name.lower()
        ]
        if not found:
            raise self.missing(f"There is no port {name!r}, for {purpose}.")
        if found[0].is_input != is_input:
            direction = "an input" if is_input else "an output"
            raise FirstbyteError(f"The port {name} is not {direction}, as {purpose} needs.")
        return found[0]

    def chosen(
        self, names: str | Sequence[str] | None, key: str, pattern: str, free: Sequence[Port]
    ) -> list[Port]:
        """The inputs that a setting names, or else the free one that looks the part."""
        if names is not None:
            listed = [names] if isinstance(names, str) else names
            return [self.named(name, f"design.{key}") for name in listed]
        found = [
            port
            for port in free
            if port.is_input and port.width == 1 and port.prefix_before(pattern) is not None
        ]
        if len(found) > 1:
            raise FirstbyteError(
                f"Each of {Ports(found).names} could be the {key}. "
                f"Set design.{key} to one, or to a list of those to drive together."
            )
        return found

    def missing(self, problem: str) -> FirstbyteError:
        return FirstbyteError(f"{problem} The design has: {self.names}.")
