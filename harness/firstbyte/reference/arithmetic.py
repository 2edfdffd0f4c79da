"""An arithmetic names the rounding rule of each operator."""

from collections.abc import Mapping
from dataclasses import dataclass

from ..errors import unknown
from .rounding import Rule, float32_ties_away


@dataclass(frozen=True)
class Arithmetic:
    name: str
    rules: Mapping[str, Rule]
    """By operator."""


ARITHMETICS = {
    "float32": Arithmetic("float32", {"conv": float32_ties_away, "dense": float32_ties_away}),
}


def find_arithmetic(name: str) -> Arithmetic:
    if name not in ARITHMETICS:
        raise unknown("arithmetic", name, ARITHMETICS)
    return ARITHMETICS[name]
