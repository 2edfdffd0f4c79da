"""`--boundaries` on the rarest faults, at the published scales; and its coverage of any model."""

import argparse
import os
import time
from collections.abc import Iterable, Iterator
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from msgspec.structs import replace
from planting import catalogue, scratch_copy

import firstbyte
from firstbyte import Model, Target
from firstbyte.diagnose.case import model_of
from firstbyte.model import Layer
from firstbyte.model.layers import Weighted

PUBLISHED = {
    "conv1": (0.00917032361, 0.00473704236, -128),
    "conv2": (0.00611448148, 0.0190553498, -128),
    "dense1": (0.00551875681, 0.0990825519, -128),
    "logits": (0.00352360262, 0.232228249, 5),
}
"""The weights' scale, and the output's scale and zero point."""
PORTS = (
    "rounds by adding a magic number",
    "scales in double",
    "rounds to even",
    "has no Math.fround",
)
PROGRAMS = {
    "ties to even": (0b1111, 0),
    "float64": (0, 0b1111),
    "ties to even in dense1 alone": (0b0100, 0),
    "ties to even in logits alone": (0b1000, 0),
    "float64 in dense1 alone": (0, 0b0100),
    "float64 in logits alone": (0, 0b1000),
}
"""demo_program.c's TIES and WIDE."""


def published() -> Model:
    """The demo network's own weights, under those scales."""
    demo, layers = firstbyte.load("fashion_cnn"), list[Layer]()
    (source,) = demo.inputs
    for layer in demo.layers:
        output = replace(layer.output, scale=source.scale)
        if isinstance(layer, Weighted):
            weight_scale, scale, zero_point = PUBLISHED[layer.name]
            output = replace(output, scale=scale, zero_point=zero_point)
            layer = replace(layer, weight_scales=np.array([weight_scale], np.float32))
        layers.append(replace(layer, inputs=(source,), output=output))
        source = output
    return model_of(layers, "published", demo.arithmetic)


def header(model: Model) -> Iterator[str]:
    def listed(values: Iterable[object]) -> str:
        return "{" + ", ".join(map(str, values)) + "}"

    layers = [each for each in model.layers if isinstance(each, Weighted)]
    for name, kind, field in ("weights", "int8_t", "weights"), ("biases", "int32_t", "bias"):
        arrays = (f"(const {kind}[]){listed(getattr(each, field).flat)}" for each in layers)
        yield f"static const {kind} *{name}[] = {listed(arrays)};"
    scales = ((e.inputs[0].scale, float(e.weight_scales[0]), e.output.scale) for e in layers)
    yield f"static const float scales[][3] = {listed(map(listed, scales))};"
    tensors = *model.inputs, *(each.output for each in layers)
    yield f"static const int zero_points[] = {listed(each.zero_point for each in tensors)};"


def timed(model: Model, target: str | Target, **options: Any) -> tuple[firstbyte.Result, str]:
    def cpu() -> float:
        return time.process_time() + sum(os.times()[2:4])

    start = cpu()
    result = firstbyte.check(model, targets=["ref", target], shrink=False, **options)
    return result, f"{cpu() - start:.1f} s"


def expose(title: str, model: Model, target: str | Target) -> None:
    images = firstbyte.load_inputs("fashion_cnn")["input"]
    by_images = [not timed(model, target, inputs=images[:count])[0] for count in (10, 100)]
    result, seconds = timed(model, target, inputs=images[:1], boundaries=True)
    (pair,) = result.pairs
    found = pair.first and [pair.first.input, pair.first.layer, *(c.id for c in pair.causes)]
    print(f"{title:40} 10 and 100 images: {by_images}; aimed: {found}, {seconds}", flush=True)


def exposure() -> None:
    model = published()
    with scratch_copy(None) as copy, TemporaryDirectory() as project, chdir(project):
        for fault in (each for each in catalogue() if each.name in PORTS):
            with copy.edited(fault.file, fault.edits):
                expose(f"{fault.target}: {fault.cause}", model, *copy.targets([fault.target]))
        Path("model.h").write_text("\n".join(header(model)))
        Path("program.c").write_bytes(Path(__file__).with_name("demo_program.c").read_bytes())
        Path("firstbyte.toml").write_text(
            "".join(
                f'[targets.p{ties}-{wide}]\nkind = "c"\nsources = ["program.c"]\n'
                f'flags = ["-ffp-contract=off", "-DTIES={ties}", "-DWIDE={wide}"]\n'
                for ties, wide in PROGRAMS.values()
            )
        )
        for title, (ties, wide) in PROGRAMS.items():
            expose(f"program: {title}", model, f"p{ties}-{wide}")


def coverage(name: str) -> None:
    result, seconds = timed(firstbyte.load(name), "c", random=1, boundaries=True)
    assert result
    layers = [each for each in result.boundaries if each.steps]
    hit, steps = sum(each.steps_hit for each in layers), sum(each.steps for each in layers)
    shares = sorted(each.steps_hit / each.steps for each in layers)
    print(
        f"{Path(name).stem:40} {hit:,} of {steps:,} steps ({hit / steps:.1%}); "
        f"{len(layers)} layers, from {shares[0]:.0%} to {shares[-1]:.0%}; {seconds}",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", help="measure the coverage of these instead")
    models = parser.parse_args().models
    for name in models:
        coverage(name)
    if not models:
        exposure()


if __name__ == "__main__":
    main()
