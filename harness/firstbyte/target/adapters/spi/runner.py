"""Seeing every layer and neuron through the protocol alone.

The engine keeps only its last two dense layers, so layer k is read after a run of k layers. A graph
runs once with all its neurons as outputs, and once as it was written. All of it keeps to what the
original engine also does.
"""

from pathlib import Path

from ....errors import TargetFailure
from ....model import Array, Layer
from ....model.layers import Dense, Neurons
from ....spi.build import Build
from ....spi.protocol import DENSE, GRAPH
from ...protocol import Batch, Job
from ...trace import Trace
from .driver import Driver
from .layout import Layout
from .link import Link

_JUNK = b"\x5a"


class EngineRunner:
    def __init__(self, link: Link, driver: Path, job: Job, build: Build, polls: int) -> None:
        self._link, self._layers, self._build = link, job.layers, build
        self._driver, self._layout = Driver(driver, self._transfer), Layout(job.layers, build)
        self._polls = polls + len(self._layout.image)
        self._trace: Trace | None = None

    def close(self) -> None:
        self._link.close()

    def __call__(self, batch: Batch, trace: Trace) -> None:
        loaded, self._trace, at = self._trace is not None, trace, self._layout
        if not loaded:  # here, where a long upload can show its progress
            self._driver.write_ram(at.image_base, bytes(at.image))
            self._driver.set_bases(
                x_base=at.x_base, buf_a_base=at.buf_a_base, buf_b_base=at.buf_b_base
            )
        for index in range(len(batch)):
            trace.begin(index)
            given = {name: codes[index] for name, codes in batch.given.items()}
            tensors, chain = dict(given), list[Layer]()
            for layer in self._layers:
                source = layer.inputs[0].name
                if source in given or not (chain and _follows(chain[-1], layer)):
                    chain = []
                chain.append(layer)
                offloaded = chain[0].name in at.tables
                if offloaded and len(chain) == 1:
                    self._begin(layer, tensors[source])
                # A slice of anything but a graph is left to the host.
                codes = self._run(chain) if offloaded else tensors[source][-layer.output.size :]
                tensors.setdefault(layer.name, codes.ravel())
                trace.record(layer.name, codes.reshape(1, -1), offloaded=offloaded)
                if isinstance(layer, Dense):
                    self._check_registers(layer, codes)

    def _transfer(self, mosi: bytes) -> bytes:
        if self._trace:
            self._trace.pulse()
        return self._link.transfer(mosi)

    def _begin(self, layer: Layer, inputs: Array) -> None:
        self._driver.write_ram(self._layout.x_base, inputs.tobytes())
        self._driver.call("set_net_type", DENSE if isinstance(layer, Dense) else GRAPH)
        self._driver.set_bases(table_base=self._layout.tables[layer.name])
        if isinstance(layer, Neurons):
            self._driver.set_bases(n_inputs=inputs.size, num_neurons_graph=layer.output.size)

    def _run(self, chain: list[Layer]) -> Array:
        """The last of these layers."""
        at, size, dense = self._layout, chain[-1].output.size, isinstance(chain[0], Dense)
        # What an earlier run left in the buffers could pass for this one's work.
        self._driver.write_ram(at.buf_a_base, _JUNK * (2 * at.width if dense else size))
        if not dense:
            self._driver.set_bases(n_out=size)
        self._driver.call("run_network", len(chain) * dense)
        self._driver.call("wait", self._polls)
        in_b = dense and len(chain) % 2 == 0
        return self._driver.read_ram(at.buf_b_base if in_b else at.buf_a_base, size)

    def _check_registers(self, layer: Dense, codes: Array) -> None:
        registers = self._driver.read_output(min(len(codes), self._build.portable_outputs))
        for k in (registers != codes[: len(registers)]).nonzero()[0]:
            raise TargetFailure(
                f"READ_OUTPUT gave {registers[k]} for neuron {k} of {layer.name}, "
                f"but its buffer in RAM holds {codes[k]}"
            )


def _follows(earlier: Layer, layer: Layer) -> bool:
    """Whether one run can compute both."""
    if layer.inputs[0] != earlier.output or isinstance(layer, Neurons):
        return False
    return isinstance(earlier, Dense if isinstance(layer, Dense) else Neurons)
