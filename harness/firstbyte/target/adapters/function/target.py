"""What Python and JavaScript ports share: a function that is called for each input."""

from pathlib import Path

from ....errors import FirstbyteError, about
from ....formats.layout import Layout, to_stored
from ....model import Array, Model
from ...kinds import Kind
from ...protocol import Batch, Job, Target


class Function(Kind, frozen=True, kw_only=True):
    """With its model built in, a port is run(input, tap). For any, load(model) returns one."""

    module: Path
    function: str | None = None
    layout: Layout = "hwc"
    any_model: bool = False
    isolates: bool = False

    def __post_init__(self) -> None:
        if self.isolates and not self.any_model:
            raise FirstbyteError("`isolates` goes with `any_model`.")


class FunctionTarget(Target):
    def __init__(self, settings: Function, folder: Path) -> None:
        """It runs in `folder`, so that it finds its own files."""
        self.module, self.folder = settings.module.absolute(), folder.absolute()
        self.function = settings.function or ("load" if settings.any_model else "run")
        self.layout = settings.layout
        self.fixed_model, self.isolates = not settings.any_model, settings.isolates
        self.description = self.description or f"{self.function}() in {self.module.name}"

    def tools(self) -> list[str]:
        with about(self.module):
            self.module.open("rb").close()
        return []

    def given(self, job: Job, batch: Batch) -> dict[str, Array]:
        """Copies in the port's layout, batch first. The model's inputs lead, in their order."""
        names = [tensor.name for tensor in job.model.inputs]
        batches = {
            n: batch.given[n] for n in (names if self.fixed_model else [*names, *batch.given])
        }
        return {n: to_stored(a, a.shape[1:], self.layout).copy() for n, a in batches.items()}


def own_part(job: Job) -> Model:
    """The layers that a port supports. Whatever else they read is an input."""
    names = [layer.name for layer in job.layers]
    sources = [*job.model.inputs, *(source for layer in job.layers for source in layer.inputs)]
    return Model(
        job.model.name,
        tuple(source for source in dict.fromkeys(sources) if source.name not in names),
        tuple(layer for layer in job.model.layers if layer.name in names),
        tuple([name for name in job.model.outputs if name in names] or names[-1:]),
        job.arithmetic,
    )
