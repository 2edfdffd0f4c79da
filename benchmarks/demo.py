"""Each target's speed on the demo CNN, on one core, beside a plain per-image numpy version."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Literal

import numpy as np
from timing import use_cores

import firstbyte
from firstbyte.model import Array, Model
from firstbyte.model.layers import Conv, MaxPool, Weighted
from firstbyte.report.words import table

ROUNDS = 5
TARGETS = {"ref": [100, 1000, 10_000], "c": [100, 4000], "driver": [200], "rtl": [100], "js": [500]}
"""Images in one call, which includes starting the target."""


def per_image_int64(model: Model, order: Literal["C", "F"]) -> Callable[[Array], list[list[Array]]]:
    """The golden model that users write: im2col and an int64 product, one image at a time.

    Its K×N weight matrices are row-major ("C"), as firmware stores them, or column-major ("F"),
    which suits numpy's integer loop better.
    """
    matrices = {
        layer.name: layer.weights.reshape(len(layer.bias), -1).T.astype(np.int64, order)
        for layer in model.layers
        if isinstance(layer, Weighted)
    }

    def layers(x: Array) -> Iterator[Array]:
        for layer in model.layers:
            if isinstance(layer, MaxPool):
                x = x.reshape(len(x) // 2, 2, len(x) // 2, 2, -1).max(axis=(1, 3))
            elif isinstance(layer, Weighted):
                sums = patches(layer, x) @ matrices[layer.name] + layer.bias
                x = requantize(layer, sums).reshape(layer.output.shape)
            yield x

    return lambda images: [list(layers(image)) for image in images]


def patches(layer: Weighted, codes: Array) -> Array:
    x = codes.astype(np.int64) - layer.inputs[0].zero_point
    if isinstance(layer, Conv):
        side, x = len(x), np.pad(x, ((1, 1), (1, 1), (0, 0)))
        x = np.stack([x[i : i + side, j : j + side] for i in range(3) for j in range(3)], axis=2)
    return x.reshape(-1, layer.weights[0].size)


def requantize(layer: Weighted, sums: Array) -> Array:
    v = sums.astype(np.float32) * (layer.inputs[0].scale * layer.weight_scales / layer.output.scale)
    v = np.trunc(v + np.where(v >= 0, np.float32(0.5), np.float32(-0.5)))
    codes: Array = np.clip(v + layer.output.zero_point, *layer.clamp).astype(np.int8)
    return codes


def main() -> None:
    use_cores(1)
    model = firstbyte.load("fashion_cnn")
    images = firstbyte.load_inputs(model)["input"]

    plain = {"plain": per_image_int64(model, "C"), "plain, transposed": per_image_int64(model, "F")}
    targets = {name: partial(firstbyte.run, model, target=name) for name in TARGETS}

    # All must give the same bytes. This warms the build cache too.
    outputs = [function(images[:1])[0] for function in plain.values()]
    outputs += [[batch[0] for batch in run(images[:1]).values()] for run in targets.values()]
    for output in outputs:
        np.testing.assert_equal(output, outputs[0])

    contenders: dict[str, Callable[[Array], object]] = {**plain, **targets}
    counts = {**{name: [100] for name in plain}, **TARGETS}
    rates = {(name, count): 0.0 for name in contenders for count in counts[name]}
    for _ in range(ROUNDS):  # interleaved, so that a busy spell hits all alike
        for name, count in rates:
            batch = np.resize(images, (count, *images.shape[1:]))
            start = time.perf_counter()
            contenders[name](batch)
            rates[name, count] = max(rates[name, count], count / (time.perf_counter() - start))

    rows = [["", "images", "images a second", *(f"× {name}" for name in plain)]]
    for (name, count), rate in rates.items():
        ratios = (f"{rate / rates[baseline, 100]:.2f}" for baseline in plain)
        rows.append([name, f"{count:,}", f"{rate:,.1f}", *ratios])
    print("\n".join(table(rows)))
    cycles = firstbyte.check(model, images[:1], targets="ref,rtl").targets[1].cycles
    print(f"\nrtl: {sum(cycles.values()):,} cycles an image, {cycles}")


if __name__ == "__main__":
    main()
