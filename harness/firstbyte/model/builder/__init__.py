"""Build a model layer by layer, from weights that are already quantized."""

from .arguments import Padding, Size, window_on
from .operators import Builder

__all__ = ["Builder", "Padding", "Size", "window_on"]
