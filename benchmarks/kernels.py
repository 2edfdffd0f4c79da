"""`ref`, `c` and `js` beside LiteRT's reference kernels, on the corpus's convolutional models.

All return every layer of every input, on one core. Starting up is timed apart, and taken off.
"""

import sys
from functools import partial
from statistics import geometric_mean

import numpy as np
from timing import corpus, fastest, use_cores

import firstbyte
from firstbyte.model import Array, Model
from firstbyte.report.words import table
from firstbyte_targets.runtimes import Litert

TARGETS = "ref", "c", "js"
ROUNDS, PEER_SECONDS = 2, 2.0


def peer(model: Model, codes: Array) -> dict[str, Array]:
    """As users take golden files today: in their own process, with every tensor kept and read."""
    assert model.origin
    interpreter = Litert().open(model.origin.file.tobytes(), model)
    ((shape, kind),) = interpreter.input_types
    layers = {x.name: np.empty((len(codes), x.output.size), x.output.dtype) for x in model.layers}
    for row, values in enumerate(
        model.inputs[0].dequantize(codes) if kind is np.float32 else codes
    ):
        interpreter.invoke([values.reshape(shape)])
        for name, batch in layers.items():
            batch[row] = interpreter.tensor(model.origin.tensors[name]).ravel()
    return layers


def seconds_an_input(model: Model) -> dict[str, float]:
    runs = {"peer": partial(peer, model)}
    runs |= {
        name: partial(firstbyte.run, model, target=name, arithmetic="litert") for name in TARGETS
    }
    two = firstbyte.load_inputs(model, random=2)["input"]
    expected, *others = ({k: v.ravel() for k, v in run(two).items()} for run in runs.values())
    np.testing.assert_equal(others, [expected] * len(TARGETS))

    work = sum(layer.macs + 30 * layer.output.size for layer in model.layers)
    count = max(4, int(PEER_SECONDS * 2.5e9 / work))
    codes = firstbyte.load_inputs(model, random=1 + count, seed=1)["input"]
    calls = {
        (name, n): partial(run, codes[:n]) for name, run in runs.items() for n in (1, 1 + count)
    }
    times = fastest(calls, ROUNDS)
    return {name: (times[name, 1 + count] - times[name, 1]) / count for name in runs}


def main() -> None:
    use_cores(1)
    paths = sorted(corpus().glob("models/[cp]*/*.tflite"), key=lambda path: path.stat().st_size)
    rows, ratios = [["model", "peer, ms", *(f"{name} ×" for name in TARGETS)]], []
    for path in (each for each in paths if len(sys.argv) < 2 or each.stem in sys.argv):
        model = firstbyte.load(path)
        if any(layer.op in ("conv", "depthwise") for layer in model.layers):
            seconds = seconds_an_input(model)
            ratios.append([seconds["peer"] / seconds[name] for name in TARGETS])
            rows.append(
                [model.name, f"{seconds['peer'] * 1e3:.2f}", *map("{:.2f}".format, ratios[-1])]
            )
    rows.append(
        ["geometric mean", "", *(f"{geometric_mean(r):.2f}" for r in zip(*ratios, strict=True))]
    )
    print("\n".join(table(rows)))


if __name__ == "__main__":
    main()
