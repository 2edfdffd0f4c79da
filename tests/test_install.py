import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PLACES = {
    "harness": "",
    "targets": "",
    "firmware_c": "firstbyte_firmware",
    "vectors": "firstbyte_vectors",
}


def test_the_wheel_carries_every_source_and_vector(tmp_path):
    junk = shutil.ignore_patterns("__pycache__", "*.egg-info", ".*")
    expected = set()
    for folder, package in PLACES.items():
        copy = shutil.copytree(ROOT / folder, tmp_path / folder, ignore=junk)
        files = (path for path in copy.rglob("*") if path.is_file())
        expected |= {str(package / path.relative_to(copy)) for path in files}
    for name in "pyproject.toml", "README.md", "LICENSE":
        shutil.copy(ROOT / name, tmp_path)

    build = "from setuptools import build_meta; build_meta.build_wheel('dist')"
    subprocess.run([sys.executable, "-c", build], cwd=tmp_path, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("dist/*.whl"))) as wheel:
        assert {name for name in wheel.namelist() if ".dist-info/" not in name} == expected


@pytest.mark.parametrize(
    ("present", "status", "said"),
    [
        (["verilator", "node"], 0, ""),
        (
            ["apt-get", "id", "sh"],
            0,
            "Installing from Debian's packages: verilator nodejs\n"
            "apt-get update\napt-get install -y --no-install-recommends verilator nodejs\n",
        ),
        (["node"], 1, "conda install -c conda-forge verilator\n"),
    ],
)
def test_missing_tools_are_installed_or_the_command_is_given(tmp_path, present, status, said):
    stubs = {"id": "echo 0", "apt-get": 'echo apt-get "$@"', "sh": 'exec /bin/sh "$@"'}
    for name in "cc", "c++", "python3", *present:
        (tmp_path / name).write_text(f"#!/bin/sh\n{stubs.get(name, '')}\n")
        (tmp_path / name).chmod(0o755)
    done = subprocess.run(
        ["/bin/sh", ROOT / "scripts" / "install-tools.sh"],
        env={"PATH": os.fspath(tmp_path)},
        capture_output=True,
        text=True,
    )
    assert done.returncode == status
    assert (done.stdout + done.stderr).endswith(said)
    assert bool(done.stdout + done.stderr) == bool(said)
