"""From text to a `Source`."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ...errors import FirstbyteError, about
from ...spi.networks import Neuron, Shape
from ...spi.protocol import MAX_COUNT, MAX_LAYERS
from .source import DenseSource, GraphSource, Source, error

MAX_BYTES = 64 << 20
_FORMS = {
    "NET": "NET dense|graph",
    "INPUTS": "INPUTS n",
    "LAYER": "LAYER n relu|none",
    "NEURON": "NEURON name relu|none bias=b",
    "CONN": "CONN source w=v",
    "OUTPUT": "OUTPUT name",
    "END": "END",
}
_BODIES = {"dense": ("LAYER",), "graph": ("NEURON", "CONN", "OUTPUT")}
_INTEGER = re.compile(r"[+-]?(0x[0-9a-f]{1,32}|0o[0-7]{1,32}|0b[01]{1,32}|([0-9]{1,32}))", re.I)


class _Line(NamedTuple):
    number: int
    keyword: str
    words: list[str]

    def error(self, cause: str) -> FirstbyteError:
        return error(self.number, cause)

    def integer(self, place: int, what: str, low: int, high: int, prefix: str = "") -> int:
        word = self.words[place]
        value = parse_integer(word.removeprefix(prefix)) if word.startswith(prefix) else None
        if value is None:
            raise self.error(f"expected {what} as {prefix}NUMBER, not {word!r}")
        if not low <= value <= high:
            raise self.error(f"{what} must be from {low:,} to {high:,}, not {value:,}")
        return value

    def choice(self, place: int, *choices: str) -> str:
        if (word := self.words[place].lower()) not in choices:
            raise self.error(f"expected {' or '.join(choices)}, not {self.words[place]!r}")
        return word

    @property
    def relu(self) -> bool:
        return self.choice(1, "relu", "none") == "relu"


def parse_integer(word: str) -> int | None:
    match = _INTEGER.fullmatch(word)
    return int(word, 10 if match[2] else 0) if match else None


def read_bytes(path: Path) -> bytes:
    with path.open("rb") as file:
        data = file.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise FirstbyteError(f"it is larger than the limit, {MAX_BYTES >> 20} MiB.")
    return data


def read(path: Path) -> Source:
    with about(path):
        data = read_bytes(path)
        if b"\0" in data:
            raise FirstbyteError("it is not UTF-8 text. Is it UTF-16, or assembled frames?")
        return parse(data.decode("utf-8-sig", "backslashreplace"))


def parse(text: str) -> Source:
    lines = list(_lines(text))
    if not lines:
        raise FirstbyteError("it holds no directives. Begin with NET dense or NET graph.")
    for line, keyword, place in zip(lines, ("NET", "INPUTS"), ("first", "second"), strict=False):
        if line.keyword != keyword:
            raise line.error(f"the {place} directive must be {keyword}, not {line.keyword}")
    kind, body, end = lines[0].choice(0, *_BODIES), lines[2:-1], lines[-1]
    for line in lines[2:]:
        if line.keyword in ("NET", "INPUTS"):
            raise line.error(f"{line.keyword} is given twice")
        if line.keyword == "END" and line is not end:
            raise lines[lines.index(line) + 1].error("nothing may follow END")
        if line.keyword not in (*_BODIES[kind], "END"):
            raise line.error(f"a {kind} net has no {line.keyword}")
    if end.keyword != "END":
        raise end.error("the file ends here, without END")
    for keyword in _BODIES[kind][::2]:
        if not any(line.keyword == keyword for line in body):
            raise end.error(f"a {kind} net needs at least one {keyword}")
    inputs = lines[1].integer(0, "the number of inputs", 1, MAX_COUNT)
    return _dense(inputs, body) if kind == "dense" else _graph(inputs, body)


def _lines(text: str) -> Iterator[_Line]:
    for number, line in enumerate(re.split(r"\r\n?|\n", text), 1):
        if words := line.partition(";")[0].split():
            if (keyword := words[0].upper()) not in _FORMS:
                if keyword.startswith(("#", "//")):
                    raise error(number, "a comment begins with a semicolon")
                known = ", ".join(_FORMS)
                raise error(number, f"{words[0][:40]!r} is no directive. Choose from: {known}")
            if len(words) != len(_FORMS[keyword].split()):
                raise error(number, f"expected {_FORMS[keyword]}, not {' '.join(words)[:80]!r}")
            yield _Line(number, keyword, words[1:])


def _dense(inputs: int, body: list[_Line]) -> DenseSource:
    if len(body) > MAX_LAYERS:
        raise body[MAX_LAYERS].error(f"a run has at most {MAX_LAYERS} layers")
    widths = [inputs, *(line.integer(0, "the number of neurons", 1, MAX_COUNT) for line in body)]
    shapes = [Shape(widths[k], widths[k + 1], line.relu) for k, line in enumerate(body)]
    return DenseSource(shapes, [line.number for line in body])


def _graph(inputs: int, body: list[_Line]) -> GraphSource:
    declared: dict[str, list[_Line]] = {}  # each NEURON, followed by its CONNs
    outputs: dict[str, _Line] = {}
    opened: list[_Line] = []
    for line in body:
        name = line.words[0]
        if line.keyword == "NEURON":
            if name in declared:
                raise line.error(f"{name} is declared already, on line {declared[name][0].number}")
            if re.fullmatch(r"[+-]?[0-9]+", name):
                raise line.error(f"a neuron cannot be named {name}, which would read as an id")
            opened = declared[name] = [line]
        elif line.keyword == "OUTPUT":
            if name in outputs:
                raise line.error(f"{name} is an OUTPUT already, on line {outputs[name].number}")
            opened, outputs[name] = [], line
        elif opened:
            opened.append(line)
        else:
            raise line.error("CONN must follow its NEURON, with no OUTPUT between them")
    for name, line in outputs.items():
        if name not in declared:
            raise line.error(f"there is no neuron {name}")

    order = [*(name for name in declared if name not in outputs), *outputs]
    ids = {name: number for number, name in enumerate(order, inputs)}

    def edge(line: _Line, reader: str) -> tuple[int, int]:
        word = line.words[0]
        source = ids.get(word, parse_integer(word))
        if source is None or source < 0:
            raise line.error(f"the source {word} is neither a neuron nor an id")
        if source - inputs in range(len(order) - len(outputs), len(order)):
            raise line.error(f"{order[source - inputs]} is an OUTPUT, so it cannot be a source")
        if source >= ids[reader]:
            raise line.error(
                f"{reader} has id {ids[reader]} and can read only lower ids, but {word} is {source}"
            )
        return source, line.integer(1, "the weight", -128, 127, "w=")

    def neuron(name: str) -> Neuron:
        line, *conns = declared[name]
        if ids[name] > MAX_COUNT:
            raise line.error(f"{name} would have id {ids[name]:,}, but ids have 16 bits")
        bias = line.integer(2, "the bias", -128, 127, "bias=")
        return Neuron(name, line.relu, bias, [edge(conn, name) for conn in conns])

    lines = [declared[name][0].number for name in order]
    return GraphSource(inputs, [neuron(name) for name in order], len(outputs), lines)
