"""Files that hold a layer for many inputs: along a batch axis, or one after another."""

from contextlib import suppress
from dataclasses import replace
from functools import partial

from ....errors import FirstbyteError
from ....formats.codes import Contents, Memory
from ....formats.dumps import Case, Dump, Entry
from .reader import Reader


def unbatched(dump: Dump, reader: Reader, inputs: int | None) -> Dump:
    """A numbered case for each input, if the files of this single case hold several."""
    entries = [entry for entry in dump.cases[0].entries() if not entry.outside]
    for entry in entries:
        with suppress(FirstbyteError):
            if (count := _count(entry, reader, inputs)) > 1:
                cases = [
                    Case.numbered(
                        n, [replace(e, load=partial(_part, e, n, count)) for e in entries]
                    )
                    for n in range(count)
                ]
                return replace(dump, cases=cases, single=False)
    return dump


def _count(entry: Entry, reader: Reader, inputs: int | None) -> int:
    tap = reader.taps.get(entry.name)
    if not tap or tap.name not in reader.tensors or reader.places[tap.name].placed:
        return 1
    tensor, held = reader.tensors[tap.name], entry.contents
    if isinstance(held, Memory):
        size = -(-reader.places[tap.name].bits(tensor) // 8)
        count, rest = divmod(len(held) * min(held.word, size), tensor.size * size)
    elif held.ndim > 1 and len(held) and held[0].size == tensor.size:
        return len(held)
    else:
        count, rest = divmod(held.size, tensor.size)
    # A length alone may be that of padding or of wider values, so more must speak for it.
    maybe_wider = isinstance(held, Memory) and held.plain and count in (2, 4, 8)
    is_input = tensor in reader.model.inputs and not maybe_wider
    return count if not rest and (count == inputs or is_input) else 1


def _part(entry: Entry, number: int, count: int) -> Contents:
    held = entry.contents
    if not isinstance(held, Memory) and held.shape[:1] != (count,):
        held = held if held.ndim > 2 else held.ravel()
    length, rest = divmod(len(held), count)
    if rest:
        raise FirstbyteError(f"{entry.where} is no batch of {count:,}, as the others are.")
    return held[number * length : (number + 1) * length]
