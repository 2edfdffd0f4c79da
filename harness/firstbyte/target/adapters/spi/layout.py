"""Where a model's layers go in the engine's RAM, if they fit."""

from collections.abc import Sequence

from ....errors import FirstbyteError
from ....model import Layer
from ....model.layers import Dense, Neurons
from ....spi.build import Build
from ....spi.image import dense_table, dense_values, graph_image
from ....spi.networks import Shape, neurons_of
from ....spi.protocol import MAX_LAYERS

_ORIGIN = 0x000102
"""Not zero, so that an engine which ignores a register, or misreads an address, shows it."""


class Layout:
    """The inputs, then buffers A and B, then `image`: the weights, edges and tables."""

    def __init__(self, layers: Sequence[Layer], build: Build) -> None:
        dense = [layer for layer in layers if isinstance(layer, Dense)]
        graphs = [layer for layer in layers if isinstance(layer, Neurons)]
        _check(dense, graphs, build)
        self.width = max((layer.output.size for layer in layers), default=0)
        self.x_base = _ORIGIN
        self.buf_a_base = _ORIGIN + max((layer.inputs[0].size for layer in layers), default=0)
        self.buf_b_base = self.buf_a_base + self.width
        self.image_base = self.buf_b_base + build.padded(self.width)
        self.image = bytearray()
        self.tables: dict[str, int] = {}
        """Each layer's descriptors. Those of dense layers lie back to back."""

        shapes = [
            Shape(build.padded(layer.inputs[0].size), layer.output.size, layer.clamp[0] == 0)
            for layer in dense
        ]
        weights = [self._put(dense_values(layer.weights, layer.bias, build)) for layer in dense]
        for layer, shape, address in zip(dense, shapes, weights, strict=True):
            self.tables[layer.name] = self._put(dense_table([shape], address))
        for graph in graphs:
            table, blocks = graph_image(graph.inputs[0].size, neurons_of(graph), self._end, build)
            self._put(b"".join(blocks))
            self.tables[graph.name] = self._put(table)
        if self._end > build.capacity:
            limit = "RAM_BYTES" if build.capacity == build.ram_bytes < 1 << 24 else "ADDR_WIDTH"
            raise FirstbyteError(
                f"it needs {self._end:,} bytes of RAM, but {limit} gives {build.capacity:,}."
            )

    @property
    def _end(self) -> int:
        return self.image_base + len(self.image)

    def _put(self, data: bytes) -> int:
        self.image += data
        return self._end - len(data)


def _check(dense: Sequence[Dense], graphs: Sequence[Neurons], build: Build) -> None:
    if len(dense) > MAX_LAYERS:
        raise FirstbyteError(f"it has {len(dense):,} dense layers; the limit is {MAX_LAYERS}.")
    for layer in dense:
        for excess in build.dense_excess(layer.inputs[0].size, layer.output.size):
            raise FirstbyteError(f"{layer.name} has {excess}.")
    for graph in graphs:
        for k, edges in enumerate((graph.starts[1:] - graph.starts[:-1]).tolist()):
            for excess in build.neuron_excess(graph.inputs[0].size + k, edges):
                raise FirstbyteError(f"{graph.element_name(k)} has {excess}.")
