"""Which faults reproduce a target's bytes exactly."""

import logging
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from ...errors import FirstbyteError, describe_exception
from ...model import Array
from .scene import Fault, Scene

log = logging.getLogger("firstbyte")


def replayed(fault: Fault, scene: Scene) -> Array | None:
    """None if the fault does not apply, or would make no valid layer.

    A replay that raises is passed over with a warning, as an error would hide the divergence.
    """
    try:
        with np.errstate(all="ignore"):
            if (codes := fault.replay(scene)) is None:
                return None
            return np.asarray(codes).astype(scene.expected.dtype).reshape(scene.expected.shape)
    except FirstbyteError:
        return None
    except Exception as error:
        log.warning("The fault %s could not be replayed: %s", fault.id, describe_exception(error))
        return None


def fitting(faults: Iterable[Fault], scene: Scene, actual: Array) -> list[Fault]:
    """The first input's first row is tried alone, and then that input, to rule out nearly all."""
    if top := scene.rows(slice(1)).top():
        faults = [f for f in faults if not f.local or _gives(f, top, actual[:1, :1], np.s_[:, :1])]
    parts = [(scene.rows(rows), actual[rows]) for rows in (slice(1), slice(1, None))]
    return [
        fault
        for fault in faults
        if all(_gives(fault, part, codes) for part, codes in parts if len(codes))
    ]


def _gives(fault: Fault, scene: Scene, actual: Array, part: Any = ...) -> bool:
    codes = replayed(fault, scene)
    return codes is not None and np.array_equal(codes[part], actual)


def distinct(faults: Sequence[Fault]) -> list[Fault]:
    """The first form of each. Another arithmetic is left out where a single fault fits too."""
    firsts: dict[str, Fault] = {}
    for fault in faults:
        firsts.setdefault(fault.id, fault)
    single = [f for f in firsts.values() if f.whole_model or not f.id.endswith("-arithmetic")]
    return single or list(firsts.values())
