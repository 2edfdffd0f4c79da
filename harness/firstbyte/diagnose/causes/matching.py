"""Which faults reproduce a target's bytes exactly."""

from collections.abc import Iterable, Sequence

import numpy as np

from ...errors import FirstbyteError, about, users_code
from ...model import Array
from .scene import Fault, Scene


def replayed(fault: Fault, scene: Scene) -> Array | None:
    """None if the fault does not apply, or would make no valid layer."""
    with about(f"The fault {fault.id}"), users_code():
        try:
            codes = fault.replay(scene)
        except FirstbyteError:
            return None
        if codes is None:
            return None
        return np.asarray(codes).astype(scene.expected.dtype).reshape(scene.expected.shape)


def fitting(faults: Iterable[Fault], scene: Scene, actual: Array) -> list[Fault]:
    """The first input is tried alone, since that rules out nearly all."""
    parts = [(scene.rows(rows), actual[rows]) for rows in (slice(1), slice(1, None))]
    return [
        fault
        for fault in faults
        if all(_gives(fault, part, codes) for part, codes in parts if len(codes))
    ]


def _gives(fault: Fault, scene: Scene, actual: Array) -> bool:
    codes = replayed(fault, scene)
    return codes is not None and np.array_equal(codes, actual)


def distinct(faults: Sequence[Fault]) -> list[Fault]:
    """The first form of each."""
    firsts: dict[str, Fault] = {}
    for fault in faults:
        firsts.setdefault(fault.id, fault)
    return list(firsts.values())
