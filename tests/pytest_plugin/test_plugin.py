"""pytest as a user runs it, in a project of their own."""

import pytest

import firstbyte
from networks import tiny

CONFTEST = """
import firstbyte

class Zeros(firstbyte.Target):
    name = "zeros"

    def load(self, job):
        import numpy as np

        def run(batch, trace):
            for layer in job.layers:
                trace.record(layer.name, np.zeros((len(batch), *layer.output.shape), np.int8))
        return run

firstbyte.register(Zeros())
"""

AIMED_FAULT = """
import firstbyte
from firstbyte_targets.ref import Reference

class Late(Reference):
    name = "x"

    def load(self, job):
        right = super().load(job)

        def run(batch, trace):
            right(batch, trace)
            trace.values[job.layers[0].name] ^= batch.names[0].startswith("aimed")
        return run

firstbyte.register(Late())
"""


@pytest.fixture
def project(pytester):
    firstbyte.save(tiny(), pytester.path / "tiny.npz")
    firstbyte.golden(tiny(), pytester.path / "golden", random=2)
    pytester.makeconftest(CONFTEST)
    pytester.makefile(".toml", firstbyte='[suites.tiny]\nmodel = "tiny.npz"\ngolden = "golden"')
    return pytester


def test_each_pair_of_a_suite_is_a_test(project):
    run = project.runpytest_subprocess("-v")
    run.assert_outcomes(passed=3)
    run.stdout.fnmatch_lines(
        ["*::tiny::ref-c PASSED*", "*::ref-golden PASSED*", "*::c-golden PASSED*"]
    )


@pytest.mark.parametrize("options", [[], ["--import-mode=importlib"], ["-n2"]])
def test_a_conftest_target_fails_in_a_few_clear_lines(project, options):
    run = project.runpytest_subprocess("--targets=ref,zeros", "--fuzz=off", *options)
    run.assert_outcomes(passed=1, failed=2)
    run.stdout.fnmatch_lines(["zeros diverges.", "first divergence  random_000, conv, byte *"])
    run.stdout.no_fnmatch_line("*.py:*")


def test_a_target_that_cannot_be_built_fails_and_is_not_skipped(project, monkeypatch):
    monkeypatch.setenv("CC", "no-such-cc")
    run = project.runpytest_subprocess()
    run.assert_outcomes(failed=3)
    run.stdout.fnmatch_lines(["c cannot be built: no-such-cc was not found*"])


def test_testpaths_do_not_hide_the_suites(project):
    project.makeini("[pytest]\ntestpaths = tests")
    project.makepyfile(**{"tests/test_own": "def test_own(): assert True"})
    project.runpytest_subprocess().assert_outcomes(passed=4)


def test_a_configuration_further_down_is_not_passed_over(pytester):
    pytester.makefile(".toml", **{"tests/firstbyte": "[suites.a]\nmodel = 'nope.npz'"})
    pytester.runpytest_subprocess().assert_outcomes(failed=1)
    pytester.makeini("[pytest]\ntestpaths = tests")
    pytester.runpytest_subprocess("--targets=ref,c,js", "--fuzz=off").assert_outcomes(failed=3)


@pytest.mark.parametrize("target", ["typo", "ref"])
def test_a_suite_with_a_lone_wrong_target_does_not_vanish(pytester, target):
    pytester.makefile(".toml", firstbyte=f"[suites.a]\nmodel = 'mnist_cnn'\ntargets = ['{target}']")
    pytester.runpytest_subprocess().assert_outcomes(failed=1)


def test_a_fault_on_aimed_inputs_fails_the_suite_whichever_pairs_show_it(project):
    project.makeconftest(AIMED_FAULT)
    with (project.path / "firstbyte.toml").open("a") as suite:
        suite.write("\nboundaries = true")
    run = project.runpytest_subprocess("--targets=x,ref", "--fuzz=off", "-v")
    run.assert_outcomes(failed=1, skipped=2)
    run.stdout.fnmatch_lines(["*::x-ref FAILED*"])
    project.runpytest_subprocess("--targets=x", "--fuzz=off").assert_outcomes(failed=1)


def test_targets_that_no_test_uses_are_no_pass(project):
    project.makepyfile(test_own="def test_own(): assert True")
    run = project.runpytest_subprocess("test_own.py", "--targets=ref,c")
    assert run.ret == pytest.ExitCode.USAGE_ERROR


