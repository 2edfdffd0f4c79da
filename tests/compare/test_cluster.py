"""A real scheduler and two worker processes, on loopback."""

import os
import signal

import pytest
from distributed import Client, LocalCluster

import firstbyte
from firstbyte import FirstbyteError
from networks import tiny


@pytest.fixture(scope="module")
def cluster():
    options = {"host": "127.0.0.1", "dashboard_address": None, "worker_dashboard_address": None}
    with LocalCluster(n_workers=2, threads_per_worker=1, **options) as running:
        yield running


def check(**options):
    return firstbyte.check(tiny(), targets="ref,c,ref@ztaq-v0", random=1500, **options)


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
