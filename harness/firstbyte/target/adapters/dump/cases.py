"""A dump's cases, for a given model."""

from collections.abc import Collection
from dataclasses import replace
from functools import partial
from pathlib import Path

from ....errors import FirstbyteError
from ....formats import dumps
from ....formats.dumps import Dump, DumpMap, Entry
from .batches import unbatched
from .reader import Reader


def open_dump(
    path: Path, mapping: DumpMap, reader: Reader, chosen: Collection[str] | None, inputs: int | None
) -> Dump:
    """`chosen` are the run's layers and `inputs` its number of inputs, as far as they are known."""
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
            f"Name each file after its layer ({layers}), or write a dump map, as in "
            '"*" = { file = "{layer}_out.bin" }.'
            if strays
            else f"{path} holds no dump. Expected are files such as <case>/<layer>.bin, "
            "an .npz, or a log of FB_TAP lines."
        )
    return unbatched(dump, reader, inputs) if dump.single else dump


def _name_lone(dump: Dump, lone: Entry, reader: Reader, chosen: Collection[str] | None) -> Dump:
    """One file is a memory image, the layer it is named for, the one chosen, or the output."""
    names = [name for name in reader.listed if reader.places[name].offset is not None]
    where = lone.where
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
        where += " (taken for the output, as it names no layer)"
    entries = [Entry(name, where, lambda: lone.contents) for name in names]
    return replace(dump, cases=[replace(dump.cases[0], entries=lambda: entries)])
