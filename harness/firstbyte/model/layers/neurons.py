"""A sparse graph of single neurons."""

import numpy as np

from .base import Layer


class Neurons(Layer, frozen=True, eq=False, tag="neurons"):
    """Each neuron is bias + Σ signal × weight, clamped to int8 with no scaling.

    Signals are numbered with the input's values first, then the neurons. The output holds every
    neuron, and each reads only signals before itself.
    """

    starts: np.ndarray
    """int32: neuron k has the edges from starts[k] up to starts[k + 1]."""
    sources: np.ndarray
    weights: np.ndarray
    """Each edge's signal (int32) and weight (int8)."""
    bias: np.ndarray
    lowest: np.ndarray
    """For each neuron, int8: its bias, and its lowest output (0 under a ReLU, else −128)."""
    names: tuple[str, ...]

    @property
    def macs(self) -> int:
        return len(self.weights)

    @property
    def weight_bytes(self) -> int:
        return self.weights.size

    def element_name(self, index: int) -> str:
        return f"neuron {self.names[index]}"

    def __post_init__(self) -> None:
        super().__post_init__()
        self._own(starts="int32", sources="int32", weights="int8", bias="int8", lowest="int8")
        self._require_same_codes()
        self._require(self.output.quantization == ("int8", 1.0, 0), "its codes are plain int8")
        count = len(self.names)
        self._require_shape(count)
        self._require(
            self.bias.shape == self.lowest.shape == (count,)
            and self.starts.shape == (count + 1,)
            and self.sources.shape == self.weights.shape == (self.starts[-1],)
            and self.starts[0] == 0
            and 0 <= np.diff(self.starts).min() <= np.diff(self.starts).max() < 2**16,
            "its arrays do not fit one another, or a neuron has 65,536 edges or more",
        )
        readers = self.inputs[0].size + np.arange(count).repeat(np.diff(self.starts))
        self._require(
            ((self.sources >= 0) & (self.sources < readers)).all(),
            "a neuron can read only inputs and earlier neurons",
        )
