"""The target protocol, and what stands behind it: registry, build cache and worker process."""

from .protocol import Batch, Job, Runner, Target
from .trace import Trace

__all__ = ["Batch", "Job", "Runner", "Target", "Trace"]
