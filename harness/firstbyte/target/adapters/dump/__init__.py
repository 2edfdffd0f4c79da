"""Targets whose results come as files: a `Recording` made earlier, or a command's fresh ones.

`cases` opens a dump for a model, `matching` pairs its cases with the run's inputs, and a `Reader`
takes each case's tensors from its files.
"""

from .recording import Recorded, Recording

__all__ = ["Recorded", "Recording"]
