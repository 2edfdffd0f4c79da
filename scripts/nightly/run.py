"""Run cells of the nightly matrix. With none named, run all that this machine can, and merge."""

import argparse
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tomllib
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
RESULTS = Path("reports/nightly")
NOT_CHECKED = 2


class Unavailable(Exception):
    """This machine lacks what a cell needs."""


@dataclass(frozen=True)
class Cell:
    name: str
    command: str
    env: dict[str, str] = field(default_factory=dict)
    needs: list[str] = field(default_factory=list)
    model: str = ""
    amount: float = 1
    apt: str = ""
    conda: str = ""

    @property
    def json(self) -> Path:
        return RESULTS / f"{self.name}.json"


def read_cells() -> list[Cell]:
    cells = []
    for name, table in tomllib.loads(Path(__file__).with_name("cells.toml").read_text()).items():
        parts, command = table.pop("shards", 1), table.pop("command")
        shards = {f"{name}-{n}": f"{command} --shard {n}/{parts}" for n in range(1, parts + 1)}
        cells += [
            Cell(*each, **table) for each in (shards if parts > 1 else {name: command}).items()
        ]
    return cells


def find_program(need: str) -> Path:
    """For "PROGRAM" or "PROGRAM VERSION": the first on PATH that fits."""
    program, _, version = need.partition(" ")
    for path in filter(None, (shutil.which(program, path=each) for each in os.get_exec_path())):
        said = subprocess.run([path, "--version"], capture_output=True, text=True).stdout
        if re.search(rf"(?<![\d.]){re.escape(version)}\b", said):
            return Path(path).absolute()
    raise Unavailable(f"there is no {need} on PATH")


def find_model(name: str) -> Path:
    corpus = os.environ.get("FIRSTBYTE_CORPUS")
    if corpus and (found := sorted(Path(corpus).rglob(name))):
        return found[0]
    raise Unavailable(f"FIRSTBYTE_CORPUS names no folder that holds {name}")


def python_for(need: str) -> Path:
    """This interpreter if it fits, else another with firstbyte installed for it."""
    version = need.partition(" ")[2]
    if sys.version.startswith(f"{version}."):
        return Path(sys.executable)
    folder, interpreter = ROOT / "build" / f"python{version}", find_program(need)
    subprocess.run([interpreter, "-m", "venv", folder], check=True)
    subprocess.run([folder / "bin/pip", "install", "--quiet", "--editable", ROOT], check=True)
    return folder / "bin/python"


def run(cell: Cell, size: float) -> int:
    python, env = Path(sys.executable), dict(cell.env)
    for need in cell.needs:
        if need.startswith("python3 "):
            python = python_for(need)
        elif (path := find_program(need)) and " " in need:
            env[path.name.upper()] = str(path)
    model = find_model(cell.model) if cell.model else None
    words = [word.format(model=model, amount=cell.amount * size) for word in cell.command.split()]
    words += [f"--{'firstbyte-' * (words[0] == 'pytest')}json={cell.json}"]
    settings = [f"{name}={shlex.quote(value)}" for name, value in env.items()]
    print(f"\n== {cell.name}:", *settings, shlex.join(words), flush=True)
    return subprocess.run([python, "-m", *words], env=os.environ | env).returncode


def attempt(cell: Cell, size: float) -> int | None:
    """None if it was not run, in which case its JSON says why."""
    from firstbyte.report import files
    from firstbyte.report.json import error_json

    files.write(cell.json, error_json("it did not finish"))
    try:
        return run(cell, size)
    except Unavailable as reason:
        print(f"\n== {cell.name} is not run: {reason}")
        files.write(cell.json, error_json(f"not run: {reason}"))
        return None
    except subprocess.CalledProcessError as error:
        files.write(cell.json, error_json(f"it could not be set up: {error}"))
        return NOT_CHECKED


def merge(cells: list[Cell]) -> int:
    from firstbyte.cli import main

    print()
    outputs = [f"--{kind}={RESULTS}.{kind}" for kind in ("html", "json")]
    status = main(["merge", *(str(cell.json) for cell in cells), *outputs])
    print(f"\nThe page is {RESULTS}.html")
    return status


def main() -> int:
    cells = {cell.name: cell for cell in read_cells()}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cells", nargs="*", metavar="CELL", help=", ".join(cells))
    parser.add_argument("--size", type=float, default=1, help="scales the work (default: 1)")
    parser.add_argument("--list", action="store_true", help="only print the matrix, as JSON")
    parser.add_argument("--merge", action="store_true", help="only merge; every cell must pass")
    arguments = parser.parse_args()
    for name in set(arguments.cells) - cells.keys():
        parser.error(f"there is no cell {name}. Choose from: {', '.join(cells)}.")
    chosen = [cells[name] for name in arguments.cells or cells]
    os.chdir(ROOT)

    if arguments.list:
        keys = "name", "apt", "conda", "model"
        print(json.dumps([{key: getattr(cell, key) for key in keys} for cell in chosen]))
        return 0
    if arguments.merge:
        return merge(chosen)
    statuses = [attempt(cell, arguments.size) for cell in chosen]
    merged = merge(chosen)
    if None in statuses and not arguments.cells and 0 in statuses:
        return int(any(statuses))  # one machine is not expected to have every tool
    return merged or int(any(statuses))


if __name__ == "__main__":
    sys.exit(main())
