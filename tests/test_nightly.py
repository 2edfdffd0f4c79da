"""The nightly matrix's runner, on cells of its own, and the workflows."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from firstbyte.cli import main

ROOT = Path(__file__).parent.parent
CELLS = """
[quick]
shards = 2
amount = 4
command = "firstbyte check mnist_cnn --targets ref,ref@float32 --random {amount:.0f}"

[future]
needs = ["node 999"]
command = "firstbyte fuzz"
"""


def nightly(root, *arguments):
    command = [sys.executable, root / "scripts/nightly/run.py", *arguments]
    return subprocess.run(command, capture_output=True, text=True)


def test_a_cell_that_cannot_run_here_is_shown_and_fails_only_the_full_matrix(tmp_path):
    shutil.copytree(ROOT / "scripts/nightly", tmp_path / "scripts/nightly")
    (tmp_path / "scripts/nightly/cells.toml").write_text(CELLS)
    assert nightly(tmp_path, "--size", "0.5").returncode == 0
    page = (tmp_path / "reports/nightly.html").read_text()
    assert "agree on 6 layers × 2 inputs" in page
    assert "not run: there is no node 999 on PATH" in page
    assert nightly(tmp_path, "--merge").returncode == 2


def test_the_matrix_lists_each_shard_as_a_cell():
    names = [cell["name"] for cell in json.loads(nightly(ROOT, "--list").stdout)]
    assert {"resnet-1", "resnet-2", "long-fuzz"} <= set(names)


def test_init_writes_a_workflow_for_a_project_and_keeps_an_edited_one(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert main(["init", "workflow"]) == 2
    assert main(["init"]) == main(["init", "workflow"]) == 0
    path = Path(".github/workflows/firstbyte.yml")
    assert "firstbyte merge" in path.read_text()
    path.write_text("mine")
    assert main(["init", "workflow"]) == 0
    assert path.read_text() == "mine"


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not on PATH")
def test_actionlint_accepts_the_workflows():
    paths = [*ROOT.glob(".github/workflows/*"), *ROOT.glob("harness/*/starters/workflow/*")]
    done = subprocess.run(["actionlint", *paths], cwd=ROOT, capture_output=True, text=True)
    assert (len(paths), done.returncode, done.stdout) == (3, 0, "")
