import platform

from msgspec.structs import replace

import firstbyte
from firstbyte import TargetFailure
from firstbyte.report import Progress, progress
from networks import edited, flip, tiny


def text(*targets, **options):
    return firstbyte.to_text(
        firstbyte.check(tiny(), targets=["ref", *targets], random=3, shrink=False, **options)
    )


def test_a_pass_says_what_was_proved():
    assert text(edited("x", operators=["conv", "dense"])) == (
        "ref and x agree on 2 of 3 layers × 3 inputs.\n"
        "\n"
        "not compared  pool: x does not support it, so the reference stood in\n"
        "inputs        random codes, seed 0\n"
        f"ran on        {platform.machine()}: ref and x"
    )


def test_a_divergence_is_a_few_clear_lines():
    right = firstbyte.run(tiny(), random=3)
    a = int(right["conv"][1].flat[41])
    place = "random_001, conv, byte 41 (row 2, column 1, channel 2)"
    lines = text(edited("x", flip((1, "conv", 41))), edited("y")).splitlines()
    assert lines[8].startswith("arithmetic        taps, less their zero points: ")
    assert lines[:8] + lines[12:] == [
        "x diverges. ref and y agree on 3 layers × 3 inputs.",
        "",
        f"first divergence  {place}",
        f"                  ref {a}, x {a ^ 1}",
        "                  differing bytes: 1 of 72 on this input, 1 over 1 of 3 inputs, "
        "by at most 1",
        "                  the class is the same on every input",
        "suspect           x: port",
        "cause             unexplained: 1 of 216 values differ; only off by one, too "
        + ("low" if a & 1 else "high"),
        f"pairs             ref, x  {place}: {a} and {a ^ 1}; 1 byte; same class",
        "                  ref, y  equal",
        f"                  x, y    {place}: {a ^ 1} and {a}; 1 byte; same class",
        "inputs            random codes, seed 0",
        f"ran on            {platform.machine()}: ref, x and y",
    ]


def test_a_failure_names_the_input_and_the_last_layer():
    def fail(case, layer, codes):
        if (case, layer) == ("random_001", "logits"):
            raise TargetFailure("the board reset")

    assert text(edited("x", fail)).splitlines()[:4] == [
        "x failed.",
        "",
        "failure  x failed on random_001, after pool: the board reset.",
        "suspect  x: port",
    ]


def test_an_incomplete_check_names_what_is_missing():
    assert text(edited("x", lambda _, layer, __: layer != "pool")).splitlines()[:3] == [
        "The check is incomplete.",
        "",
        "not compared  x gave no pool for random_000 and 2 more inputs",
    ]


def test_a_divergence_behind_unseen_layers_may_begin_earlier():
    report = text(edited("x", flip((0, "logits", 0))), layers="logits")
    assert "it begins somewhere between the input and logits" in report
    report = text(edited("x", flip((0, "logits", 0))), layers="conv,logits")
    assert "it begins somewhere between conv, which agrees, and logits" in report


def test_the_last_layer_alone_tells_neither_the_layer_nor_the_cause():
    report = text(edited("x", flip((0, "logits", 0))), layers="logits")
    assert "from the last layer alone, neither the layer at fault nor the cause can be" in report
    assert "alone" not in text(edited("x", flip((0, "logits", 0))))


def test_equal_pairs_do_not_hide_that_a_run_is_incomplete():
    result = replace(firstbyte.check(tiny(), targets=[edited("x")]), verdict="incomplete")
    assert firstbyte.to_text(result).startswith("The check is incomplete. ref and x agree")


def test_isolation_lists_each_faulty_layer():
    report = text(edited("x", flip((0, "conv", 0), (2, "logits", 3))), isolate=True)
    assert "also, in isolation  random_002, logits, byte 3 (index 3)" in report


def test_a_long_run_shows_progress_and_each_divergence_once(monkeypatch, capsys):
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    with Progress() as show:
        firstbyte.check(
            tiny(), targets=[edited("x", flip((0, "pool", 0)))], random=200, progress=show
        )
    printed = capsys.readouterr().err
    assert "50 of 200 inputs" in printed
    assert printed.count("so far: ref and x first differ at random_000, pool, byte 0") == 1
