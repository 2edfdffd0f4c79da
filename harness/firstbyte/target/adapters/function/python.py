"""Running a function of a Python file."""

import inspect
import os
import platform
import sys
from collections.abc import Callable
from importlib import util
from itertools import takewhile
from typing import Any

from ....errors import FirstbyteError, about, users_code
from ...protocol import Batch, Job, Runner
from ...trace import Trace
from .recorder import Recorder
from .target import FunctionTarget, own_part


class PythonModule(FunctionTarget):
    def tools(self) -> list[str]:
        return [*super().tools(), f"Python {platform.python_version()}"]

    def load(self, job: Job) -> Runner:
        with about(f"{self.module} did not load"), users_code():
            function = self._import()
            if not self.fixed_model and not callable(function := function(own_part(job))):
                raise FirstbyteError(f"{self.function}(model) must return run(given, tap).")
            takes_tap = "tap" in inspect.signature(function).parameters
        recorder = Recorder(self, job.model)
        keywords = {"tap": recorder.tap} if takes_tap else {}

        def run(batch: Batch, trace: Trace) -> None:
            given = self.given(job, batch)
            for index in range(len(batch)):
                recorder.begin(trace, index)
                codes = {name: each[index] for name, each in given.items()}
                arguments = codes.values() if self.fixed_model else [codes]
                recorder.returned(function(*arguments, **keywords))

        return run

    def _import(self) -> Callable[..., Any]:
        """This process is the target's own worker, so its settings are ours to change."""
        path = self.module.resolve()
        packages = [*takewhile(lambda up: (up / "__init__.py").exists(), path.parents)]
        name = ".".join([*(package.name for package in reversed(packages)), path.stem])
        roots = map(str, [path.parents[len(packages)], self.folder])
        sys.path[:] = dict.fromkeys([*roots, *sys.path])
        sys.dont_write_bytecode = True  # a cached file can hide an edit made within the second
        os.chdir(self.folder)

        spec = util.spec_from_file_location(name, path)
        if not (spec and spec.loader):
            raise FirstbyteError("it is no Python file.")
        module = util.module_from_spec(spec)
        sys.modules.setdefault(name, module)
        spec.loader.exec_module(module)
        function: Callable[..., Any] | None = getattr(module, self.function, None)
        if not callable(function):
            raise FirstbyteError(f"it has no function {self.function!r}. Name yours in `function`.")
        return function
