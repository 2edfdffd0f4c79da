"""From a divergence to its cause: second opinions, aimed inputs, generated networks, shrinking."""

from .check import check

__all__ = ["check"]
