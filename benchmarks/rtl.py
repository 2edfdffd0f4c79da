"""Cycles a second of `rtl`, beside cocotb sending the same bursts to the same design.

Both are timed in CPU seconds on one core, less their builds. It needs the `benchmark` extra.
"""

import json
import os
import sys
import time
from contextlib import redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from cocotb.runner import get_runner

import firstbyte
from firstbyte.report.words import table
from firstbyte_targets.rtl import Accelerator

ROUNDS = 3
REPEATS = 500
"""Of the layer in one call of `rtl`, whose time includes the firmware and the harness."""
SHAPE, OUTPUTS = (8, 16, 64), 64


def main() -> None:
    if hasattr(os, "sched_setaffinity"):  # the simulator inherits it
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    random = np.random.default_rng(0)
    image = random.integers(-128, 128, SHAPE, np.int8)
    filters = random.integers(-128, 128, (OUTPUTS, SHAPE[-1]), np.int8)
    model = (
        firstbyte.Builder()
        .input(SHAPE, scale=1)
        .conv("conv", filters[:, None, None], weight_scale=1, scale=1000)
        .build()
    )
    target = Accelerator()
    target.foreign = False  # in this process, where its CPU time can be read
    result = firstbyte.check(model, image, targets=["ref", target])
    assert result
    cycles = result.targets[1].cycles["conv"]

    def time_rtl() -> float:
        start = time.process_time()
        firstbyte.run(model, np.resize(image, (REPEATS, *SHAPE)), target=target)
        return (time.process_time() - start) / REPEATS

    with TemporaryDirectory() as name, redirect_stdout(sys.stderr):
        folder, runner, top = Path(name), get_runner("verilator"), target.design.top
        np.save(folder / "patches.npy", image.reshape(-1, SHAPE[-1]))
        np.save(folder / "filters.npy", filters)
        os.environ["MAKEFLAGS"] = "OPT_FAST=-O3"
        runner.build(
            verilog_sources=target.design.sources,
            hdl_toplevel=top,
            build_args=["-O3", "-Wno-fatal", "-CFLAGS", "-march=native"],
            build_dir=folder,
        )

        def time_cocotb() -> float:
            settings = {"BENCHMARK_FOLDER": name, "COCOTB_LOG_LEVEL": "WARNING"}
            runner.test("rtl_cocotb", top, extra_env=settings)
            their_cycles, seconds = json.loads((folder / "timing.json").read_text())
            assert their_cycles == cycles, f"cocotb took {their_cycles} cycles, and rtl {cycles}"
            return float(seconds)

        ours, theirs = np.min([(time_rtl(), time_cocotb()) for _ in range(ROUNDS)], axis=0)

    rows = [["", "cycles a second", "× cocotb"]]
    for label, seconds in ("cocotb", theirs), ("rtl", ours):
        rows.append([label, f"{cycles / seconds:,.0f}", f"{theirs / seconds:.0f}"])
    print("\n".join(table(rows)))


if __name__ == "__main__":
    main()
