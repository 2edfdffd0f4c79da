"""A run that is cut short leaves no process, half-written folder or pass; none loses a file."""

import json
import os
import resource
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import firstbyte
from firstbyte.cli import main
from networks import tiny
from processes import eventually, has_ended

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")

STALL = "sleep 600 & echo $! > pid.tmp; mv pid.tmp pid; wait"


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    (folder := tmp_path / "mon projét").mkdir()
    monkeypatch.chdir(folder)
    firstbyte.save(tiny(), "tiny.npz")


def start(*arguments, **options):
    command = [sys.executable, "-m", "firstbyte", *arguments]
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    return subprocess.Popen(command, **streams | options)


def configure(**settings):
    lines = (f"{key} = {json.dumps(value)}" for key, value in settings.items())
    Path("firstbyte.toml").write_text("\n".join(["[targets.x]", *lines]))


def cut_short(harness, how):
    with harness:
        assert eventually(Path("pid").exists)
        harness.send_signal(how)
        harness.send_signal(how)  # as `timeout` does
        printed = harness.communicate(timeout=60)[0]
    assert eventually(lambda: has_ended(Path("pid").read_text().strip()))
    return harness.returncode, printed


@pytest.mark.parametrize(("how", "status"), [(signal.SIGTERM, 2), (signal.SIGKILL, -9)])
def test_a_build_ends_with_the_harness(how, status):
    configure(kind="command", build=STALL, run="true")
    assert cut_short(start("check", "tiny.npz", "--targets", "x"), how)[0] == status


def test_what_was_compared_is_reported():
    firstbyte.golden("tiny.npz", "golden", random=64)
    configure(kind="command", run=f"cp golden/$FIRSTBYTE_CASE/* {{out}} || ({STALL})")
    harness = start("check", "tiny.npz", "--targets", "x", "--random", "128", "--json", "r.json")
    assert cut_short(harness, signal.SIGHUP)[0] == 2
    result = json.loads(Path("r.json").read_text())
    assert (result["verdict"], result["inputs_run"]) == ("incomplete", 64)


def test_an_interruption_after_the_last_input_is_no_pass():
    def press_ctrl_c(_):
        raise KeyboardInterrupt

    with pytest.raises(firstbyte.Interrupted) as interruption:
        firstbyte.check(tiny(), targets="ref,ref@float32", progress=press_ctrl_c)
    assert interruption.value.result.verdict == "incomplete"


def test_a_signal_that_lands_in_a_finalizer_is_not_lost():
    Path("net.py").write_text(
        "import signal, time\n"
        "class Doomed:\n"
        "    def __del__(self): signal.raise_signal(signal.SIGTERM)\n"
        "Doomed()\n"
        "time.sleep(60)"
    )
    with start("info", "net.py:make") as harness:
        assert harness.communicate()[0] == "firstbyte: interrupted\n"


def contents():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


@pytest.mark.parametrize("moves", [1, 3])
def test_old_golden_files_outlive_an_interruption_as_they_are_replaced(monkeypatch, moves):
    firstbyte.golden("tiny.npz", "golden", random=2)
    before, rename, counted = contents(), Path.rename, []

    def interrupted(source, destination):
        rename(source, destination)
        counted.append(source)
        if len(counted) == moves:
            raise KeyboardInterrupt

    monkeypatch.setattr(Path, "rename", interrupted)
    with pytest.raises(KeyboardInterrupt):
        firstbyte.golden("tiny.npz", "golden", random=2, seed=1, overwrite=True)
    assert contents() == before


@pytest.mark.parametrize(
    "command", ["golden mnist_cnn --out out", "export mnist_cnn --out out.npz", "check mnist_cnn"]
)
def test_a_full_disk_is_one_message_and_leaves_nothing(command):
    before = contents()
    limit = resource.RLIMIT_FSIZE, (2000, 2000)
    with start(*command.split(), preexec_fn=lambda: resource.setrlimit(*limit)) as harness:
        (message,) = harness.communicate()[0].splitlines()
    assert harness.returncode == 2
    assert message.endswith("File too large")
    assert contents() == before


def test_a_report_that_cannot_be_printed_is_no_pass():
    buffered = {**os.environ, "PYTHONUNBUFFERED": ""}
    with Path("/dev/full").open("w") as full:
        assert start("info", "tiny.npz", stdout=full, env=buffered).wait() == 2


@pytest.mark.parametrize(
    "command",
    [
        "check tiny.npz --json",
        "check tiny.npz --html",
        "info tiny.npz --json",
        "ablate tiny.npz --plot",
        "golden tiny.npz --overwrite --out",
        "export tiny.npz --out",
        "netasm alarm.netasm --out",
    ],
)
@pytest.mark.parametrize("name", ["tiny.npz", "weights.json", "photo.png"])
def test_no_output_replaces_a_file_of_the_users(command, name, capsys):
    shutil.copy(Path(__file__).parents[2] / "examples/spi/alarm.netasm", ".")
    Path("weights.json").write_text('{"conv": [1, 2]}')
    Path("photo.png").write_bytes(b"\x89PNG\r\n\x1a\n")
    before = contents()
    assert main([*command.split(), name]) == 2
    assert name in capsys.readouterr().err
    assert contents() == before
