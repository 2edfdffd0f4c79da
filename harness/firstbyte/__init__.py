"""Find the first layer and byte at which implementations of an int8 network differ."""

from .compare import Interrupted, Result, golden, run
from .compare.plan import load_inputs
from .diagnose import check
from .errors import FirstbyteError, TargetFailure
from .formats.model_file import save
from .formats.models import load
from .model import Builder, Model
from .quantize import Quantizer
from .report import to_json, to_text
from .target import Batch, Job, Target, Trace, register

__all__ = [
    "Batch",
    "Builder",
    "FirstbyteError",
    "Interrupted",
    "Job",
    "Model",
    "Quantizer",
    "Result",
    "Target",
    "TargetFailure",
    "Trace",
    "check",
    "golden",
    "load",
    "load_inputs",
    "register",
    "run",
    "save",
    "to_json",
    "to_text",
]
