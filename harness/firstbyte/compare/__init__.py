"""Runs targets over chunks of inputs, and gives a plain `Result`."""

from .check import Interrupted
from .record import golden, run
from .result import Result

__all__ = ["Interrupted", "Result", "golden", "run"]
