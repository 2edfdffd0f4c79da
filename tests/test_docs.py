"""The Python in the manual runs as written."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

DOCS = Path(__file__).parent.parent / "docs"


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (DOCS / page).read_text("utf-8"), re.DOTALL)


@pytest.mark.parametrize(
    ("page", "printed"),
    [
        ("python.md", "ref, c and js agree on 6 layers × 100 inputs."),
        ("how-to/build-a-model.md", ""),
    ],
)
def test_a_page_of_python(tmp_path, page, printed):
    script = "\n".join(blocks(page, "python"))
    assert "assert " in script
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert printed in done.stdout


@pytest.mark.parametrize(
    ("old", "new", "outcome"), [("", "", "passed"), (".max(", ".min(", "failed")]
)
def test_the_example_target_under_the_example_tests(pytester, old, new, outcome):
    pytester.makeconftest(blocks("targets.md", "python")[0].replace(old, new))
    pytester.makefile(".toml", firstbyte=blocks("pytest.md", "toml")[0])
    pytester.makepyfile(test_mine=blocks("pytest.md", "python")[0])
    pytester.runpytest_subprocess("--targets=ref,my_pool", "--fuzz=off").assert_outcomes(
        **{outcome: 2}
    )


def test_each_folder_imports_only_those_listed_above_it():
    rows = re.findall(
        r"^\| (`.*?`) \|", (DOCS / "architecture.md").read_text("utf-8"), re.MULTILINE
    )
    rank = {name: number for number, row in enumerate(rows) for name in re.findall(r"\w+", row)}
    package = DOCS.parent / "harness" / "firstbyte"
    for path in package.glob("*/**/*.py"):
        folder, *rest = path.relative_to(package).parts
        source = path.read_text("utf-8")
        imported = set(re.findall(rf"from \.{{{len(rest) + 1}}}(\w+)", source)) - {"errors"}
        assert all(rank[name] < rank[folder] for name in imported), path
        assert "import firstbyte_targets" not in source
        assert "from firstbyte_targets" not in source


@pytest.mark.parametrize(
    "page", [DOCS.parent / "README.md", *sorted(DOCS.rglob("*.md"))], ids=lambda p: p.stem
)
def test_every_link_leads_somewhere(page):
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", page.read_text("utf-8")):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.exists(), link
        if anchor:
            titles = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", t).lower().replace(" ", "-") for t in titles
            ], link
