"""The kinds js and python, on a network that doubles a 2×3×4 image and then pools it."""

import re
from pathlib import Path

import pytest

import firstbyte
from firstbyte import FirstbyteError
from firstbyte.target import registry

MODEL = (
    firstbyte.Builder()
    .input((2, 3, 4))
    .add("twice", "input", "input")
    .max_pool("top", (2, 3))
    .build()
)
PRELUDES = {
    ".py": "import numpy as np\n"
    "twice = lambda x: (2 * x.astype(int)).clip(-128, 127)\n"
    "top = lambda x: twice(x).max(axis=(0, 1))\n",
    ".mjs": "const twice = (x) => [...x].map((v) => Math.max(-128, Math.min(2 * v, 127)));\n"
    "const lane = (x, c) => twice(x).filter((_, i) => i % 4 === c);\n"
    "const top = (x) => [0, 1, 2, 3].map((c) => Math.max(...lane(x, c)));\n",
}
PRELUDES[".cjs"] = PRELUDES[".mjs"]


@pytest.fixture
def check(tmp_path):
    folder = tmp_path / "my (proj) é#"
    folder.mkdir()
    (folder / "beside.txt").touch()

    def check(name, source, settings="", model=MODEL):
        suffix = Path(name).suffix
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(PRELUDES[suffix] + source)
        kind = "python" if suffix == ".py" else "js"
        (folder / "firstbyte.toml").write_text(
            f'[targets.mine]\nkind = "{kind}"\nmodule = "{name}"\n{settings}'
        )
        return firstbyte.check(model, targets=registry.find("mine", folder), random=3)

    check.folder = folder
    return check


def unseen(result):
    return [gap.layer for gap in result.pairs[0].not_compared]


@pytest.mark.parametrize(
    ("name", "source", "settings", "left_out"),
    [
        (
            "a.py",
            "def run(x, tap):\n open('beside.txt').close(); print('noise')\n"
            " tap('Twice', twice(x).reshape(6, 4)); tap('top', top(x) * 1.0)\n"
            " return top(x).argmax()",
            "",
            [],
        ),
        (
            "a.py",
            "infer = lambda x: {'twice': twice(x), 'top.hwc': twice(x).max(axis=(1, 2))}",
            'layout = "chw"\nfunction = "infer"',
            ["class"],
        ),
        ("a.py", "run = top", 'layers = ["top"]', ["twice", "class"]),
        (
            "a.mjs",
            "export async function run(x, tap) { console.log('noise');"
            " tap('twice.chw', [0, 1, 2, 3].map((c) => Int16Array.from(lane(x, c))));"
            " return new Map([['top', top(x)], ['class', top(x).indexOf(Math.max(...top(x)))]]); }",
            "",
            [],
        ),
        (
            "a.cjs",
            "require('fs').readFileSync('beside.txt');"
            "module.exports = { f: top, run(x) { return { twice: twice(x), top: this.f(x) }; } };",
            "",
            ["class"],
        ),
        ("a.cjs", "module.exports = top;", 'layers = ["top"]', ["twice", "class"]),
    ],
)
def test_each_form_of_a_port_with_its_model_built_in(check, name, source, settings, left_out):
    result = check(name, source, settings)
    assert result, firstbyte.to_text(result)
    assert unseen(result) == left_out


@pytest.mark.parametrize(
    ("name", "source"),
    [
        (
            "a.py",
            "def load(model):\n (pool,) = model.layers\n"
            " return lambda given: {pool.name: given[pool.inputs[0].name].max(axis=(0, 1))}",
        ),
        (
            "a.mjs",
            "export const load = ({ layers: [{ inputs, output }] }) => (given, tap) => tap("
            "output.name, [0, 1, 2, 3].map((c) => Math.max(...given.get(inputs[0].name)"
            ".filter((_, i) => i % 4 === c))));",
        ),
    ],
)
def test_an_interpreter_is_given_the_layers_that_it_supports(check, name, source):
    result = check(name, source, 'any_model = true\noperators = ["max_pool"]')
    assert result
    assert unseen(result) == ["twice", "class"]


