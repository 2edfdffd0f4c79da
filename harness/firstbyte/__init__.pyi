from . import strategies
from .compare import Interrupted, Result, golden, run
from .compare.ablation import Ablation, ablate
from .compare.diff import diff
from .compare.plan import load_inputs
from .diagnose import check
from .diagnose.causes import Fault
from .diagnose.conformance import conform
from .diagnose.fuzz import fuzz
from .diagnose.replay import replay
from .diagnose.versus import versus
from .errors import FirstbyteError, TargetFailure
from .extend import register
from .formats.inputs import Preprocessed
from .formats.models import load, save
from .model import Builder, Model
from .quantize import Quantizer
from .reference import Arithmetic
from .report import merge, to_html, to_json, to_text
from .target import Batch, Job, Target, Trace

__all__ = [
    "Ablation",
    "Arithmetic",
    "Batch",
    "Builder",
    "Fault",
    "FirstbyteError",
    "Interrupted",
    "Job",
    "Model",
    "Preprocessed",
    "Quantizer",
    "Result",
    "Target",
    "TargetFailure",
    "Trace",
    "ablate",
    "check",
    "conform",
    "diff",
    "fuzz",
    "golden",
    "load",
    "load_inputs",
    "merge",
    "register",
    "replay",
    "run",
    "save",
    "strategies",
    "to_html",
    "to_json",
    "to_text",
    "versus",
]
