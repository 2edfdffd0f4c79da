"""Which targets fuzzing can reach."""

from ...compare.entrants import Named
from ...formats import config
from ..case import runs_any_model


def can_fuzz(named: Named) -> bool:
    return runs_any_model(named.target) or bool(
        not named.target.recorded_cases() and suites_of(named)
    )


def suites_of(target: Named) -> list[config.Suite]:
    """A fixed-model target holds the models of the suites that name it."""
    path = config.find(target.folder)
    suites = config.read_suites(path).values() if path else ()
    naming = [suite for suite in suites if target.target.name in (suite.targets or ())]
    return list({suite.model: suite for suite in reversed(naming)}.values())
