"""A target that runs a command for each input, and reads the dump that it writes."""

import filecmp
import os
import re
import shlex
import shutil
import subprocess
import tempfile
import weakref
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from ....errors import FirstbyteError, TargetFailure, about
from ....formats import folders, golden
from ....formats.layout import Layout, to_stored
from ....model import Array
from ... import program
from ...process import describe_exit
from ...protocol import Batch, Job, Runner
from ...trace import Trace
from .cases import open_dump
from .recording import Recorded

_FIELD = r"(?<!\$)\{(input|out|build|project)\}"
_NOT_FOUND = 127


class Command(Recorded):
    description = "a command that writes a dump"
    suspect = "what the command runs"

    def __init__(
        self,
        folder: Path,
        run: str | list[str],
        build: str | list[str] | None,
        input_format: str,
        input_layout: Layout,
    ) -> None:
        self._folder, self._run, self._build = folder.absolute(), run, build
        self._input_format, self._input_layout = input_format, input_layout

    def build(self) -> None:
        # Made here, not in the worker, so that it is removed even if that is killed.
        with about("a temporary folder"):
            self._scratch = Path(tempfile.mkdtemp(prefix="firstbyte-"))
        weakref.finalize(self, shutil.rmtree, self._scratch, ignore_errors=True)
        (self._scratch / "build").mkdir()
        if self._build:
            done = self._shell(partial(program.run, merged=True), self._build, {})
            if done.returncode:
                printed = done.stdout.decode(errors="replace").rstrip()
                raise FirstbyteError(
                    f"`build` failed: {describe_exit(done.returncode)}.\n{printed}"
                )

    def load(self, job: Job) -> Runner:
        return partial(self._run_batch, self._wanted(job))

    def _run_batch(self, wanted: list[str], batch: Batch, trace: Trace) -> None:
        for index, name in enumerate(batch.names):
            trace.begin(index)
            inputs = {t.name: batch.given[t.name][index] for t in self._reader.model.inputs}
            # A new folder each time, so that nothing left by another input or run can be read.
            with tempfile.TemporaryDirectory(dir=self._scratch, ignore_cleanup_errors=True) as made:
                given, out = self._execute(name, inputs, Path(made))
                for message in self._read(out, given, inputs, wanted, trace):  # they will be gone
                    trace.note_damage(f"On {name}: {message.replace(str(out), '{out}')}")

    def _execute(self, case: str, codes: dict[str, Array], folder: Path) -> tuple[Path, Path]:
        """Returns the first input's file, and the dump."""
        inputs = {name: to_stored(a, a.shape, self._input_layout) for name, a in codes.items()}
        out, first = folder / "out", folder / "in" / f"{next(iter(inputs))}.{self._input_format}"
        with about(folder):
            golden.write_case(first.parent, inputs, self._input_format, {})
            out.mkdir()
        # What it prints goes to the worker, whose last lines are shown if it fails or hangs.
        print(f"[running {case}]")
        start = partial(subprocess.run, stdin=subprocess.DEVNULL)  # it ends with the worker
        status = self._shell(
            start, self._run, {"input": first, "out": out, "case": case}
        ).returncode
        if status == _NOT_FOUND:
            raise FirstbyteError(f"the shell did not find a program of `run`: {self._run}")
        if status:
            raise TargetFailure(describe_exit(status))
        if not folders.listing(out):
            raise TargetFailure("it wrote nothing to {out}")
        return first, out

    def _read(
        self, out: Path, given: Path, inputs: dict[str, Array], wanted: list[str], trace: Trace
    ) -> list[str]:
        """Returns what could not be read."""
        try:
            dump = open_dump(out, self.map, self._reader, None, 1)
            if len(dump.cases) > 1:
                return [f"{out} holds several cases, for one input."]
            sources, strays = self._reader.sources(dump.cases[0], out)
            # A plain copy of the input's file is not in the dump's encoding.
            copied = any(filecmp.cmp(given, file, shallow=False) for file in folders.listing(out))
            if not copied and (where := self._reader.other_input(sources, inputs)):
                return [f"{where} is not the input that it was given. Does it read {{input}}?"]
        except FirstbyteError as error:
            return [str(error)]
        if not strays and sources.keys().isdisjoint(wanted):
            raise TargetFailure("it wrote no layer to {out}")
        return [*self._reader.replay(sources, strays, wanted, trace), *filter(None, [dump.damage])]

    def _shell(
        self,
        start: Callable[..., subprocess.CompletedProcess[Any]],
        command: str | list[str],
        values: Mapping[str, object],
    ) -> subprocess.CompletedProcess[bytes]:
        values = {**values, "build": self._scratch / "build", "project": self._folder}
        variables = {f"FIRSTBYTE_{name.upper()}": str(value) for name, value in values.items()}
        with about(self._folder, ValueError):
            line = ["/bin/sh", "-ec", with_variables(command)]
            return start(line, cwd=self._folder, env=os.environ | variables)


def with_variables(command: str | list[str]) -> str:
    """A shell line with a quoted variable for each {field}. No path ever becomes shell text."""

    def replace(found: re.Match[str]) -> str:
        form = {"'": "'\"${%s}\"'", '"': "${%s}"}.get(found[0][0], '"${%s}"')
        return re.sub(_FIELD, lambda field: form % f"FIRSTBYTE_{field[1].upper()}", found[0])

    line = command if isinstance(command, str) else shlex.join(command)
    return re.sub(rf"""\\.|'[^']*'|"(?:\\.|[^"\\])*"|{_FIELD}""", replace, line)
