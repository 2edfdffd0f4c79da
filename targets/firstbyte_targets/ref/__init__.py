"""`ref`: the numpy reference."""

from collections.abc import Sequence

import numpy as np

from firstbyte.model import CLASS
from firstbyte.model.layers import OPERATORS
from firstbyte.reference import find_arithmetic, first_maximum, prepare
from firstbyte.target import Batch, Job, Runner, Target, Trace


class Reference(Target):
    name = "ref"
    description = "the numpy reference"
    suspect = "reference"
    operators = OPERATORS
    isolates = True
    foreign = False

    def tools(self) -> Sequence[str]:
        return [f"numpy {np.__version__}"]

    def load(self, job: Job) -> Runner:
        # Once glibc has freed a block this large, it stops giving smaller ones back to the system.
        # Otherwise every chunk's temporary arrays are faulted in afresh, a third of the run time.
        np.empty(30 << 20, np.uint8)
        arithmetic = find_arithmetic(job.arithmetic)
        kernels = [(layer, prepare(layer, arithmetic)) for layer in job.layers]
        guessed = [layer.name for layer in job.layers if not arithmetic.is_pinned(layer)]

        def run(batch: Batch, trace: Trace) -> None:
            if guessed:
                trace.remark(f"{job.arithmetic}'s rule is not pinned down for {', '.join(guessed)}")
            tensors = dict(batch.given)
            for layer, kernel in kernels:
                codes = kernel(*(tensors[source.name] for source in layer.inputs))
                trace.record(layer.name, codes)
                tensors.setdefault(layer.name, codes)
            trace.record(CLASS, first_maximum(tensors[job.model.outputs[0]]))

        return run
