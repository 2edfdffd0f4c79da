"""The page, and the JavaScript port, in headless Chromium."""

import html
import json
import re
from pathlib import Path

import numpy as np

import firstbyte
import firstbyte_vectors
from firstbyte import TargetFailure
from firstbyte.formats.model_file import describe
from firstbyte_targets.js import PORT
from networks import edited, flip, tiny

GOLDEN = Path(firstbyte_vectors.__file__).parent / "golden"
HOSTILE = "<img src=x onerror=alert(1)>" + "long" * 40

MEASURE = """
const measure = (frame) => {
  const page = frame.contentDocument, root = page.documentElement;
  const wide = [...page.querySelectorAll("*")].filter((each) =>
    each.scrollWidth > each.clientWidth && getComputedStyle(each).overflowX === "auto");
  return {
    overflow: root.scrollWidth - root.clientWidth,
    unreachable: wide.filter((each) => each.tabIndex < 0).length,
    images: [...page.images].map((image) => image.naturalWidth),
    heading: page.querySelector("h1").textContent,
  };
};
onload = () => answer([...document.querySelectorAll("iframe")].map(measure));
"""

RUN_PORT = """
answer(models.flatMap(({ text, arrays, inputs }) => {
  const revive = (_, value) =>
    value?.array ? globalThis[arrays[value.array][0]].from(arrays[value.array][1]) : value;
  const run = load(JSON.parse(text, revive)), stages = [];
  for (const input of inputs) {
    run(new Map([["input", Int8Array.from(input)]]), (_, codes) => stages.push([...codes]));
  }
  return stages;
}));
"""


def answer(browse, path, script, body=""):
    say = 'const answer = (x) => document.querySelector("output").append(JSON.stringify(x));'
    path.write_text(f'<output></output>{body}<script type="module">{say}{script}</script>')
    return json.loads(html.unescape(re.search("<output>(.*?)</output>", browse(path))[1]))


def test_the_page_fits_a_phone_and_a_desktop_and_names_stay_text(browse, tmp_path):
    def fail(*_):
        raise TargetFailure(HOSTILE)

    targets = [edited("x", flip((0, "conv", 5))), edited("y", fail)]
    result = firstbyte.check(tiny(), targets=["ref", *targets], shrink=False)
    (tmp_path / "page.html").write_text(firstbyte.to_html(result))
    frames = "".join(f'<iframe src="page.html" width="{px}"></iframe>' for px in (340, 1300))
    phone, desktop = answer(browse, tmp_path / "frames.html", MEASURE, frames)
    assert phone == desktop
    assert HOSTILE in phone.pop("heading")
    assert phone == {"overflow": 0, "unreachable": 0, "images": [tiny().inputs[0].shape[1]]}


def test_the_javascript_port_gives_the_120_golden_stages(browse, tmp_path):
    def codes(path):
        return np.fromfile(path, np.int8).tolist()

    models, golden = [], []
    for folder in sorted(GOLDEN.iterdir()):
        model, cases = firstbyte.load(folder.name), sorted(folder.glob("img_*"))
        graph, arrays = describe(model)
        typed = {k: (f"{a.dtype.name.title()}Array", a.ravel().tolist()) for k, a in arrays.items()}
        inputs = [codes(case / "input.bin") for case in cases]
        models.append({"text": json.dumps(graph), "arrays": typed, "inputs": inputs})
        golden += [codes(case / f"{layer.name}.bin") for case in cases for layer in model.layers]
    prelude = f'import {{ load }} from "{(PORT / "index.mjs").as_uri()}";'
    stages = answer(
        browse, tmp_path / "port.html", f"{prelude} const models = {json.dumps(models)};{RUN_PORT}"
    )
    assert len(stages) == 120
    assert [number for number, stage in enumerate(stages) if stage != golden[number]] == []
