"""Every `console` block in the manual runs as written, from a copy of examples/.

A page's commands share a working directory. Each line shown under a command must be part of what
it prints, in order, with … for anything. A command with nothing shown must succeed.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [p for p in sorted(ROOT.glob("docs/**/*.md")) if "```console" in p.read_text("utf-8")]


def transcript(page):
    text = "".join(re.findall(r"```console\n(.*?)```", page.read_text("utf-8"), re.DOTALL))
    for step in re.split(r"^\$ ", text, flags=re.MULTILINE)[1:]:
        command, *shown = step.replace("\\\n", " ").splitlines()
        yield command, [" ".join(line.split()) for line in shown if line.strip()]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_transcript(page, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    folder = tmp_path
    for command, shown in transcript(page):
        if command.startswith("cd "):
            folder /= command.removeprefix("cd ")
            continue
        done = subprocess.run(
            ["bash", "-c", command],
            cwd=folder,
            env={**os.environ, "PATH": path},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        rest, report = " ".join(done.stdout.split()), f"$ {command}\n{done.stdout}"
        assert shown or done.returncode == 0, report
        for piece in (piece.strip() for line in shown for piece in line.split("…")):
            assert piece in rest, f"{piece!r} is not in\n{report}"
            rest = rest[rest.index(piece) + len(piece) :]
