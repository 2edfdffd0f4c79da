"""Rounding rules, arithmetics, and the numpy kernels that define "correct"."""

from .arithmetic import ARITHMETICS, Arithmetic, find_arithmetic
from .kernels import Kernel, first_maximum, prepare

__all__ = ["ARITHMETICS", "Arithmetic", "Kernel", "find_arithmetic", "first_maximum", "prepare"]
