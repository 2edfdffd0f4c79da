import pytest

import firstbyte
from faulty import rounding
from firstbyte import TargetFailure
from firstbyte.compare.entrants import Named
from networks import edited, flip, tiny

CONV, POOL, LOGITS = ((None, layer, 0) for layer in ("conv", "pool", "logits"))


def ladder(c=(), driver=(), rtl=()):
    return [
        edited("c", flip(*c)),
        edited("driver", flip(*driver), builds_on="c", suspect="driver"),
        edited("rtl", flip(*rtl), builds_on="driver"),
    ]


def check(*targets, **options):
    return firstbyte.check(tiny(), targets=targets, random=3, shrink=False, **options)


@pytest.mark.parametrize(
    ("faults", "suspects"),
    [
        ({"c": [POOL], "driver": [POOL], "rtl": [POOL]}, ["c"]),
        ({"c": [POOL], "driver": [LOGITS], "rtl": [LOGITS]}, ["c"]),
        ({"driver": [POOL], "rtl": [POOL]}, ["driver"]),
        ({"driver": [POOL], "rtl": [(None, "pool", 5)]}, ["driver"]),
        ({"rtl": [POOL]}, ["rtl"]),
        ({"c": [POOL]}, ["c"]),
        ({"c": [POOL], "rtl": [POOL]}, ["c", "rtl"]),
        ({"c": [LOGITS], "driver": [LOGITS], "rtl": [CONV, LOGITS]}, ["c", "rtl"]),
    ],
)
def test_the_lowest_rung_that_differs_is_the_suspect(faults, suspects):
    assert check("ref", *ladder(**faults)).suspects == suspects
    assert check(*reversed(ladder(**faults)), "ref").suspects == suspects[::-1]


def test_isolation_sees_a_second_fault_behind_a_lower_rungs():
    targets = "ref", *ladder([CONV], [CONV], [CONV, LOGITS])
    assert check(*targets).suspects == ["c"]
    blames = [
        target.blame and target.blame.layers for target in check(*targets, isolate=True).targets
    ]
    assert blames == [None, ["conv"], None, ["logits"]]


def test_a_rung_that_was_not_run_is_not_cleared():
    c, _, rtl = ladder(rtl=[POOL])
    result = check("ref", c, rtl)
    assert result.suspects == ["rtl"]
    assert result.targets[2].blame.untested == {"driver": "driver or tiling"}
    assert "rtl: port, or else driver or tiling" in firstbyte.to_text(result)
    assert check("ref", *ladder(rtl=[POOL])).targets[3].blame.untested == {}


def test_a_rung_that_declined_the_layer_is_not_cleared():
    c, driver, rtl = ladder(rtl=[POOL])
    driver.operators = ["conv", "dense"]
    assert check("ref", c, driver, rtl).targets[3].blame.untested == {"driver": "driver"}


def test_a_failure_is_inherited_too():
    def fail(*_):
        raise TargetFailure("no")

    assert check("ref", edited("c", fail), edited("rtl", fail, builds_on="driver")).suspects == [
        "c"
    ]


def test_a_lower_rungs_crash_does_not_hide_a_fault_that_it_was_seen_not_to_have():
    def late(inner):
        def edit(case, layer, codes):
            if layer == "logits":
                raise TargetFailure("no")
            inner(case, layer, codes)

        return edit

    targets = edited("c", late(flip())), edited("driver", late(flip(CONV)), builds_on="c")
    assert check("ref", *targets).suspects == ["c", "driver"]
    runs_on = edited("driver", flip(CONV), builds_on="c")
    assert check("ref", targets[0], runs_on).suspects == ["c", "driver"]
    unseen = edited("driver", flip((2, "conv", 0)), builds_on="c")
    assert check("ref", targets[0], unseen).suspects == ["c"]


def test_the_reference_judges_even_when_it_was_not_asked_for():
    result = check(*ladder([POOL], [POOL], [POOL]), edited("js"))
    assert (result.suspects, len(result.pairs)) == (["c"], 6)


def test_targets_that_agree_but_are_both_wrong_are_pointed_out():
    result = check(*ladder([POOL], [POOL])[:2])
    assert (result.verdict, result.suspects) == ("equal", [])
    assert "c (in pool) and driver (in pool) differ from ref" in firstbyte.to_text(result)


def test_a_different_arithmetic_is_nobodys_fault():
    result = check("ref", "ref@no-rounding")
    assert (result.verdict, result.suspects) == ("diverged", [])
    assert check("ref@no-rounding", edited("x"), arithmetic="no-rounding")


@pytest.mark.parametrize(
    ("below", "message"), [("x", "build on one another"), ("y", "no target 'y'")]
)
def test_a_broken_ladder_is_refused_before_it_is_needed(below, message):
    with pytest.raises(firstbyte.FirstbyteError, match=message):
        check("ref", edited("x", builds_on=below))


def test_a_fault_may_lie_in_a_layer_that_the_rung_below_does_not_show():
    c, driver, _ = ladder([CONV, LOGITS], [CONV, LOGITS])
    c.layers = ["logits"]
    assert check("ref", c, driver).suspects == ["c"]


def test_one_faulty_variant_of_a_rung_is_enough_in_any_order():
    sound, faulty = Named("c:1", edited("c")), Named("c:2", edited("c", flip(POOL)))
    driver = edited("driver", flip(POOL), builds_on="c")
    assert check(sound, faulty, driver).suspects == check(faulty, sound, driver).suspects == ["c:2"]


def test_a_runtime_is_judged_by_its_own_arithmetic_beside_a_port_that_follows_it():
    runtime = rounding("no-rounding", name="runtime", own_arithmetic="no-rounding")
    copy = Named("x", edited("x", flip(LOGITS)), "no-rounding")
    assert check(runtime, copy).suspects == ["x"]
