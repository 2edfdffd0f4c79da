"""A real scheduler and two worker processes, on loopback."""

import os
import signal

import psutil
import pytest
from distributed import Client, LocalCluster

import firstbyte
from firstbyte import FirstbyteError
from networks import batched, tiny
from processes import eventually

LOOPBACK = {
    "host": "127.0.0.1",
    "dashboard_address": "127.0.0.1:0",
    "worker_dashboard_address": None,
    "scheduler_kwargs": {"dashboard": False},
}


@pytest.fixture(scope="module")
def cluster():
    with LocalCluster(n_workers=2, threads_per_worker=1, **LOOPBACK) as running:
        yield running


def check(**options):
    return firstbyte.check(
        tiny(), targets="ref,c,ref@ztaq-v0", random=1500, shrink=False, **options
    )


def test_the_result_equals_the_local_one_even_if_a_worker_is_killed(cluster):
    local = check()
    assert local.verdict == "diverged"
    assert check(cluster=cluster.scheduler_address) == local

    with Client(cluster, set_as_default=False) as client:
        victims = list(client.run(os.getpid).values())[:1]

    def kill_once(_):
        while victims:
            os.kill(victims.pop(), signal.SIGKILL)

    assert check(cluster=cluster.scheduler_address, progress=kill_once) == local
    assert not victims


def test_a_dump_a_crash_and_labels_give_the_local_result_and_leave_nothing(
    cluster, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)  # the workers stay where they were
    firstbyte.golden(tiny(), "board", random=40)
    crashing = batched("x", lambda batch: "random_027" in batch.names and os._exit(9))
    targets = ["ref", "dump:board", crashing, batched("sound", len)]
    options = {"targets": targets, "random": 40, "labels": [1] * 40, "shrink": False}
    local = firstbyte.check(tiny(), **options)
    assert local.suspects == ["x"]
    assert firstbyte.check(tiny(), cluster=cluster.scheduler_address, **options) == local
    with Client(cluster, set_as_default=False) as client:
        workers = [*map(psutil.Process, client.run(os.getpid).values())]
    assert eventually(lambda: not any(worker.children() for worker in workers))


def test_a_cluster_that_loses_its_last_worker_is_not_waited_for(monkeypatch):
    monkeypatch.setattr("firstbyte.compare.cluster.WORKERLESS_SECONDS", 1)
    with LocalCluster(n_workers=1, threads_per_worker=1, **LOOPBACK) as small:
        with pytest.raises(FirstbyteError, match="has had no workers for 1 s"):
            check(cluster=small.scheduler_address, progress=lambda _: small.scale(0))
        with pytest.raises(FirstbyteError, match="it has no workers"):
            check(cluster=small.scheduler_address)


def test_a_wrong_address_is_one_message():
    with pytest.raises(FirstbyteError, match="The cluster at nonsense://x"):
        check(cluster="nonsense://x")


def test_shards_share_the_inputs_out():
    whole, *parts = (check(shard=shard).pairs[1] for shard in (None, "1/3", "2/3", "3/3"))
    assert sum(part.bytes_differing for part in parts) == whole.bytes_differing
    assert parts[0].first == whole.first
    assert int(parts[2].first.input.removeprefix("random_")) >= 1000
    with pytest.raises(FirstbyteError, match="A shard is I/N"):
        check(shard="0/3")
