"""The parameters that an engine was built with, and the limits that follow from them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields, replace

from ..errors import FirstbyteError, unknown
from .protocol import CONFIG, MAX_COUNT

_RANGES = {
    "ADDR_WIDTH": (12, 24),
    "PARALLEL": (1, 128),
    "N_INPUTS": (1, MAX_COUNT),
    "N_NEURONS": (1, MAX_COUNT),
    "MAX_CONN": (1, MAX_COUNT),
    "N_TOTAL": (2, MAX_COUNT),
    "GRAPHS": (0, 1),
    "RAM_BYTES": (1 << 12, 1 << 24),
}
NAMES = tuple(_RANGES)


@dataclass(frozen=True)
class Build:
    """The defaults are the protocol's."""

    addr_width: int = 23
    parallel: int = 8
    n_inputs: int = 32
    n_neurons: int = 1
    max_conn: int = 32
    n_total: int = 4096
    graphs: int = 1
    ram_bytes: int = 1 << 24
    """Of the memory that is fitted, if it does not fill the address space."""

    def __post_init__(self) -> None:
        for field in fields(self):
            name, value = field.name.upper(), getattr(self, field.name)
            low, high = _RANGES[name]
            if not low <= value <= high:
                raise FirstbyteError(f"{name} must be from {low:,} to {high:,}, not {value:,}.")
        if self.parallel.bit_count() != 1:
            raise FirstbyteError(f"PARALLEL must be a power of two, not {self.parallel}.")

    def changed(self, parameters: Mapping[str, int]) -> "Build":
        """For a real engine, whose widths are whole groups of lanes."""
        for name in parameters:
            if name.upper() not in NAMES:
                raise unknown("build parameter", name, NAMES)
        build = replace(self, **{name.lower(): value for name, value in parameters.items()})
        for name, width in ("N_INPUTS", build.n_inputs), ("MAX_CONN", build.max_conn):
            if width % build.parallel:
                raise FirstbyteError(f"PARALLEL, {build.parallel}, must divide {name}, {width}.")
        return build

    @property
    def capacity(self) -> int:
        return min(self.ram_bytes, 1 << self.addr_width)

    @property
    def config(self) -> bytes:
        """The answer to READ_CONFIG."""
        sizes = self.addr_width, self.n_inputs, self.n_neurons, self.parallel
        return CONFIG.pack(*sizes, 8, 1, self.n_total, self.graphs)

    @property
    def portable_outputs(self) -> int:
        """How many bytes of READ_OUTPUT the original engine gets right."""
        return min(self.n_neurons, self.n_neurons % 16 or 32)

    def padded(self, count: int) -> int:
        return count + -count % self.parallel

    def dense_excess(self, inputs: int, neurons: int) -> Iterator[str]:
        """What a layer of this shape has too much of."""
        if self.padded(inputs) > self.n_inputs:
            yield f"{inputs:,} inputs, but N_INPUTS is {self.n_inputs:,}"
        if neurons > self.n_neurons:
            yield f"{neurons:,} neurons, but N_NEURONS is {self.n_neurons:,}"

    def neuron_excess(self, out_id: int, edges: int) -> Iterator[str]:
        """The same, for one neuron of a graph."""
        if out_id >= self.n_total:
            yield f"id {out_id:,}, but N_TOTAL allows {self.n_total:,} inputs and neurons in all"
        if (padded := self.padded(max(1, edges))) > self.max_conn:
            yield f"{padded:,} edges, padding included, but MAX_CONN is {self.max_conn:,}"
