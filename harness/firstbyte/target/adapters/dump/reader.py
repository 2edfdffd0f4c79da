"""One case of a dump, read as a model's tensors: by their names, or where a map puts them."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from ....errors import FirstbyteError, about
from ....formats.codes import PLAIN, Encoding, decode
from ....formats.dumps import Case, DumpMap, Entry, Place
from ....model import CLASS, Array, Model, Tensor
from ...taps import Taps
from ...trace import Trace

_CLASS = Tensor("the_class", (1,), "int32", 1.0, 0)


@dataclass(frozen=True)
class Source:
    """Where a tensor lies: in one entry, or in one for each channel."""

    entries: list[Entry]
    encoding: Encoding
    present: bool = True


Sources = Mapping[str, list[Source]]


class Reader:
    def __init__(self, model: Model, mapping: DumpMap, widths: Mapping[str, int]) -> None:
        self.model, self.taps, self._widths = model, Taps(model), widths
        self.tensors = {t.name: t for t in (*model.inputs, *(each.output for each in model.layers))}
        with about("its map"):
            own = {self.taps.find(name).name: place for name, place in mapping.places.items()}
        self.places = {name: own.get(name, Place()).over(mapping.default) for name in self.tensors}
        if not mapping.default.fields & {"layer", "tensor"} and mapping.default.file:
            # A memory image holds only what the map lists.
            self.places |= {name: Place() for name in self.tensors if name not in own}
        self.listed = list(own)
        self.assumed = PLAIN
        """Of the layers, wherever the map is silent."""
        self.places[CLASS] = own.get(CLASS, Place())
        self._mapped = bool(mapping.default.file or any(place.file for place in own.values()))

    def paths(self, name: str, first: int = 0, **fields: object) -> list[str]:
        """The files that a tensor's pattern names, with channels counted from `first`."""
        place = self.places[name]
        fields |= {"layer": name}
        if self.model.origin and name in self.model.origin.tensors:
            fields["tensor"] = self.model.origin.tensors[name]
        channels = self.tensors.get(name, _CLASS).shape[-1] if "channel" in place.fields else 1
        numbers = range(first, first + channels) if place.file else ()
        return [place.path(fields | {"channel": number}) for number in numbers]

    def sources(self, case: Case, root: Path) -> tuple[Sources, list[Entry]]:
        """For each name that the case has, and the entries that match no name."""
        found: defaultdict[str, list[Source]] = defaultdict(list)
        strays = []
        for entry in case.entries():
            if entry.outside:
                found.setdefault(self.model.inputs[0].name, [Source([entry], PLAIN)])
            elif tap := self.taps.get(entry.name):
                place = self.places[tap.name]
                encoding = PLAIN if place.file else place.encoding
                if tap.layout != "hwc":
                    encoding = replace(encoding, layout=tap.layout)
                found[tap.name].append(Source([entry], encoding))
            elif not self._mapped:
                strays.append(entry)

        opened = cache(Entry.of_file)  # a memory image is parsed once, for all its layers
        for name, place in self.places.items():
            folder = root if "case" in place.fields or not case.folder else case.folder
            if paths := [folder / path for path in self.paths(name, case=case.name)]:
                if "channel" in place.fields and not paths[0].exists():
                    from_one = [folder / path for path in self.paths(name, 1, case=case.name)]
                    paths = from_one if from_one[-1].exists() else paths
                present = paths[0].exists()
                if present or self.tensors.get(name) not in self.model.inputs:
                    entries = [opened(path, place.format) for path in paths]
                    found[name] = [Source(entries, place.encoding, present)]
        return dict(found), strays

    def holds(self, case: Case, root: Path) -> bool:
        sources = self.sources(case, root)[0].values()
        return any(each.present and not each.entries[0].outside for s in sources for each in s)

    def read(
        self, name: str, sources: list[Source], remark: Callable[[str], object] = lambda _: None
    ) -> Array:
        first, *others = (self._decode(name, source, remark) for source in sources)
        for source, codes in zip(sources[1:], others, strict=True):
            if not np.array_equal(first, codes):
                raise FirstbyteError(
                    f"{sources[0].entries[0].where} and {source.entries[0].where} both stand "
                    f"for {name}, and they differ. Remove one."
                )
        return first

    def other_input(self, sources: Sources, inputs: Mapping[str, Array]) -> str | None:
        """Where a case holds an input that is not the one given, if it does."""
        for name, codes in inputs.items():
            if name in sources and not np.array_equal(self.read(name, sources[name]), codes):
                return sources[name][0].entries[0].where
        return None

    def replay(
        self, sources: Sources, strays: list[Entry], names: Collection[str], trace: Trace
    ) -> list[str]:
        """Record these layers and the class, as far as a case has them.

        Returns what could not be read, since one damaged file must not hide a divergence.
        """
        damage = []
        for entry in strays[:3]:
            trace.remark(f"{Path(entry.where).name} matches no layer, so it was not compared")
        for name in (*names, CLASS):
            if name in sources:
                try:
                    trace.record(name, self.read(name, sources[name], trace.remark))
                except FirstbyteError as error:
                    damage.append(str(error))
        return damage

    def _decode(self, name: str, source: Source, remark: Callable[[str], object]) -> Array:
        if name == CLASS:
            return _read_class(source.entries[0], source.encoding)
        tensor, encoding = self.tensors[name], source.encoding
        if self.assumed != PLAIN and tensor not in self.model.inputs:
            encoding = encoding.over(self.assumed)
        if name in self._widths and not encoding.width:
            encoding = replace(encoding, width=self._widths[name])
        if len(source.entries) == 1:
            entry = source.entries[0]
            return decode(entry.contents, tensor, entry.where, encoding, remark)
        plane = replace(tensor, shape=(*tensor.shape[:-1], 1))
        planes = [decode(e.contents, plane, e.where, encoding, remark) for e in source.entries]
        return np.concatenate(planes, axis=-1)


def _read_class(entry: Entry, encoding: Encoding) -> Array:
    contents = entry.contents
    try:
        return decode(contents, _CLASS, entry.where, encoding)
    except FirstbyteError:
        raise FirstbyteError(f"{entry.where}: expected the class as one whole number.") from None
