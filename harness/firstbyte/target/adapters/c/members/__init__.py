"""Layers as the structs of firstbyte_kernels.h."""

from . import computing, moving  # noqa: F401 (they register with `describe`)
from .call import ARITHMETICS, arithmetic_code, describe

__all__ = ["ARITHMETICS", "arithmetic_code", "describe"]
