"""What the page says, and the close-up that it draws."""

import html
import json
import re

import msgspec
import numpy as np
import pytest
from msgspec.structs import replace

import faulty
import firstbyte
from firstbyte import TargetFailure
from firstbyte.cli import main
from firstbyte.compare.closeup import Bar, closeup
from firstbyte.compare.matrix import Cell, matrix
from firstbyte.report.words import share
from networks import edited, flip, tiny


def check(*targets, **options):
    return firstbyte.check(tiny(), targets=["ref", *targets], random=3, shrink=False, **options)


def words(result):
    page = re.sub(r"<head>.*</head>|<[^>]*>", " ", firstbyte.to_html(result), flags=re.DOTALL)
    return " ".join(html.unescape(page).split())


def test_a_pass_says_what_was_proved_and_what_was_not_compared():
    result = check(edited("x", operators=["conv", "dense"]))
    said = words(result)
    assert "ref and x agree on 2 of 3 layers × 3 inputs." in said
    assert f"is equal: {result.pairs[0].bytes_compared} bytes" in said
    assert "conv equal pool not compared logits equal" in said
    assert result.pairs[0].closeup is None


def test_a_divergence_is_told_from_top_to_bottom(tmp_path):
    result = firstbyte.check(
        tiny(), targets=[edited("port", flip((0, "conv", 0)))], reports=tmp_path
    )
    page = firstbyte.to_html(result)
    assert "<h1>port diverges at conv: the cause is unknown.</h1>" in page
    assert [title.strip() for title in re.findall("<h2>([^<]*)", page)] == [
        *("Pairs", "Layers", "First divergence", "Arithmetic", "Smallest case", "The run")
    ]
    assert f"firstbyte replay {tmp_path}" in page
    assert not re.search(r"<script|<link|url\(|https?:", page)


def test_a_fuzzers_finding_is_drawn_too(tmp_path):
    port = faulty.port(faulty.dropped_tail)
    result = firstbyte.fuzz(["ref", port], networks=500, operators="conv", reports=tmp_path)
    said = words(result)
    assert "port diverges at " in said
    assert "Tried conv" in said.replace("\xa0", " ")
    assert "The maps and the histogram are of" in said


def test_both_targets_bytes_are_shown_with_the_first_difference_marked():
    right = firstbyte.run(tiny(), random=3)["conv"][1].tobytes()[41]
    page = firstbyte.to_html(check(edited("x", flip((1, "conv", 41)))))
    assert re.findall('<mark class="first">(..)', page) == [f"{right:02x}", f"{right ^ 1:02x}"]
    assert page.count("<mark") == 2


def test_a_failure_marks_the_layer_that_never_finished():
    def fail(case, layer, codes):
        if (case, layer) == ("random_001", "pool"):
            raise TargetFailure("the board reset")

    said = words(check(edited("x", fail)))
    assert "x failed after conv: the board reset." in said
    assert "conv equal, in part pool never finished" in said


def test_a_layer_seen_after_unseen_ones_is_not_accused():
    result = check(edited("x", flip((0, "logits", 0))), layers="logits")
    assert "x diverges at or before logits." in words(result)


def test_a_class_alone_can_differ():
    assert "x picks another class" in words(check(edited("x", flip((0, "class", 0)))))


def test_every_name_stays_text():
    evil = "\"'><b id=evil>"
    result = replace(check(edited("x", flip((0, "conv", 0)))), notes=[evil], command=evil)
    text = firstbyte.to_json(result)
    for name in "conv", "x", "random_000", result.model, result.inputs_from:
        text = text.replace(f'"{name}"', json.dumps(name + evil))
    hostile = msgspec.json.decode(text, type=firstbyte.Result)
    for each in hostile, matrix([Cell(evil, hostile), Cell(evil, missing=evil)]):
        assert "<b id=evil" not in firstbyte.to_html(each)
        assert evil in words(each)


def test_a_closeup_shows_a_border_and_a_channel():
    a = np.zeros((4, 5, 3), np.int8)
    b = a.copy()
    b[0, :, 1], b[3, 4, 1] = 2, -1
    near = closeup(a, [(a, b)], 1)
    assert np.flatnonzero(list(near.by_position.cells)).tolist() == [0, 1, 2, 3, 4, 19]
    assert (near.by_channel.cells, near.by_channel.peak) == (b"\0\xff\0", 6 / 20)
    assert [bar for bar in near.histogram if bar.values] == [Bar(-1, -1, 1), Bar(2, 2, 5)]


@pytest.mark.parametrize("shape", [(1,), (70_001,), (3, 224, 224), (300, 301, 3), (5, 6, 7, 8, 9)])
def test_a_closeup_is_small_and_loses_no_lone_difference(shape):
    a = np.random.default_rng(0).integers(-(2**31), 2**31, shape, np.int32)
    b = a.copy()
    b.flat[-1] = ~b.flat[-1]
    near = closeup(a, [(a, b)], a.nbytes - 4)
    assert len(msgspec.json.encode(near)) < 40_000
    assert near.by_channel.cells[-1] == 255
    assert near.a[-4:] == a.tobytes()[-4:] != near.b[-4:]
    assert sum(bar.values for bar in near.histogram) == 1


def test_a_page_of_many_deep_failures_stays_under_2_mb():
    net = firstbyte.Builder().input((8, 8, 2))
    for number in range(350):
        net.max_pool(f"pool{number}", 1)
    port = edited("x", flip((0, "pool340", 0)))
    result = firstbyte.check(net.build(), targets=[port], random=1, shrink=False)
    assert "pool340: first to differ" in firstbyte.to_html(result)
    page = firstbyte.to_html(matrix(Cell(f"cell{number}", result) for number in range(50)))
    assert "cell49" in page
    assert len(page.encode()) < 2_000_000


def test_a_share_is_never_rounded_to_all_or_none():
    assert list(map(share, [0, 1e-9, 0.5, 0.9995, 1 - 1e-9, 1])) == [
        *("0%", "<0.01%", "50.0%", "99.95%", ">99.99%", "100%")
    ]


@pytest.mark.parametrize(
    ("command", "status", "said"),
    [
        (
            "check mnist_cnn --random 1 --targets ref,ref@ztaq --no-shrink",
            1,
            "--no-shrink</code>",
        ),
        ("fuzz --targets ref,js --networks 2", 0, "in 2 generated networks"),
        ("ablate mnist_cnn --random 1 --variants ztaq", 0, "against tflm"),
        ("check no_such_model", 2, "The check could not be made."),
    ],
)
def test_commands_write_the_page_over_an_earlier_one(command, status, said, tmp_path):
    page = tmp_path / "page.html"
    page.write_text(firstbyte.to_html(check(edited("x"))))
    assert main([*command.split(), "--html", str(page)]) == status
    assert said in page.read_text()


@pytest.mark.parametrize(
    ("option", "name"), [("--html", "index.html"), ("--json", "a.json"), ("--plot", "photo.png")]
)
def test_a_users_own_file_is_not_overwritten(option, name, tmp_path):
    path = tmp_path / name
    path.write_text('{"mine": "<html>"}')
    assert main(["ablate", "mnist_cnn", option, str(path)]) == 2
    assert path.read_text() == '{"mine": "<html>"}'
