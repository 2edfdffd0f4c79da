"""`dump:DIR`: files recorded from a board or a simulator, or golden files."""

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
    foreign = False

    def __init__(self, folder: Path | None = None) -> None:
        self._folder = folder

    def with_argument(self, argument: str, folder: Path) -> "Dump":
        return Dump(folder / Path(argument).expanduser() if argument else None)

    def recorded_inputs(self, model: Model) -> Inputs:
        return from_cases(model, self._cases()[0].parent)

    def load(self, job: Job) -> Runner:
        folders = {folder.name: folder for folder in self._cases()}

        def run(batch: Batch, trace: Trace) -> None:
            for index, name in enumerate(batch.names):
                if name not in folders:
                    continue
                case = golden.Case(folders[name])
                trace.begin(index)
                for tensor in job.model.inputs:
                    self._verify(case, tensor, batch.given[tensor.name][index])
                for layer in job.layers:
                    if (codes := case.read(layer.output)) is not None:
                        trace.record(layer.name, codes)
                if (picked := case.read_class()) is not None:
                    trace.record(CLASS, picked)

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

    def _cases(self) -> list[Path]:
        if self._folder is None:
            raise FirstbyteError("Name the dump's folder, as in dump:DIR.")
        if not (cases := golden.cases(self._folder)):
            raise FirstbyteError(
                f"{self._folder} holds no cases. A dump has a folder for each input: "
                "<case>/input.bin and <case>/<layer>.bin."
            )
        return cases
