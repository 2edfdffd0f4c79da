"""An SPI network engine, simulated or on a board, that is reached through its pins alone."""

from .board import Board
from .engine import SpiEngine
from .link import Link
from .simulation import Pins, Simulation, Timing

__all__ = ["Board", "Link", "Pins", "Simulation", "SpiEngine", "Timing"]
