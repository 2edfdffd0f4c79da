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
    run = project.runpytest_subprocess("--targets=ref,zeros", *options)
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
    pytester.runpytest_subprocess("--targets=ref,c,js").assert_outcomes(failed=3)


def test_targets_that_no_test_uses_are_no_pass(project):
    project.makepyfile(test_own="def test_own(): assert True")
    run = project.runpytest_subprocess("test_own.py", "--targets=ref,c")
    assert run.ret == pytest.ExitCode.USAGE_ERROR


def test_a_fault_that_all_targets_share_is_pointed_out(project):
    project.makeconftest(
        f"{CONFTEST}\ntwin = Zeros(); twin.name = 'twin'; firstbyte.register(twin)"
    )
    project.makefile(".toml", firstbyte="[suites.a]\nmodel = 'tiny.npz'")
    run = project.runpytest_subprocess("--targets=zeros,twin")
    run.stdout.fnmatch_lines(["*zeros (in conv) and twin (in conv) differ from ref*"])


def test_paths_start_at_the_configuration(project, monkeypatch):
    monkeypatch.chdir(project.mkdir("elsewhere"))
    project.runpytest_subprocess("..", "--targets=ref").assert_outcomes(passed=1)


def test_the_fixture_follows_the_targets_option(project):
    project.makepyfile(
        test_own="def test_own(firstbyte_check): firstbyte_check('tiny.npz', random=1)"
    )
    project.runpytest_subprocess("test_own.py").assert_outcomes(passed=1)
    run = project.runpytest_subprocess("test_own.py", "--targets=ref,zeros")
    run.assert_outcomes(failed=1)
    run.stdout.fnmatch_lines(["zeros diverges."])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[suites.a]\nmodel = 'x'\nisolated = true", "*suites.a*unknown field `isolated`*"),
        ("[suite.a]\nmodel = 'x'", "*unknown field `suite`*"),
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
