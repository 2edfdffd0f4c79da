"""`dump:DIR`: files recorded from a board or a simulator, or golden files."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

import numpy as np

from firstbyte.errors import FirstbyteError
from firstbyte.formats import golden
from firstbyte.formats.inputs import Inputs, from_cases
from firstbyte.model import CLASS, Array, Model, Tensor
from firstbyte.target import Batch, Job, Runner, Target, Trace


class Dump(Target):
    name = "dump"
    description = "dump:DIR reads recorded DIR/<case>/<layer>.bin files"
    suspect = "whatever wrote these files"
    fixed_model = True
    architecture = None
    foreign = False

    def __init__(self, folder: Path | None = None) -> None:
        self._folder = folder

    def with_argument(self, argument: str, folder: Path) -> "Dump":
        return Dump(folder / Path(argument).expanduser() if argument else None)

    def recorded_cases(self) -> list[str]:
        return list(self._cases)

    def recorded_inputs(self, model: Model) -> Inputs | None:
        """A run that was cut short may lack its last input, and the rest still count."""
        whole, errors = [], []
        for folder in self._cases.values():
            try:
                case = golden.Case(folder)
                if all(case.read(tensor) is not None for tensor in model.inputs):
                    whole.append(folder)
            except FirstbyteError as error:
                errors.append(error)
        if errors and not whole:
            raise errors[0]
        return from_cases(model, whole[0].parent, whole) if whole else None

    def load(self, job: Job) -> Runner:
        def run(batch: Batch, trace: Trace) -> None:
            for index, name in enumerate(batch.names):
                if name in self._cases:
                    trace.begin(index)
                    with _carrying_on(trace):
                        case = golden.Case(self._cases[name])
                        for tensor in job.model.inputs:
                            self._verify(case, tensor, batch.given[tensor.name][index])
                        _replay(case, job, trace)

        return run

    def _verify(self, case: golden.Case, tensor: Tensor, expected: Array) -> None:
        codes = case.read(tensor)
        if codes is None:
            self.suspect = f"{Dump.suspect}, unless it ran other inputs, which they do not hold"
        elif not np.array_equal(codes, expected):
            raise FirstbyteError(
                f"{case.path(tensor)} is not this run's input, so its layers cannot be compared.\n"
                "Leave out --inputs and --random to use the dump's own inputs."
            )

    @cached_property
    def _cases(self) -> dict[str, Path]:
        if self._folder is None:
            raise FirstbyteError("Name the dump's folder, as in dump:DIR.")
        if not (cases := golden.cases(self._folder)):
            raise FirstbyteError(
                f"{self._folder} holds no cases. A dump has a folder for each input: "
                "<case>/input.bin and <case>/<layer>.bin."
            )
        return {case.name: case for case in cases}


def _replay(case: golden.Case, job: Job, trace: Trace) -> None:
    for layer in job.layers:
        with _carrying_on(trace):
            if (codes := case.read(layer.output)) is not None:
                trace.record(layer.name, codes)
    if (picked := case.read_class()) is not None:
        trace.record(CLASS, picked)


@contextmanager
def _carrying_on(trace: Trace) -> Iterator[None]:
    """One damaged file must not hide a divergence in the others."""
    try:
        yield
    except FirstbyteError as error:
        trace.note_damage(str(error))
