"""How long `fuzz` takes from its start to a saved case, for rounding faults planted in the C.

Each fault gets a copy of the firmware and a new Python process, so compiling is counted too.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from firstbyte.report.words import table
from firstbyte_targets.c import FIRMWARE

FAULTS = {
    "float32: truncation": ("value + (value >= 0.0f ? 0.5f : -0.5f)", "value"),
    "float32: ties to even": (
        "value + (value >= 0.0f ? 0.5f : -0.5f)",
        "(value + 12582912.0f) - 12582912.0f",
    ),
    "float32: product in float64": (
        "converted * ratio;",
        "(float)fw_round((double)x * ratio) + 0 * converted;",
    ),
    "float32: ratio in another order": (
        "product / q->output_scale;",
        "q->input_scale * (q->weight_scales[c] / q->output_scale) + 0 * product;",
    ),
    "product of scales in float32": (
        "(double)q->input_scale * q->weight_scales[channel] /",
        "(double)(q->input_scale * q->weight_scales[channel]) /",
    ),
    "multiplier truncated": ("within_limits(fw_round(multiplier),", "within_limits(multiplier,"),
    "16-bit multiplier": ("= ratio.multiplier;", "= ratio.multiplier & ~0xFFFF;"),
    "one rounding for two": ("(r, FW_DOUBLE, sums)", "(r, FW_SINGLE, sums)"),
    "shift ties up, not away": ("(dropped >> 1) + (x < 0)", "(dropped >> 1)"),
    "high product truncated": ("fw_high_word(a, b, FW_Q31_HALF)", "fw_high_word(a, b, 0)"),
}

FUZZ = """
import sys, pathlib, firstbyte
from firstbyte_targets.c import Firmware
result = firstbyte.fuzz(Firmware(pathlib.Path("firmware")), seconds=60)
(pair,) = result.pairs
causes = ", ".join(cause.id for cause in pair.causes)
print(result.fuzzing.networks, pair.shrunk.macs, causes, sep="|", end="")
"""


def measure(old: str, new: str) -> tuple[float, float, list[str]]:
    """Wall and CPU seconds; the networks tried, the case's size, and its causes."""
    with tempfile.TemporaryDirectory() as folder:
        copy = shutil.copytree(FIRMWARE, Path(folder, "firmware"))
        (path,) = [path for path in copy.glob("kernels/*.[ch]") if old in path.read_text()]
        path.write_text(path.read_text().replace(old, new))
        wall, cpu = time.monotonic(), sum(os.times()[2:4])
        printed = subprocess.check_output([sys.executable, "-c", FUZZ], cwd=folder, text=True)
        return time.monotonic() - wall, sum(os.times()[2:4]) - cpu, printed.split("|")


def main() -> None:
    found = {name: measure(*change) for name, change in FAULTS.items()}
    rows = [["fault", "wall s", "CPU s", "networks", "MACs", "cause"]]
    rows += [
        [name, f"{wall:.1f}", f"{cpu:.1f}", *rest] for name, (wall, cpu, rest) in found.items()
    ]
    walls, cpus, _ = zip(*found.values(), strict=True)
    rows += [["median", f"{median(walls):.1f}", f"{median(cpus):.1f}"]]
    print("\n".join(table(rows)))


if __name__ == "__main__":
    main()
