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


def run(*command, cwd, status=0):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def sources(tmp_path):
    copy = tmp_path / "sources"
    junk = shutil.ignore_patterns("__pycache__", "*.egg-info", ".DS_Store")
    for folder in PLACES:
        shutil.copytree(ROOT / folder, copy / folder, ignore=junk)
    for name in "pyproject.toml", "README.md", "LICENSE":
        shutil.copy(ROOT / name, copy)
    return copy


def wheel(sources):
    build = "from setuptools import build_meta; build_meta.build_wheel('dist')"
    run(sys.executable, "-c", build, cwd=sources)
    return next(sources.glob("dist/*.whl"))


def git_url(sources):
    git = "git", "-c", "user.name=test", "-c", "user.email=", "-c", "commit.gpgsign=false"
    shutil.copy(ROOT / ".gitignore", sources)
    for command in ["init"], ["add", "."], ["commit", "--message", "Snapshot"]:
        run(*git, *command, cwd=sources)
    return f"git+{sources.as_uri()}"


def assert_other_projects_are_left_alone(python, folder):
    """Through a whole session, with a failure, and with our dependencies' own plugins loaded."""
    folder.mkdir()
    (folder / "test_other.py").write_text("def test_passes(): pass\ndef test_fails(): assert 0\n")
    script = "import pytest, sys; pytest.main(); print(*sys.modules)"
    *_, summary, modules = run(python, "-c", script, cwd=folder).splitlines()
    assert "1 failed, 1 passed" in summary
    assert "firstbyte_pytest" in modules.split()
    assert not {"firstbyte", "numpy", "hypothesis"} & set(modules.split())


def test_the_wheel_carries_every_source_and_vector_and_no_junk(sources):
    expected = {
        str(package / path.relative_to(sources / folder))
        for folder, package in PLACES.items()
        for path in (sources / folder).rglob("*")
        if path.is_file()
    }
    for folder in "harness/firstbyte/cli", "targets/firstbyte_targets/js", "vectors":
        run(sys.executable, "-m", "compileall", "-l", folder, cwd=sources)
        (sources / folder / ".DS_Store").touch()
    with zipfile.ZipFile(wheel(sources)) as archive:
        assert {name for name in archive.namelist() if ".dist-info/" not in name} == expected


def test_an_unrelated_project_imports_nothing_heavy(tmp_path):
    assert_other_projects_are_left_alone(sys.executable, tmp_path / "other")


@pytest.mark.slow
@pytest.mark.parametrize("package", [wheel, git_url])
def test_it_works_when_installed_outside_the_checkout(sources, tmp_path, package):
    programs = tmp_path / "my énv" / "bin"
    run(sys.executable, "-m", "venv", programs.parent, cwd=tmp_path)
    run(programs / "pip", "install", "--no-compile", package(sources), cwd=tmp_path)
    shutil.rmtree(sources)

    check = "check", "fashion_cnn", "--targets", "ref,c,rtl,js"
    printed = run(programs / "firstbyte", *check, cwd=tmp_path)
    assert "ref, c, rtl and js agree on 6 layers × 100 inputs." in printed

    example = shutil.copytree(ROOT / "examples" / "js", tmp_path / "example")
    assert "2 passed" in run(programs / "pytest", "--targets=ref,js", cwd=example)
    assert "web diverges" in run(programs / "pytest", "--targets=ref,web", cwd=example, status=1)
    assert_other_projects_are_left_alone(programs / "python", tmp_path / "other")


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
