from functools import partial

import numpy as np
import pytest

import firstbyte
from firstbyte import FirstbyteError, TargetFailure
from firstbyte.compare import stream
from firstbyte.compare.entrants import Named
from firstbyte.compare.shards import joined
from networks import edited, flip, pair, tiny


def check(*targets, model=None, **options):
    options = {"random": 70, "shrink": False, **options}
    return firstbyte.check(model or tiny(), targets=["ref", *targets], **options)


def gaps(result):
    return [(gap.layer, gap.reason, gap.inputs) for gap in result.pairs[0].not_compared]


def test_equal_counts_every_byte():
    result = check(edited("x"))
    assert result
    assert (result.suspects, gaps(result)) == ([], [])
    assert result.pairs[0].bytes_compared == 70 * (72 + 18 + 4)


def test_first_is_the_earliest_layer_then_input_then_byte():
    places = (0, "logits", 0), (69, "conv", 1), (66, "conv", 70), (66, "conv", 41)
    result = check(edited("x", flip(*places)))
    first, conv = result.pairs[0].first, result.pairs[0].layers[0]
    expected = int(firstbyte.run(tiny(), random=70)["conv"][66, 2, 1, 2])
    assert not result
    assert (first.input, first.layer, first.offset) == ("random_066", "conv", 41)
    assert (first.index, first.a, first.b) == ((2, 1, 2), expected, expected ^ 1)
    assert (first.bytes_differing, conv.bytes_differing, conv.inputs_differing) == (2, 3, 2)


def test_a_16_bit_layer_gives_the_byte_and_the_whole_values():
    def edit(case, layer, codes):
        if layer == "logits":
            codes[3] ^= 256

    first = check(edited("x", edit), model=tiny("int16")).pairs[0].first
    assert (first.offset, first.index, first.a ^ first.b, first.bytes_differing) == (
        7,
        (3,),
        256,
        1,
    )


def test_it_says_whether_the_class_changed():
    def demote_the_winner(case, layer, codes):
        if (case, layer) == ("random_002", "logits"):
            codes[codes.argmax()] = -128

    changed = check(edited("x", demote_the_winner)).pairs[0]
    assert (changed.first.class_changed, changed.classes_changed) == (True, 1)
    kept = check(edited("x", flip((2, "logits", 0)))).pairs[0]
    assert (kept.first.class_changed, kept.classes_changed) == (False, 0)


def test_a_wrong_class_from_right_logits_is_a_divergence():
    result = check(edited("x", flip((5, "class", 0))))
    first = result.pairs[0].first
    assert (result.verdict, result.suspects) == ("diverged", ["x"])
    assert (first.input, first.layer, first.a ^ first.b) == ("random_005", "class", 1)


@pytest.mark.parametrize("layer", ["pool", "class"])
def test_one_missing_record_rules_out_a_pass(layer):
    result = check(edited("x", lambda *where: where[:2] != ("random_068", layer)))
    assert (result.verdict, result.suspects) == ("incomplete", [])
    assert gaps(result) == [(layer, "missing", 1)]


def test_a_target_that_records_nothing_does_not_pass():
    assert check(edited("x", lambda *_: False)).verdict == "incomplete"


def test_a_divergence_is_reported_beside_a_missing_layer():
    result = check(
        edited("x", lambda c, layer, v: layer != "conv" and flip((1, "pool", 0))(c, layer, v))
    )
    assert (result.verdict, result.pairs[0].first.layer) == ("diverged", "pool")
    assert gaps(result) == [("conv", "missing", 70)]


def test_a_target_need_not_pick_a_class():
    result = check(edited("x", lambda _, layer, __: layer != "class"))
    assert (result.verdict, gaps(result)) == ("equal", [("class", "unpicked", 70)])


def test_a_declared_subset_passes_and_says_what_it_left_out():
    result = check(edited("x", lambda _, layer, __: layer == "pool"), layers="pool")
    assert (result.verdict, result.pairs[0].bytes_compared) == ("equal", 70 * 18)
    assert gaps(result) == [(name, "unselected", 70) for name in ("conv", "logits", "class")]


def declining(number):
    """It is wrong on input 2, and declines the same layer on another."""
    target = edited("x", flip((2, "pool", 0)))
    load = target.load

    def run(job, batch, trace):
        load(job)(batch, trace)
        if (name := f"random_{number:03}") in batch.names:
            trace.begin(batch.names.index(name))
            trace.decline("pool")

    target.load = lambda job: partial(run, job)
    return target


def test_declining_one_input_hides_no_divergence_on_another():
    result = check(declining(5))
    assert (result.verdict, gaps(result)) == ("diverged", [("pool", "unsupported", 1)])


@pytest.mark.parametrize("number", [0, 5, 69])
def test_a_layer_that_is_declined_on_some_inputs_cannot_be_returned(number):
    with pytest.raises(FirstbyteError, match=f"x gave no pool for random_{number:03}"):
        firstbyte.run(tiny(), target=declining(number), random=70)


def test_the_reference_stands_in_for_a_declined_layer_which_is_not_counted():
    result = check(edited("x", operators=["conv", "dense"]))
    assert (result.verdict, result.pairs[0].bytes_compared) == ("equal", 70 * (72 + 4))
    assert gaps(result) == [("pool", "unsupported", 70)]


def test_declared_gaps_that_leave_nothing_do_not_pass():
    assert check(edited("x", operators=["conv"]), layers=["logits"]).verdict == "incomplete"


def spoil(*layers):
    def edit(case, layer, codes):
        if layer in layers:
            codes[...] = np.invert(codes)

    return edit


