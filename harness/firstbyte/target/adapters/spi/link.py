"""What a simulation and a board have in common."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from pathlib import Path


class Link(ABC):
    @abstractmethod
    def transfer(self, mosi: bytes, stray_bits: int = 0) -> bytes:
        """One frame, and its MISO. If it can, it ends with so many bits of one more byte."""

    def level(self, pin: str) -> int | None:
        """Of data_ready_n or irq_n, if that is connected."""
        return None

    def close(self) -> None:  # noqa: B027 (optional)
        pass


class Wiring(ABC):
    """How to get a link. It travels to the worker, so it holds nothing open."""

    @property
    @abstractmethod
    def resets(self) -> bool:
        """Whether each link begins with a hardware reset."""

    @abstractmethod
    def open(self, seed: int) -> Link: ...

    def tools(self) -> Sequence[str]:
        return ()

    def build(self) -> None:  # noqa: B027 (optional)
        pass

    def with_parameters(self, parameters: Mapping[str, int]) -> "Wiring":
        return self

    def with_waveform(self, path: Path) -> "Wiring | None":
        return None

    def slowed(self) -> "Wiring | None":
        return None
