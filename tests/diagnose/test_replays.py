"""Every known fault, and every kind of probe, on whatever the generator can make."""

from contextlib import suppress
from itertools import islice

import numpy as np
import pytest

from firstbyte import FirstbyteError, strategies
from firstbyte.diagnose.causes import probes
from firstbyte.diagnose.causes.faults import known_faults
from firstbyte.diagnose.causes.pattern import describe
from firstbyte.diagnose.causes.scene import Scene
from firstbyte.diagnose.causes.working import working
from firstbyte.diagnose.fuzz.source import Source
from firstbyte.reference import find_arithmetic


@pytest.mark.parametrize("seeds", [range(12), pytest.param(range(12, 150), marks=pytest.mark.slow)])
def test_explaining_raises_on_no_generated_layer(seeds):
    source = Source(strategies.cases())
    for case in filter(None, (source.draw(str(seed)) for seed in seeds)):
        arithmetic = find_arithmetic(case.model.arithmetic)
        codes = case.reference(arithmetic.name)
        for stage in [*(layer.name for layer in case.model.layers), "class"]:
            scene = Scene(case.model, stage, arithmetic, codes)
            for fault in known_faults(scene):
                with np.errstate(all="ignore"), suppress(FirstbyteError):
                    replay = fault.replay(scene)
                    assert replay is None or replay.size == scene.expected.size, fault
            working(scene, scene.expected[0].size - 1)
            assert "values differ" in describe(scene.expected, scene.expected ^ 1)
            for probe in *islice(probes.near(scene, 0), 8), *islice(probes.far(scene, 0), 2):
                assert stage in probe.reference(arithmetic.name)
