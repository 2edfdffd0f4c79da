"""The check: the same inputs through every target, and every pair compared."""

from collections.abc import Callable, Sequence
from contextlib import closing

from ..errors import FirstbyteError
from ..formats.inputs import InputSource
from ..formats.models import ModelSource, load
from ..target import Target
from .entrants import DEFAULT_TARGETS, TargetSource, enter_all, judges, split_names
from .plan import Plan, choose_inputs
from .result import Result
from .stream import stream
from .tally import Tally


class Interrupted(KeyboardInterrupt):
    """Ctrl-C during a check, with what was compared until then."""

    def __init__(self, result: Result) -> None:
        self.result = result


def check(
    model: ModelSource,
    inputs: InputSource | None = None,
    *,
    targets: str | Target | Sequence[TargetSource] = DEFAULT_TARGETS,
    random: int | None = None,
    seed: int = 0,
    arithmetic: str | None = None,
    layers: str | Sequence[str] | None = None,
    isolate: bool = False,
    fail_fast: bool = False,
    jobs: int = 1,
    timeout: float | None = None,
    progress: Callable[[Result], None] | None = None,
) -> Result:
    """Compare every pair of targets, layer by layer and byte by byte.

    The options are those of `firstbyte check`. `progress` gets the result so far after each
    chunk of inputs. Raises FirstbyteError if the check cannot be made.
    """
    model = load(model)
    arithmetic = arithmetic or model.arithmetic
    sources = split_names(targets) if isinstance(targets, str) else targets
    sources = [sources] if isinstance(sources, Target) else sources
    entrants = enter_all(sources, model, arithmetic)
    chosen = choose_inputs(model, inputs, random, seed, entrants)
    references = judges(entrants, model, arithmetic)
    named = inputs is not None or random is not None
    plan = Plan(
        model, chosen, entrants, references, arithmetic, seed, timeout, isolate, jobs, named
    )
    tally = Tally(plan, split_names(layers) if isinstance(layers, str) else layers, fail_fast)

    try:
        with closing(stream(plan)) as chunks:
            for chunk in chunks:
                if not tally.add(chunk):
                    break
                if progress:
                    progress(tally.result())
    except KeyboardInterrupt:
        raise Interrupted(tally.result()) from None

    result = tally.result()
    damage = [target.damage for target in result.targets if target.damage]
    if damage and result.verdict == "incomplete":
        raise FirstbyteError(damage[0])
    return result
