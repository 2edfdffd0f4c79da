import os
import subprocess

import pytest

from firstbyte import FirstbyteError
from firstbyte.target.tools import Tool

CHROMIUM = Tool("CHROMIUM", "chromium", "chromium")
QUIET = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync"
)


@pytest.fixture
def browse(tmp_path):
    """Open a file in Chromium, and give its DOM once its scripts have run."""
    try:
        command = [*CHROMIUM.command, *QUIET.split(), *["--no-sandbox"] * (os.geteuid() == 0)]
    except FirstbyteError as error:
        pytest.skip(str(error))

    def dom(path):
        options = f"--user-data-dir={tmp_path / 'profile'}", "--allow-file-access-from-files"
        done = subprocess.run(
            [*command, *options, "--dump-dom", path.as_uri()], capture_output=True, timeout=300
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.decode()

    return dom
