"""Fewer values that are not zero."""

from collections.abc import Callable

import numpy as np

from ...model import Array, Tensor
from ..case import Case
from .axis import Axis


def nonzero(values: Array, zero: int, remake: Callable[[Array], Case]) -> Axis:
    places = np.flatnonzero(values != zero)

    def keep(kept: Array) -> Case:
        fewer = np.full(values.shape, zero, values.dtype)
        fewer.flat[places[kept]] = values.flat[places[kept]]
        return remake(fewer)

    return Axis(len(places), keep, may_empty=True)


def code_axes(case: Case) -> list[Axis]:
    """One for each of the model's inputs."""

    def axis(tensor: Tensor) -> Axis:
        return nonzero(
            case.inputs[tensor.name],
            tensor.zero_point,
            lambda codes: Case(case.model, case.inputs | {tensor.name: codes}),
        )

    return list(map(axis, case.model.inputs))
