"""Inputs from arrays, files or a seed, read a few at a time so that memory stays flat."""

from .labels import LabelSource, read_labels
from .opening import InputSource, Preprocessed, from_bundle, from_cases, open_inputs, preprocessed
from .source import Inputs, from_seed

__all__ = [
    "InputSource",
    "Inputs",
    "LabelSource",
    "Preprocessed",
    "from_bundle",
    "from_cases",
    "from_seed",
    "open_inputs",
    "preprocessed",
    "read_labels",
]
