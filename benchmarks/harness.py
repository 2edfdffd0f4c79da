"""What the harness itself costs: its share of a run, starting up, more jobs, and memory."""

import os
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from timing import corpus, fastest, use_cores

import firstbyte
from firstbyte.compare.entrants import Targets
from firstbyte.model import Array, Model
from firstbyte.report.words import table
from firstbyte.target import Batch, Job, Runner, Trace, kinds
from firstbyte_targets.ref import Reference

HERE = Path(__file__).parent
COMMAND = [sys.executable, "-m", "firstbyte", "check"]
INPUTS = {"kws_ref_model": 4000, "pretrainedResnet_quant": 2000, "vww_96_int8": 1500}

Row = tuple[str, str]


class IdleReference(Reference):
    """It records zeros, and computes nothing."""

    def load(self, job: Job) -> Runner:
        zeros = {layer.name: np.zeros((), layer.output.dtype) for layer in job.layers}
        shapes = {layer.name: layer.output.shape for layer in job.layers}

        def run(batch: Batch, trace: Trace) -> None:
            for name, zero in zeros.items():
                trace.record(name, np.broadcast_to(zero, (len(batch), *shapes[name])))

        return run


def share() -> Iterator[Row]:
    """The same check with targets that compute nothing, against the real one. Start-up aside."""
    use_cores(1)
    idle_c = kinds.configured(
        "idle", {"kind": "kernels", "sources": ["idle_kernels.c"]}, HERE / "-"
    )
    pairs: dict[str, Targets] = {"real": ["ref", "c"], "idle": [IdleReference(), idle_c]}
    models = {"fashion_cnn": 6000} | {
        str(corpus() / f"models/published/{n}.tflite"): c for n, c in INPUTS.items()
    }
    for source, count in models.items():
        model = firstbyte.load(source)
        codes = firstbyte.load_inputs(model, random=1 + count)["input"]
        checks = {
            (name, n): partial(passing, model, codes[:n], targets=targets)
            for name, targets in pairs.items()
            for n in (1, 1 + count)
        }
        times = fastest(checks, 3)
        real, idle = (times[name, 1 + count] - times[name, 1] for name in pairs)
        yield f"the harness's share of ref,c on {model.name}", f"{idle / real:.1%}"


def passing(model: Model, codes: Array, targets: Targets) -> None:
    result = firstbyte.check(model, codes, targets=targets)
    assert result, firstbyte.to_text(result)


def command(arguments: str) -> int:
    """Run a check that must pass, and return the most memory that any of its processes held."""
    quiet = subprocess.DEVNULL
    with subprocess.Popen([*COMMAND, *arguments.split()], stdout=quiet, stderr=quiet) as process:
        _, process.returncode, usage = os.wait4(process.pid, 0)
    assert process.returncode == 0, arguments
    return usage.ru_maxrss


def start() -> Iterator[Row]:
    arguments = "fashion_cnn --targets ref,c,js"
    for cores in 1, 2:
        use_cores(cores)
        seconds = fastest({"": partial(command, arguments)}, 5)[""]
        yield f"firstbyte check {arguments}, on {cores} of the cores", f"{seconds:.2f} s"


def jobs() -> Iterator[Row]:
    use_cores(2)
    for targets, count in ("ref,rtl", 600), ("ref,js", 6000), ("ref,c", 20_000):
        arguments = f"fashion_cnn --targets {targets} --random {count} --jobs"
        times = fastest({n: partial(command, f"{arguments} {n}") for n in (1, 2)}, 1)
        yield (
            f"--jobs 2 against one job, {count:,} inputs on {targets}",
            f"{times[1] / times[2]:.2f}×",
        )


def memory() -> Iterator[Row]:
    peaks = {n: command(f"fashion_cnn --targets ref,c --random {n}") for n in (500, 5000, 50_000)}
    for count, peak in peaks.items():
        yield f"peak memory on {count:,} inputs", f"{peak / 1024:.0f} MB, {peak / peaks[500]:.2f}×"


if __name__ == "__main__":
    parts = {part.__name__: part for part in (start, memory, jobs, share)}
    print("\n".join(table([row for name in sys.argv[1:] or parts for row in parts[name]()])))