def test_a_module_in_a_package_can_import_its_neighbours(check):
    (check.folder / "net").mkdir()
    (check.folder / "net" / "__init__.py").write_text("NAMES = 'twice', 'top'")
    source = "from . import NAMES\nrun = lambda x: dict(zip(NAMES, [twice(x), top(x)]))"
    assert check("net/a.py", source)
    assert not list(check.folder.rglob("__pycache__"))


def test_a_number_is_the_output_only_of_a_built_in_model_with_one_value(check):
    model = firstbyte.Builder().input((1,)).add("twice", "input", "input").build()
    result = check("a.py", "run = lambda x: twice(x)[0]", model=model)
    assert result
    assert unseen(result) == ["class"]
    assert unseen(firstbyte.check(model, targets="js", random=1)) == []


def test_an_undeclared_subset_is_no_pass(check):
    assert check("a.py", "run = top").verdict == "incomplete"


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("{'twice': twice(x).transpose(2, 0, 1)}", "given as 4×2×3, but it is 2×3×4 in the layout"),
        ("{'twice': twice(x).ravel()[1:]}", "given as 23, but it is 2×3×4, 24 values"),
        ("{'twice': twice(x) / 3}", "twice must be given as integer codes"),
        ("{'twice': twice(x).astype('uint8')}", "it was given as uint8, but it is int8"),
        ("{'twise': twice(x)}", "There is no layer 'twise'"),
        ("{'top': top(x), 'TOP': top(x)}", "top was given twice"),
        ("[[1], [2, 3]]", "top is no array of numbers"),
    ],
)
def test_what_cannot_be_compared_is_explained(check, given, message):
    with pytest.raises(FirstbyteError, match=rf"a\.py: .*{message}"):
        check("a.py", f"def run(x): return {given}")


@pytest.mark.parametrize(
    ("name", "source", "detail"),
    [
        ("a.py", "run = lambda x: 1 / 0", r"ZeroDivisionError: .* \({}, line 4\)"),
        ("a.mjs", "export const run = (x) => x.no.no;", r"TypeError: .* \({}, line 4\)"),
        ("a.cjs", "exports.run = (x) => JSON.parse('{');", r"SyntaxError: .* \({}, line 4\)"),
        (
            "a.mjs",
            "export const run = () => process.exit();",
            "node ended: it exited with status 0",
        ),
        ("a.mjs", "export const run = () => [0, 128, 0, 0];", "top holds 128 at index 1, which is"),
    ],
)
def test_a_breakdown_is_a_finding_with_its_place(check, name, source, detail):
    failure = check(name, source).targets[1].failure
    assert re.match(detail.format(re.escape(str(check.folder / name))), failure.detail)
    assert failure.input == "random_000"


@pytest.mark.parametrize(
    ("name", "source", "message"),
    [
        ("a.py", "def run(:", r"SyntaxError: .*a\.py, line 4\)"),
        ("a.mjs", "export function run(;", r"SyntaxError: .*é#/a\.mjs, line 4\)$"),
        ("a.cjs", "function run(;", r"SyntaxError: .*é#/a\.cjs, line 4\)$"),
        ("a.py", "", "it has no function 'run'"),
        ("a.mjs", "", "it exports no function 'run'"),
    ],
)
def test_a_module_that_does_not_load_is_an_error(check, name, source, message):
    with pytest.raises(FirstbyteError, match=f"did not load: {message}"):
        check(name, source)


@pytest.mark.parametrize("result", ["twice(x), top(x)", "{'top': top(x)}, 1", "iter([top(x)])"])
def test_layers_without_names_are_asked_for_by_name(check, result):
    with pytest.raises(FirstbyteError, match="return layers by name"):
        check("port.py", f"def run(x): return {result}")
