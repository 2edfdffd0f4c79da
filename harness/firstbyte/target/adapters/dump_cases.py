"""A dump's cases for a given model, and which of the run's inputs each stands for."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from ...errors import FirstbyteError
from ...formats import dumps
from ...formats.codes import Contents, Memory
from ...formats.dumps import Case, Dump, DumpMap, Entry
from ...formats.inputs import Inputs
from .dump_reader import Reader


def open_dump(path: Path, mapping: DumpMap, reader: Reader, chosen: Collection[str] | None) -> Dump:
    holds, format = partial(reader.holds, root=path), mapping.default.format
    patterns = [reader.paths(name)[0] for name, p in reader.places.items() if "case" in p.fields]
    if patterns:
        names = dumps.case_names(path, patterns)
        if not names:
            raise FirstbyteError(f"{path} holds no file like {patterns[-1]}.")
        return Dump([dumps.of_folder(path / name, None) for name in names])

    dump = dumps.find(path, holds, None if mapping.default.file else format)
    if dump.lone:
        dump = _name_lone(dump, dump.lone, reader, chosen)
    if not any(dumps.may_hold(case, holds) for case in dump.cases):
        sources, strays = reader.sources(dump.cases[0], path)
        sought = [each[0].entries[0].where for each in sources.values() if not each[0].present]
        layers = ", ".join(layer.name for layer in reader.model.layers[:12])
        raise FirstbyteError(
            f"{sought[0]}, which the map names, does not exist."
            if sought
            else f"{strays[0].where} matches no layer, and nor does anything else in the dump.\n"
            f"Name each file after its layer ({layers}), or write a dump map."
            if strays
            else f"{path} holds no dump. Expected are files such as <case>/<layer>.bin, "
            "an .npz, or a log of FB_TAP lines."
        )
    return _unbatched(dump, reader) if dump.single else dump


def match(dump: Dump, inputs: Inputs, path: Path) -> dict[str, Case]:
    """The cases, by the names that the run knows them by."""
    names = [*map(inputs.name, range(inputs.count))]
    cases = {case.name: case for case in dump.cases}
    if cases.keys() <= set(names):
        return cases
    if dump.single and len(names) == 1:
        return {names[0]: dump.cases[0]}
    if all(case.number is not None for case in dump.cases):
        numbers = dict(enumerate(names))
        return {numbers.get(c.number or 0, f"case {c.number}"): c for c in dump.cases}
    if cases.keys().isdisjoint(names):
        raise FirstbyteError(
            f"{path} holds one case, and there are {len(names):,} inputs. "
            "Name its input alone with --inputs."
            if dump.single
            else f"{path} has cases such as {dump.cases[0].name}, but the inputs have names such "
            f"as {names[0]}. Cases are matched to inputs by name."
        )
    return cases


def _name_lone(dump: Dump, lone: Entry, reader: Reader, chosen: Collection[str] | None) -> Dump:
    """One file is a memory image, the layer it is named for, the one chosen, or the output."""
    names = [name for name in reader.listed if reader.places[name].offset is not None]
    if names:
        dump = replace(dump, lone=None)
    elif reader.taps.get(lone.name):
        return dump
    elif len(candidates := chosen or [layer.name for layer in reader.model.layers]) == 1:
        names = [*candidates]
    else:
        names = [reader.model.outputs[0]]
        size = reader.tensors[names[0]].size
        twins = [
            e.name for e in reader.model.layers if e.output.size == size and e.name != names[0]
        ]
        remark = (
            f"{Path(lone.where).name} names no layer, so it was taken for the output, {names[0]}"
        )
        if twins:
            remark += (
                f". If it is {' or '.join(twins[-3:])}, of the same size, say so with --layers"
            )
        dump = replace(dump, remark=remark)
    entries = [replace(lone, name=name, load=lambda: lone.contents) for name in names]
    return replace(dump, cases=[replace(dump.cases[0], entries=lambda: entries)])


def _unbatched(dump: Dump, reader: Reader) -> Dump:
    """Arrays with a batch axis in front hold a case in each row."""
    entries = [entry for entry in dump.cases[0].entries() if not entry.outside]
    for entry in entries:
        tap = reader.taps.get(entry.name)
        if tap and tap.name in reader.tensors and not reader.places[tap.name].placed:
            with suppress(FirstbyteError):
                batch, size = entry.contents, reader.tensors[tap.name].size
                if isinstance(batch, Memory) or batch.ndim < 2 or batch.size <= size:
                    break
                if batch[0].size == size:
                    count = len(batch)
                    cases = [Case.numbered(row, _rows(entries, row, count)) for row in range(count)]
                    return replace(dump, cases=cases, single=False)
    return dump


def _rows(entries: list[Entry], row: int, count: int) -> list[Entry]:
    def load(entry: Entry) -> Contents:
        batch = entry.contents
        if isinstance(batch, Memory) or batch.shape[:1] != (count,):
            raise FirstbyteError(f"{entry.where} is no batch of {count:,}, as the others are.")
        return batch[row : row + 1]

    return [replace(entry, load=partial(load, entry)) for entry in entries]
