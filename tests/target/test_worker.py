import gc
import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import numpy as np
import pytest

import firstbyte
from firstbyte import FirstbyteError
from firstbyte.target.pool import Pool
from networks import batched, edited, pair, tiny
from processes import eventually, has_ended


def check(target, **options):
    targets = ["ref", target, edited("sound")]
    return firstbyte.check(tiny(), targets=targets, random=6, shrink=False, **options)


def at_pool_of_input_4(action):
    def edit(case, layer, codes):
        if (case, layer) == ("random_004", "pool"):
            print("last words")
            action()

    return edited("x", edit, foreign=True)


@pytest.mark.parametrize(
    ("action", "kind", "detail"),
    [
        (lambda: os.kill(os.getpid(), signal.SIGSEGV), "crashed", "signal 11"),
        (lambda: sys.exit(0), "crashed", "it exited with status 0"),
        (
            lambda: os._exit(0) if os.fork() else time.sleep(600),
            "crashed",
            "it exited with status 0",
        ),
        (lambda: 1 / 0, "crashed", "ZeroDivisionError: division by zero ("),
        (lambda: time.sleep(600), "hung", "no progress for 2 s"),
    ],
)
def test_a_breakdown_is_a_finding_and_the_others_finish(action, kind, detail):
    result = check(at_pool_of_input_4(action), timeout=2)
    failure = result.targets[1].failure
    assert (result.verdict, result.suspects) == ("failed", ["x"])
    assert (failure.kind, failure.input, failure.last_layer) == (kind, "random_004", "conv")
    assert failure.detail.startswith(detail)
    assert failure.output == "last words"
    assert [layer.inputs_compared for layer in pair(result, "ref", "x").layers] == [5, 4, 4, 4]
    assert pair(result, "ref", "sound").verdict == "equal"


def test_the_input_is_found_when_a_whole_batch_crashes():
    result = check(batched("x", lambda batch: "random_003" in batch.names and os._exit(9)))
    assert result.targets[1].failure.input == "random_003"
    assert pair(result, "ref", "x").layers[0].inputs_compared == 3


def test_a_crash_that_only_a_batch_causes_is_still_a_failure():
    result = check(batched("x", lambda batch: len(batch) > 1 and os._exit(9)))
    assert result.verdict == "failed"
    assert "on a batch of 6 inputs but on none of them alone" in result.targets[1].failure.detail


def test_workers_run_on_a_python_without_memfd(monkeypatch):
    monkeypatch.delattr(os, "memfd_create", raising=False)
    assert check(edited("x", foreign=True))


def test_slow_is_not_hung():
    assert check(edited("x", lambda *_: time.sleep(0.15), foreign=True), timeout=2)
    assert check(batched("x", lambda batch: time.sleep(0.4 * len(batch))), timeout=2)


def test_a_hang_that_only_a_batch_causes_is_still_a_failure():
    result = check(batched("x", lambda batch: len(batch) > 1 and time.sleep(600)), timeout=1.5)
    assert (result.verdict, result.targets[1].failure.kind) == ("failed", "hung")


@pytest.mark.parametrize("where", ["build", "load"])
@pytest.mark.parametrize(
    "leave", [lambda *_: 1 / 0, lambda *_: sys.exit(0), lambda *_: pytest.skip()]
)
def test_whatever_a_target_raises_before_it_runs_is_one_line(where, leave):
    with pytest.raises(FirstbyteError, match=r"^x.*(ZeroDivisionError|SystemExit|Skipped).*$"):
        check(edited("x", **{where: leave}))


def test_a_target_cannot_change_what_the_others_are_given():
    def load(job):
        return lambda batch, trace: batch.given["conv"].fill(0)

    with pytest.raises(FirstbyteError, match="read-only"):
        check(edited("x", load=load), isolate=True)


def test_a_target_may_flood_its_output_and_read_its_input():
    assert check(batched("x", lambda _: print("x" * 5_000_000, sys.stdin.read())))


def test_a_forked_copy_of_a_target_neither_records_nor_replies():
    def edit(case, layer, codes):
        if (case, layer) == ("random_001", "conv") and not os.fork():
            time.sleep(0.1)
            codes += 1
        time.sleep(0.02)

    assert check(edited("x", edit, foreign=True))


def test_a_target_that_closes_its_pipes_fails_at_once():
    result = check(batched("x", lambda _: os.closerange(0, 100)), timeout=600)
    assert result.targets[1].failure.kind == "crashed"


def test_a_reused_worker_cannot_pass_on_what_the_last_run_recorded(tmp_path):
    target = edited("x", lambda *_: not (tmp_path / "silent").exists(), foreign=True)
    with Pool() as pool:
        assert check(target, pool=pool)
        (tmp_path / "silent").touch()
        assert check(target, pool=pool).verdict == "incomplete"


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_a_worker_that_died_while_idle_is_replaced_and_nothing_leaks(tmp_path):
    target = batched("x", lambda _: (tmp_path / "pid").write_text(str(os.getpid())))
    before = set(Path("/proc/self/fd").iterdir())
    with Pool() as pool:
        assert check(target, pool=pool)
        os.kill(worker := int((tmp_path / "pid").read_text()), signal.SIGKILL)
        assert eventually(lambda: has_ended(worker))
        assert check(target, pool=pool)
    gc.collect()
    assert len(set(Path("/proc/self/fd").iterdir())) <= len(before)


def test_a_target_that_cannot_be_copied_is_an_error():
    with pytest.raises(FirstbyteError, match=r"x: It cannot be copied .*\n.*in load"):
        check(edited("x", foreign=True, lock=threading.Lock()))


@pytest.mark.parametrize(
    ("name", "values", "message"),
    [
        ("nope", 0, "no layer 'nope'"),
        ("logits", np.zeros(4, np.int8), "recorded as 4, but it is 6×4"),
        ("pool", np.zeros((6, 3, 2, 3), np.int8), "recorded as 6×3×2×3, but it is 6×2×3×3"),
        ("logits", np.full((6, 4), 128), "not all int8 codes"),
        ("logits", np.zeros((6, 4)), "float64 values"),
    ],
)
def test_a_record_is_never_cast_or_broadcast_into_shape(name, values, message):
    target = edited("x", load=lambda job: lambda batch, trace: trace.record(name, values))
    with pytest.raises(FirstbyteError, match=message):
        check(target)


SPINNER = """
import os, pathlib, re, firstbyte
class Spinner(firstbyte.Target):
    name = "spinner"
    def load(self, job):
        pathlib.Path("pid.tmp").write_text(str(os.getpid()))
        os.rename("pid.tmp", "pid")
        re.match("(a+)+b", "a" * 99)  # it never ends, and holds the interpreter's lock
try:
    firstbyte.check("mnist_cnn", targets=[Spinner()])
except firstbyte.Interrupted as interruption:
    print(interruption.result.verdict)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize(("how", "said"), [(signal.SIGINT, "incomplete\n"), (signal.SIGKILL, "")])
def test_no_worker_outlives_the_harness(tmp_path, how, said):
    script = f"import signal; signal.signal(signal.SIGINT, signal.default_int_handler){SPINNER}"
    with subprocess.Popen(
        [sys.executable, "-c", script], cwd=tmp_path, stdout=subprocess.PIPE, text=True
    ) as harness:
        assert eventually((tmp_path / "pid").exists)
        worker = (tmp_path / "pid").read_text()
        assert not has_ended(worker)
        harness.send_signal(how)
        assert harness.communicate(timeout=20)[0] == said
    assert eventually(lambda: has_ended(worker))
