"""The known faults, a module for each part of a kernel that can go wrong."""

from collections.abc import Iterator

from ....errors import FirstbyteError
from ..scene import Fault, Scene
from . import accumulating, channels, clamping, layout, padding, pooling, rounding, tiling

_MODULES = accumulating, channels, clamping, layout, padding, pooling, tiling
_added: list[Fault] = []


def add_fault(fault: Fault) -> None:
    if not (fault.id and fault.operators and not isinstance(fault.operators, str)):
        raise FirstbyteError("A fault needs an id, and a list of the operators that it can strike.")
    if fault not in _added:
        _added.append(fault)


def known_faults(scene: Scene) -> Iterator[Fault]:
    """Those that can strike this layer, the user's first."""
    listed = (fault for module in _MODULES for fault in module.FAULTS)
    faults = *_added, *rounding.faults(scene), *listed
    return (fault for fault in faults if scene.op in fault.operators)
