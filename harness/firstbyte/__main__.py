"""`python -m firstbyte`."""

from .cli import script

script()
