"""Rounding rules, arithmetics, and the numpy kernels that define "correct"."""

from .arithmetic import ARITHMETICS, Arithmetic, find_arithmetic, prepare
from .kernels import first_maximum
from .kernels.base import Kernel
from .rounding import Rounding

__all__ = [
    "ARITHMETICS",
    "Arithmetic",
    "Kernel",
    "Rounding",
    "find_arithmetic",
    "first_maximum",
    "prepare",
]
