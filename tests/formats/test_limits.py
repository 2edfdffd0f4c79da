"""A small file that claims a lot is refused, with next to nothing allocated."""

import tracemalloc
import zipfile

import numpy as np
import pytest

import firstbyte
from firstbyte import Builder, FirstbyteError
from firstbyte.compare.plan import make_plan
from firstbyte.compare.stream import chunk_size
from firstbyte.formats.tflite import flatbuffer, to_tflite
from firstbyte.formats.tflite.graph import FileTensor, Operator
from firstbyte.target import pool
from networks import edited, tiny

SCALES = {"weight_scale": 1, "scale": 1}


def image(*shape):
    return Builder().input(shape, scale=1)


def repeated(builder, count, add):
    for number in range(count):
        builder = add(builder, f"layer{number}")
    return builder.build()


def refused(read, message):
    tracemalloc.start()
    try:
        with pytest.raises(FirstbyteError, match=message):
            read()
        assert tracemalloc.get_traced_memory()[1] < 30e6
    finally:
        tracemalloc.stop()


def test_work_is_limited_over_all_layers():
    def pool(builder, name):
        return builder.max_pool(name, 127, stride=1, padding="same")

    refused(lambda: repeated(image(128, 128, 1), 1100, pool), "multiply-accumulates and taps")


def test_a_depthwise_multiplier_counts_toward_the_scratch():
    weights = np.ones((1 << 14, 1, 1), np.int8)
    wide = image(1, 1 << 18, 1)  # one line of it has 2**32 values in the firmware's scratch
    refused(lambda: wide.depthwise("a", weights, stride=(1, 1 << 17), **SCALES), "too large")


def test_operators_that_share_one_buffer_each_count(tmp_path):
    model = image(1024).dense("a", np.ones((1024, 1024), np.int8), **SCALES).build()
    graph = flatbuffer.read(to_tflite(model).file.tobytes())
    (first,) = graph.operators
    for _ in range(1000):
        graph.tensors.append(FileTensor(**vars(graph.tensors[first.outputs[0]])))
        graph.operators.append(Operator(first.name, first.inputs, [len(graph.tensors) - 1]))
    (tmp_path / "shared.tflite").write_bytes(flatbuffer.write(graph))
    refused(lambda: firstbyte.load(tmp_path / "shared.tflite"), "shared.tflite: .*weights")


@pytest.mark.parametrize("read", [firstbyte.load, lambda path: firstbyte.load_inputs(tiny(), path)])
def test_an_archive_that_could_inflate_without_bound_is_refused(read, tmp_path):
    with zipfile.ZipFile(tmp_path / "x.npz", "w", zipfile.ZIP_BZIP2) as archive:
        archive.writestr("firstbyte.npy", bytes(100))
    refused(lambda: read(tmp_path / "x.npz"), "x.npz: .*another method than deflate")


def test_large_inputs_make_small_chunks():
    model = image(2048, 2048, 1).mean("a", scale=1).build()
    assert chunk_size(make_plan(model, None, "ref,c", random=64), 1) == 1


def test_a_huge_count_of_inputs_costs_only_those_that_run():
    broken = edited("x", lambda case, layer, codes: codes.fill(0))
    options = {"random": 10**15, "fail_fast": True, "shrink": False}
    assert firstbyte.check(tiny(), targets=["ref", broken], **options).inputs_run == 1
    with pytest.raises(FirstbyteError, match="conv of every input: Unable to allocate"):
        firstbyte.run(tiny(), random=10**15)


def test_jobs_beyond_the_cores_start_no_more_workers(monkeypatch):
    started, process = [], pool.Process
    monkeypatch.setattr("os.cpu_count", lambda: 1)
    monkeypatch.setattr(pool, "Process", lambda: started.append(1) or process())
    assert firstbyte.check(tiny(), targets=[edited("x", foreign=True)], random=12, jobs=10**6)
    assert len(started) == 4
