"""The real TensorFlow Lite runtimes, as outside oracles. They are optional extras."""

from .litert import Litert, LitertOptimized, Xnnpack
from .micro import Micro

__all__ = ["Litert", "LitertOptimized", "Micro", "Xnnpack"]
