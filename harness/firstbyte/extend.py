"""The one way to add to firstbyte, as from a conftest.py or a plugin named in firstbyte.toml."""

from .diagnose.causes import Fault, add_fault
from .reference.arithmetic import Arithmetic, add_arithmetic
from .target import Target
from .target.registry import add_target


def register(addition: Target | Arithmetic | Fault) -> None:
    """Make a target or an arithmetic known by its name, or add a fault to those that are tried."""
    if isinstance(addition, Arithmetic):
        add_arithmetic(addition)
    elif isinstance(addition, Fault):
        add_fault(addition)
    else:
        add_target(addition)