def test_a_fault_that_all_targets_share_is_pointed_out(project):
    project.makeconftest(
        f"{CONFTEST}\ntwin = Zeros(); twin.name = 'twin'; firstbyte.register(twin)"
    )
    project.makefile(".toml", firstbyte="[suites.a]\nmodel = 'tiny.npz'")
    run = project.runpytest_subprocess("--targets=zeros,twin", "--fuzz=off")
    run.stdout.fnmatch_lines(["*zeros (in conv) and twin (in conv) differ from ref*"])


def test_paths_start_at_the_configuration(project, monkeypatch):
    monkeypatch.chdir(project.mkdir("elsewhere"))
    project.runpytest_subprocess("..", "--targets=ref").assert_outcomes(passed=1, skipped=1)


def test_the_fixture_follows_the_targets_option(project):
    project.makepyfile(
        test_own="def test_own(firstbyte_check): firstbyte_check('tiny.npz', random=1)"
    )
    project.runpytest_subprocess("test_own.py").assert_outcomes(passed=1)
    run = project.runpytest_subprocess("test_own.py", "--targets=ref,zeros")
    run.assert_outcomes(failed=1)
    run.stdout.fnmatch_lines(["zeros diverges."])


@pytest.mark.slow
def test_generated_networks_need_no_python_and_their_failure_becomes_a_regression(pytester):
    pytester.makeconftest(CONFTEST)
    pytester.makefile(".toml", firstbyte="")
    run = pytester.runpytest_subprocess("--targets=zeros")
    run.assert_outcomes(failed=1)
    run.stdout.fnmatch_lines(["zeros diverges.", "*firstbyte replay reports/zeros-*"])

    pytester.makefile(".toml", firstbyte='regressions = ["reports"]\n[fuzz]\nnetworks = 4')
    run = pytester.runpytest_subprocess("-v")
    run.stdout.fnmatch_lines(["*::regressions::zeros-* FAILED*", "*::generated PASSED*"])


@pytest.mark.slow
def test_the_long_profile_remembers_a_failure(project):
    runs = [
        project.runpytest_subprocess("--targets=zeros", "--fuzz=long", "-kgenerated") for _ in "ab"
    ]
    (first,), (second,) = ([line for line in run.outlines if ", seed " in line] for run in runs)
    assert first == second


@pytest.mark.slow
@pytest.mark.parametrize("mode", ["loadscope", "loadgroup"])
def test_a_suite_runs_on_one_worker(project, mode):
    run = project.runpytest_subprocess("-v", "-n2", f"--dist={mode}")
    run.assert_outcomes(passed=3)
    assert len({line[:5] for line in run.outlines if "PASSED" in line}) == 1


def test_the_examples_of_a_hypothesis_test_share_one_worker(pytester):
    pytester.makefile(".toml", firstbyte="")
    pytester.makeconftest(
        """
        import os, pathlib, firstbyte
        from firstbyte_targets.ref import Reference

        class Mine(Reference):
            name, foreign, operators = "mine", True, ["add"]

            def load(self, job):
                pathlib.Path(f"worker-{os.getpid()}").write_text(job.layers[0].op)
                return super().load(job)

        firstbyte.register(Mine())
        """
    )
    pytester.makepyfile(
        """
        from hypothesis import given, settings, strategies as st

        @settings(max_examples=5, deadline=None)
        @given(data=st.data())
        def test_mine(firstbyte_check, firstbyte_cases, data):
            firstbyte_check(*data.draw(firstbyte_cases()))
        """
    )
    pytester.runpytest_subprocess("--targets=mine", "--fuzz=off").assert_outcomes(passed=1)
    assert [path.read_text() for path in pytester.path.glob("worker-*")] == ["add"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[suites.a]\nmodel = 'x'\nisolated = true", "*suites.a*unknown field `isolated`*"),
        ("[suite.a]\nmodel = 'x'", "*unknown field `suite`*"),
        ("[fuzz]\nminutes = 1", "?fuzz?: *unknown field `minutes`*"),
        ("[suites.a]\nmodel = x", "*line 2*"),
    ],
)
def test_a_wrong_configuration_is_named(project, text, message):
    project.makefile(".toml", firstbyte=text)
    run = project.runpytest_subprocess()
    run.assert_outcomes(errors=1)
    run.stdout.fnmatch_lines([f"*firstbyte.toml: {message}"])


def test_other_projects_are_left_alone(pytester):
    pytester.makepyfile(
        """
        import sys
        def test_nothing_is_imported():
            assert "firstbyte_pytest" in sys.modules
            assert not {"firstbyte", "numpy"} & set(sys.modules)
        """
    )
    pytester.runpytest_subprocess().assert_outcomes(passed=1)
    assert pytester.runpytest_subprocess("--targets=c").ret == pytest.ExitCode.USAGE_ERROR
