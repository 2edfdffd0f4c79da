"""What varies from one input to the next: the junk in buffers, and their alignment."""

import zlib
from typing import NamedTuple

ALIGNED = 64
"""The largest alignment that a buffer is given."""

_EACH_OFFSET = 0x010101
_GRAINS = (ALIGNED, 4, 1, 1)  # a fast path may need one alignment, and a fault another


class Conditions(NamedTuple):
    junk: int
    offsets: int
    """A byte each for the input, any other inputs, and the output."""

    @classmethod
    def of(cls, data: bytes, seed: int, alignment: int) -> "Conditions":
        """They follow from the input's own bytes, so that it meets them again wherever it runs."""
        bits = (zlib.crc32(data) + seed) * 0x9E3779B97F4A7C15 >> 16
        grain = max(alignment, _GRAINS[bits >> 32 & 3])
        return cls(bits >> 24 & 255, bits & (ALIGNED - grain) * _EACH_OFFSET)

    @property
    def packed(self) -> int:
        """As an fb_conditions."""
        return self.junk | self.offsets << 8

    def other_junk(self) -> "Conditions":
        return self._replace(junk=self.junk ^ 255)

    def other_alignment(self, alignment: int) -> "Conditions":
        """The best if these have any offset, else the worst."""
        return self._replace(offsets=0 if self.offsets else alignment % ALIGNED * _EACH_OFFSET)
