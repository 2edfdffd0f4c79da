"""A target that replays a dump, once its cases are matched to the run's inputs."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from copy import copy
from functools import partial
from pathlib import Path

import numpy as np

from ....errors import FirstbyteError
from ....formats.codes import PLAIN, Encoding
from ....formats.dumps import Case, DumpMap
from ....formats.inputs import Inputs
from ....model import Array, Model
from ...protocol import Batch, Job, Opinion, Runner, Target
from ...trace import Trace
from .cases import open_dump
from .matching import match, other_matchings
from .reader import Reader, Sources

_UNLESS = ", unless it ran other inputs, which the dump does not hold"
_READINGS = {
    'words start at their high end. If so, set byte_order = "big"': Encoding(byte_order="big"),
    "each is 128 too high. If so, set signed = false, add = -128": Encoding(signed=False, add=-128),
    "each is 128 too low. If so, set signed = true, add = 128": Encoding(signed=True, add=128),
}


class Recorded(Target):
    """A target whose results come as files."""

    fixed_model = True
    architecture = None
    map = DumpMap()
    widths: Mapping[str, int] = {}
    """For layers whose values have fewer bits than their type."""
    _chosen: Sequence[str] | None = None

    def accept(self, model: Model) -> None:
        self._reader = Reader(model, self.map, self.widths)

    def expect(self, inputs: Inputs, layers: Sequence[str] | None) -> None:
        self._chosen = layers

    def _wanted(self, job: Job) -> list[str]:
        """Damage in any other layer is of no concern."""
        subsets = [subset for subset in (self.layers, self._chosen) if subset is not None]
        return [each.name for each in job.layers if all(each.name in s for s in subsets)]


class Recording(Recorded):
    description = "files recorded from a board or a simulator"
    suspect = "whatever wrote these files"
    foreign = False
    _matched = False
    """Whether its cases keep their names, whichever of the inputs are run again."""

    def __init__(self, path: Path | None = None) -> None:
        self._path = path

    @property
    def path(self) -> Path:
        if self._path is None:
            raise FirstbyteError("Name the dump's folder or file, as in dump:PATH.")
        return self._path

    def accept(self, model: Model) -> None:
        super().accept(model)
        self._cases: dict[str, Case] = {}
        self._own: Inputs | None = None

    def recorded_cases(self) -> list[str]:
        if not self._cases:
            self._open(None, None)
        return list(self._cases)

    def recorded_inputs(self, model: Model) -> Inputs | None:
        """A run that was cut short may lack its last input, and the rest still count."""
        whole, errors = [], []
        for name in self.recorded_cases():
            try:
                if self._inputs_of(self._cases[name]):
                    whole.append(self._cases[name])
            except FirstbyteError as error:
                errors.append(error)
        if errors and not whole:
            raise errors[0]
        if not whole:
            return None

        def read(start: int, stop: int) -> dict[str, Array]:
            each = [self._inputs_of(case) for case in whole[start:stop]]
            return {name: np.stack([one[name] for one in each]) for name in each[0]}

        entry = self._reader.sources(whole[0], self.path)[0][model.inputs[0].name][0].entries[0]
        origin = Path(entry.where).parent if entry.outside else self.path
        self._own = Inputs(str(origin), len(whole), read, lambda index: whole[index].name)
        return self._own

    def expect(self, inputs: Inputs, layers: Sequence[str] | None) -> None:
        super().expect(inputs, layers)
        self._names = [*map(inputs.name, range(inputs.count))]
        if inputs is not self._own and not self._matched:
            self._open(layers, inputs.count)
            self._cases = match(self.dump, inputs, self._inputs_of, self.path)
        # To name one file is to declare one layer, unless others are asked for.
        if self.dump.lone and self.layers is None and layers is None:
            self.layers = [*self._reader.sources(self.dump.cases[0], self.path)[0]]

    def load(self, job: Job) -> Runner:
        return partial(self._run, self._wanted(job))

    def reconsider(self, agrees: Callable[[Target], bool]) -> Opinion | None:
        """The files may be right, and misread. Only the user knows, so that is never a pass."""
        for words, other in self._other_readings():
            with suppress(FirstbyteError):  # they cannot even be read that way
                if agrees(other):
                    return Opinion("misread", f"its values are right, if {words}")
        return None

    def _other_readings(self) -> Iterator[tuple[str, Target]]:
        def variant(assumed: Encoding, cases: dict[str, Case]) -> Target:
            other = copy(self)
            other._reader, other._cases, other._matched = copy(self._reader), cases, True
            other._reader.assumed = assumed
            return other

        for words, encoding in _READINGS.items():
            yield f"{words} in a dump map", variant(encoding, self._cases)
        for words, cases in other_matchings(self.dump, self._names):
            yield f"{words}. If so, dump the inputs too", variant(PLAIN, cases)

    def _run(self, wanted: list[str], batch: Batch, trace: Trace) -> None:
        for index, name in enumerate(batch.names):
            if name in self._cases:
                trace.begin(index)
                try:
                    sources, strays = self._reader.sources(self._cases[name], self.path)
                    self._verify(sources, batch[index : index + 1])
                    for message in self._reader.replay(sources, strays, wanted, trace):
                        trace.note_damage(message)
                except FirstbyteError as error:
                    trace.note_damage(str(error))
        if self.dump.damage:
            trace.note_damage(self.dump.damage)
        if self.dump.remark:
            trace.remark(self.dump.remark)

    def _open(self, chosen: Sequence[str] | None, inputs: int | None) -> None:
        self.dump = open_dump(self.path, self.map, self._reader, chosen or self.layers, inputs)
        self._cases = {case.name: case for case in self.dump.cases}

    def _inputs_of(self, case: Case) -> dict[str, Array]:
        """All of them, or none."""
        sources = self._reader.sources(case, self.path)[0]
        names = [tensor.name for tensor in self._reader.model.inputs]
        whole = all(name in sources for name in names)
        return {name: self._reader.read(name, sources[name]) for name in names} if whole else {}

    def _verify(self, sources: Sources, one: Batch) -> None:
        inputs = {tensor.name: one.given[tensor.name][0] for tensor in self._reader.model.inputs}
        if inputs.keys() - sources.keys() and not self.suspect.endswith(_UNLESS):
            self.suspect += _UNLESS
        if where := self._reader.other_input(sources, inputs):
            raise FirstbyteError(
                f"{where} is not this run's input, so its layers cannot be compared.\n"
                "Leave out --inputs and --random to use the dump's own inputs. "
                "Two dumps must be of the same inputs."
            )
