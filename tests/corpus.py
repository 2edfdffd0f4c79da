"""Outside models and inputs, in the folder that FIRSTBYTE_CORPUS names."""

import os
from pathlib import Path

import pytest


def corpus(relative):
    """The path of a file in the corpus. Without one, the test is skipped."""
    if not os.environ.get("FIRSTBYTE_CORPUS"):
        pytest.skip("FIRSTBYTE_CORPUS is not set")
    return Path(os.environ["FIRSTBYTE_CORPUS"], relative)
