"""One page, JUnit and Allure from a run of pytest, in one process or several."""

import json
import subprocess
import zipfile
from xml.etree import ElementTree

import pytest

import firstbyte
from firstbyte.target.tools import Tool
from networks import tiny

ALLURE = Tool("ALLURE", "allure", "npm, then `npm install --global allure`")
SUITES = """
[suites.good]
model = "tiny.npz"
targets = ["ref", "dump:good"]

[suites.bad]
model = "tiny.npz"
targets = ["ref", "dump:good", "dump:bad"]
"""


@pytest.fixture
def project(pytester):
    firstbyte.save(tiny(), pytester.path / "tiny.npz")
    for name in "good", "bad":
        firstbyte.golden(tiny(), pytester.path / name, random=2)
    path = pytester.path / "bad/random_001/pool.bin"
    path.write_bytes(bytes([path.read_bytes()[0] ^ 1]) + path.read_bytes()[1:])
    pytester.makefile(".toml", firstbyte=SUITES)
    return pytester


@pytest.mark.parametrize("workers", [0, 2])
def test_a_failure_reaches_the_page_junit_and_allure(project, workers):
    options = "--junitxml=junit.xml", "--alluredir=allure", "--firstbyte-json=all.json"
    run = project.runpytest_subprocess(f"-n{workers}", *options)
    run.assert_outcomes(passed=2, failed=2)

    run.stdout.fnmatch_lines(["*firstbyte: the report is reports/pytest.html*"])
    page = (project.path / "reports/pytest.html").read_text()
    assert "Of 2 cells: 1 diverged and 1 equal." in page
    assert "pytest firstbyte.toml::bad" in page
    assert firstbyte.merge(["all.json"]).suspects == ["dump:bad"]

    case = ElementTree.parse("junit.xml").find(".//testcase[@name='ref-dump:bad']")
    assert "first divergence  random_001, pool, byte 0" in case.find("failure").get("message")
    properties = {each.get("name"): each.get("value") for each in case.iter("property")}
    assert (properties["firstbyte.layer"], properties["firstbyte.offset"]) == ("pool", "0")

    results = [json.loads(path.read_text()) for path in project.path.glob("allure/*-result.json")]
    (test,) = [each for each in results if each["name"] == "ref-dump:bad"]
    labels = [(each["name"], each["value"]) for each in test["labels"]]
    assert [value for name, value in labels if name in ("parentSuite", "suite")] == [
        tiny().name,
        "ref and dump:bad",
    ]
    steps = {step["name"].partition(":")[0]: step["status"] for step in test["steps"]}
    assert steps == {"conv": "passed", "pool": "failed", "logits": "passed", "class": "passed"}
    attached = {a["name"]: project.path / "allure" / a["source"] for a in test["attachments"]}
    assert "dump:bad diverges at pool" in attached["report"].read_text()
    with zipfile.ZipFile(attached["smallest case"]) as archive:
        assert any(name.endswith("/case.json") for name in archive.namelist())
    assert test["status"] == "failed"


def test_a_pass_writes_no_page_unasked_and_another_failure_is_no_pass(project):
    project.runpytest_subprocess("-k", "good and not bad").assert_outcomes(passed=1)
    assert not (project.path / "reports").exists()
    project.makepyfile(test_other="def test_other(): assert False")
    project.runpytest_subprocess("-k", "not bad", "--firstbyte-json=all.json")
    assert firstbyte.merge(["all.json"]).verdict == "incomplete"


@pytest.mark.slow
def test_allure_builds_its_report(project):
    try:
        command = ALLURE.command
    except firstbyte.FirstbyteError:
        pytest.skip("npm's allure is not on PATH, nor named by ALLURE")
    project.runpytest_subprocess("--alluredir=allure")
    subprocess.run([*command, "generate", "allure", "--output", "site"], check=True)
    stats = json.loads((project.path / "site/summary.json").read_text())["stats"]
    assert (stats["passed"], stats["failed"]) == (2, 2)
    tree = json.loads((project.path / "site/widgets/tree.json").read_text())
    groups = tree["groupsById"]
    (model,) = map(groups.get, tree["root"]["groups"])
    assert model["name"] == tiny().name
    assert "ref and dump:bad" in [groups[key]["name"] for key in model["groups"]]
