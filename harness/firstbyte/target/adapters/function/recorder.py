"""Taking the arrays that a Python or JavaScript function taps or returns."""

import math
from collections.abc import Iterator, Mapping
from functools import cache

import numpy as np

from ....errors import FirstbyteError, TargetFailure
from ....formats.layout import from_stored, same_order, stored_shape
from ....model import CLASS, Array, Model, format_shape
from ....model.tensor import code_range
from ...taps import Tap, Taps
from ...trace import Trace
from .target import FunctionTarget


class Recorder:
    """What cannot be taken is noted as damage, so that a divergence before it still shows."""

    def __init__(self, target: FunctionTarget, model: Model) -> None:
        taps = Taps(model)
        self._find = cache(lambda name: taps.get(f"{name}.{target.layout}") or taps.find(name))
        self._output = model.outputs[0]
        # A port of a model with one output value returns that, since it has no class to pick.
        regresses = target.fixed_model and math.prod(self._find(self._output).shape) == 1
        self._number = self._output if regresses else CLASS
        self._inputs = {tensor.name for tensor in model.inputs}
        self._module = target.module
        self._seen: set[str] = set()

    def begin(self, trace: Trace, index: int) -> None:
        self._trace = trace
        self._seen.clear()
        trace.begin(index)

    def tap(self, name: object, values: object) -> None:
        try:
            tap = self._find(str(name))
            if tap.name in self._seen:
                raise FirstbyteError(f"{tap.name} was given twice for one input.")
            self._seen.add(tap.name)
            if tap.name not in self._inputs:
                self._trace.record(tap.name, _codes(tap, values)[None])
        except TargetFailure:
            raise
        except FirstbyteError as error:
            self._trace.note_damage(f"{self._module}: {error}")

    def returned(self, result: object) -> None:
        """Layers by name, the model's output, the class, or nothing."""
        if isinstance(result, Mapping):
            for name, values in result.items():
                self.tap(name, values)
        elif _holds_several(result):
            self._trace.note_damage(f"{self._module}: return layers by name, in a dictionary.")
        elif result is not None:
            one = np.isscalar(result) or getattr(result, "shape", None) == ()
            name = self._number if one else self._output
            if name not in self._seen:
                self.tap(name, result)


def _holds_several(result: object) -> bool:
    """Whether it is a series of layers, rather than the rows of one."""
    if not isinstance(result, list | tuple):
        return isinstance(result, Iterator)
    return len({(isinstance(each, Mapping), getattr(each, "shape", ())) for each in result}) > 1


def _codes(tap: Tap, given: object) -> Array:
    try:
        values = np.asarray(given)
    except (ValueError, TypeError, RuntimeError) as error:
        raise FirstbyteError(f"{tap.name} is no array of numbers: {error}") from None
    _check_shape(tap, values.shape)
    if values.dtype != tap.dtype:
        _check_values(tap, values.ravel())
    return from_stored(values, tap.shape, tap.layout).astype(tap.dtype, copy=False)


@cache
def _check_shape(tap: Tap, shape: tuple[int, ...]) -> None:
    """Axes may be merged or split, as in a flat array, but not swapped."""
    stored = stored_shape(tap.shape, tap.layout)
    said = f"{tap.name} was given as {format_shape(shape) or 'one value'}, but it is"
    if math.prod(shape) != math.prod(stored):
        raise FirstbyteError(f"{said} {format_shape(tap.shape)}, {math.prod(stored):,} values.")
    if not same_order(shape, stored):
        raise FirstbyteError(
            f"{said} {format_shape(stored)} in the layout {tap.layout}. "
            f"Set the target's `layout`, or name this layer's, as in \"{tap.name}.chw\"."
        )


def _check_values(tap: Tap, values: Array) -> None:
    if values.dtype.kind not in "iuf" or (values != np.round(values)).any():
        raise FirstbyteError(f"{tap.name} must be given as integer codes, not as real values.")
    low, high = code_range(tap.dtype)
    if (outside := np.flatnonzero((values < low) | (values > high))).size:
        said = f"{tap.name} holds {values[outside[0]]:.0f} at index {outside[0]}"
        if values.dtype.kind != "f" and values.itemsize == np.dtype(tap.dtype).itemsize:
            raise FirstbyteError(f"{said}: it was given as {values.dtype}, but it is {tap.dtype}.")
        raise TargetFailure(f"{said}, which is no {tap.dtype} code")
