"""What a suspect is told when it tries variants of itself."""

import numpy as np
import pytest

import firstbyte
from firstbyte.target.protocol import Opinion
from networks import edited, flip, tiny


def tiring(after):
    """It goes wrong once it has run so many inputs since it was loaded."""

    class Tiring(firstbyte.Target):
        name, foreign = "tiring", False

        def load(self, job):
            seen = set()

            def edit(case, layer, codes):
                seen.add(case)
                codes ^= layer == "pool" and len(seen) > after

            return edited("tiring", edit).load(job)

        def reconsider(self, agrees):
            return Opinion("timing", "it is right when slowed") if agrees(Tiring()) else None

    return Tiring()


@pytest.mark.parametrize(("after", "jobs"), [(1, 1), (1, 2), (3, 1)])
def test_a_variant_that_changes_nothing_is_no_cure(after, jobs):
    result = firstbyte.check(tiny(), targets=tiring(after), random=6, jobs=jobs, shrink=False)
    assert result.suspects == ["tiring"]
    assert "timing" not in [cause.id for cause in result.pairs[0].causes]


def test_a_stand_in_is_told_of_the_whole_run():
    told = []
    sound = edited("x", expect=lambda inputs, layers: told.append((inputs.count, layers)))

    def reconsider(agrees):
        return Opinion("tool", "another tool ran it", sound) if agrees(sound) else None

    faulty = edited("x", flip((None, "conv", 0)), reconsider=reconsider)
    result = firstbyte.check(tiny(), targets=faulty, random=5)
    assert (result.verdict, result.targets[1].remarks) == ("equal", ["another tool ran it"])
    assert told == [(1, ["conv"]), (5, None)]


def test_a_dump_that_holds_its_inputs_may_be_misread_too(tmp_path):
    firstbyte.golden(model := tiny("int16"), tmp_path, random=4)
    for path in tmp_path.glob("*/logits.bin"):
        np.fromfile(path, np.int16).byteswap().tofile(path)
    (pair,) = firstbyte.check(model, targets=f"dump:{tmp_path}", shrink=False).pairs
    assert [cause.id for cause in pair.causes] == ["misread"]
