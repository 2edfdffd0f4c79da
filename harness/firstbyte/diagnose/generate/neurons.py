"""Sparse graphs of neurons."""

import numpy as np

from ...model import Tensor
from ...model.layers import Neurons
from .draft import Draft


def neurons(draft: Draft) -> Neurons:
    """With no scaling, only small weights and inputs keep a neuron from saturating."""
    dice, bulk = draft.dice, draft.dice.bulk
    source = draft.input((dice.width(17),), Tensor("plain", (1,), "int8", 1, 0))
    draft.codes[source.name] >>= dice.pick(4, 4, 2, 0)
    count = dice.width(33)
    edges = bulk.integers(0, dice.pick(2, 3, 5, 10), count, endpoint=True)
    readers = source.size + np.arange(count).repeat(edges)
    weights = bulk.integers(-128, 128, len(readers)) >> dice.pick(6, 6, 5, 0)
    return Neurons(
        (source,),
        draft.output("neurons", (count,), *source.quantization),
        starts=np.cumsum([0, *edges], dtype=np.int32),
        sources=bulk.integers(readers, dtype=np.int32),
        weights=weights.astype(np.int8),
        bias=dice.values((count,), -128, 127, 0, "int8"),
        lowest=bulk.choice([0, -128], count).astype(np.int8),
        names=tuple(f"n{number}" for number in range(count)),
    )