def test_isolation_finds_every_faulty_layer_and_no_echo():
    target = edited("x", spoil("conv", "logits"))
    plain, isolated = check(target), check(target, isolate=True)
    assert [each.layer for each in plain.pairs[0].layers if each.first][:2] == ["conv", "pool"]
    assert plain.targets[1].blame.layers == ["conv"]
    assert [each.layer for each in isolated.pairs[0].layers if each.first] == ["conv", "logits"]
    assert isolated.targets[1].blame.layers == ["conv", "logits"]


def test_isolation_does_not_blame_the_echoes_of_a_target_that_runs_whole():
    result = check(edited("x", spoil("conv"), isolates=False), isolate=True)
    assert result.targets[1].blame.layers == ["conv"]
    assert ("pool", "unisolated", 70) in gaps(result)


def test_a_layer_that_could_not_be_isolated_is_no_pass():
    target = edited("x", spoil("pool"), isolates=False)
    assert check(target, isolate=True, layers="conv,logits").verdict == "incomplete"


def test_isolation_feeds_the_arithmetic_that_the_targets_have():
    whole = Named("x", edited("x", isolates=False), "no-rounding")
    assert firstbyte.check(tiny(), targets=["ref@no-rounding", whole], isolate=True)


def test_isolation_allows_for_the_arithmetic_of_layers_that_are_not_shown():
    whole = edited("x", lambda _, layer, __: layer == "logits", isolates=False, layers=["logits"])
    assert check(Named("x", whole, "no-rounding"), isolate=True).suspects == []


def test_a_shard_does_not_excuse_a_case_that_lacks_its_input(tmp_path):
    firstbyte.golden(tiny(), tmp_path, random=5)
    (tmp_path / "random_004" / "input.bin").unlink()
    whole, *shards = (
        firstbyte.check(tiny(), targets=f"dump:{tmp_path}", shard=shard)
        for shard in (None, "1/2", "2/2")
    )
    assert joined(shards).verdict == whole.verdict == "incomplete"
    assert gaps(joined(shards)) == gaps(whole)


def test_numpy_integers_and_a_bare_target_are_taken():
    result = firstbyte.check(tiny(), targets=edited("x"), random=np.int64(2), seed=np.int64(3))
    assert '"seed": 3' in firstbyte.to_json(result)


def test_fail_fast_stops_at_the_input():
    result = check(edited("x", flip((3, "logits", 0), (4, "conv", 0))), edited("y"), fail_fast=True)
    assert (result.inputs_run, result.pairs[0].first.input) == (4, "random_003")
    assert pair(result, "ref", "y").verdict == "incomplete"


@pytest.mark.parametrize("options", [{}, {"fail_fast": True}, {"isolate": True}])
def test_chunks_and_jobs_change_nothing(monkeypatch, options):
    def give_up(case, layer, codes):
        if (case, layer) == ("random_020", "pool"):
            raise TargetFailure("no more")

    targets = edited("x", flip((9, "pool", 2), (50, "conv", 0))), edited("y", give_up)
    expected = firstbyte.to_json(check(*targets, **options))
    for size, jobs in (1, 1), (7, 3), (64, 2):
        monkeypatch.setattr(stream, "CHUNK_INPUTS", size)
        assert firstbyte.to_json(check(*targets, jobs=jobs, **options)) == expected


def test_progress_sees_a_divergence_before_the_end():
    seen = []
    check(edited("x", flip((0, "conv", 0))), progress=seen.append)
    assert [(each.inputs_run, each.suspects) for each in seen] == [(35, ["x"]), (70, ["x"])]


def test_an_interrupted_check_is_no_pass():
    def interrupt(_):
        raise KeyboardInterrupt

    with pytest.raises(firstbyte.Interrupted) as caught:
        check(edited("x"), progress=interrupt)
    assert (caught.value.result.verdict, caught.value.result.inputs_run) == ("incomplete", 35)


def test_a_lone_target_is_compared_with_the_reference():
    (only,) = firstbyte.check(tiny(), targets=[edited("x")]).pairs
    assert (only.a, only.b) == ("ref", "x")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"targets": "ref"}, "nothing to compare"),
        ({"targets": ""}, "nothing to compare"),
        ({"targets": "ref,c,c"}, "c is named twice"),
        ({"targets": "ref,c:x"}, "takes no ':x'"),
        ({"targets": "ref,c@exact"}, "no arithmetic 'exact'. Choose from: float32"),
        ({"targets": ["ref", edited("x", operators=[])]}, "x supports no layer"),
        ({"targets": ["ref", edited("x", arithmetics=["a"])]}, "x has no float32 arithmetic"),
        ({"arithmetic": "exact"}, "no arithmetic 'exact'"),
        ({"layers": "conv,nope"}, "no layer 'nope'. Choose from: conv, pool, logits"),
        ({"layers": ""}, "names no layer"),
        ({"random": 0}, "no inputs"),
        ({"random": 1, "inputs": "x.npy"}, "not both"),
        ({"seed": -1}, "seed"),
        ({"jobs": 0}, "jobs"),
        ({"timeout": 0}, "timeout"),
    ],
)
def test_a_check_that_cannot_be_made_is_an_error(options, message):
    with pytest.raises(FirstbyteError, match=message):
        firstbyte.check(tiny(), **options)


def test_ctrl_c_after_the_last_input_is_no_pass():
    def interrupt(_):
        raise KeyboardInterrupt

    with pytest.raises(firstbyte.Interrupted) as caught:
        firstbyte.check(tiny(), targets=[edited("x")], random=1, progress=interrupt)
    assert caught.value.result.verdict == "incomplete"
