"""Dumps: which cases a path holds, and which named files or arrays each case holds."""

from .case import Case, Entry
from .finding import Dump, find, may_hold, of_folder
from .map import DumpMap, Place, case_names

__all__ = [
    "Case",
    "Dump",
    "DumpMap",
    "Entry",
    "Place",
    "case_names",
    "find",
    "may_hold",
    "of_folder",
]
