"""Running the target again, to put the faults that fit to the test and to tell them apart."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from ...compare.check import compare
from ...compare.entrants import Entrant
from ...compare.plan import Plan
from ...errors import FirstbyteError, TargetFailure
from ...model import Array
from ...target.pool import Pool
from ..case import Case, runs_any_model
from . import probes
from .matching import distinct, replayed
from .scene import Fault, Scene

CONFIRMATIONS = 3
"""Fresh cases of each kind on which a fault must foretell wrong bytes, if so many are found."""
_MOST_WORK, _REPEATS = 1e9, 6


@dataclass(frozen=True)
class Prober:
    scene: Scene
    culprit: Entrant
    plan: Plan
    pool: Pool

    def tested(self, faults: list[Fault]) -> list[Fault]:
        """Those that foretell what the target gives. A probe that breaks it ends their kind."""
        scene, seed = self.scene, self.plan.seed
        if not runs_any_model(self.culprit.target) or any(f.whole_model for f in faults):
            return self._strictly(faults, probes.other_inputs(scene, seed))
        faults = self._strictly(faults, probes.near(scene, seed))
        return faults and self._on_the_whole(faults, probes.far(scene, seed))

    def carries_state(self) -> bool:
        """Whether one input's bytes depend on the input before it. Noise would not repeat."""
        scene = self.scene
        whole = not runs_any_model(self.culprit.target)
        model = scene.model if whole else probes.alone(scene, scene.layer)
        codes = {}
        for tensor in model.inputs:
            own = scene.codes[tensor.name][0]
            codes[tensor.name] = np.stack([own, ~own, np.full_like(own, tensor.zero_point)])

        def outcomes() -> list[bytes | None]:
            cases = (Case(model, codes).rows(np.array([before, 0])) for before in range(3))
            runs = (self._run(case, self._staged(case)) for case in cases)
            return [None if each is None else each[-1:].tobytes() for each in runs]

        with suppress(TargetFailure):
            first = outcomes()
            differ = None not in first and len(set(first)) > 1
            return differ and all(outcomes() == first for _ in range(_REPEATS))
        return False

    def _strictly(self, faults: list[Fault], cases: Iterable[Case]) -> list[Fault]:
        """On the same layer, one byte that a fault does not foretell rules it out."""
        confirmed = 0
        with suppress(TargetFailure):
            for case, probe in self._affordable(cases, len(faults)):
                foretold = _foretold(faults, probe)
                if _worth_running(foretold, probe, confirmed < CONFIRMATIONS):
                    if (actual := self._run(case, probe)) is None:
                        continue
                    faults = _borne_out(faults, foretold, actual)
                    confirmed += not np.array_equal(actual, probe.expected)
                if not faults or (confirmed >= CONFIRMATIONS and len(distinct(faults)) == 1):
                    break
        return faults

    def _on_the_whole(self, faults: list[Fault], cases: Iterable[Case]) -> list[Fault]:
        """Another layer may meet a second fault, or partly miss this one. So the majority rules.

        What counts against the faults is a wrong byte that none of them foretells.
        """
        votes: list[bool] = []
        with suppress(TargetFailure):
            for case, probe in self._affordable(cases, len(faults)):
                foretold, voting = _foretold(faults, probe), len(votes) < CONFIRMATIONS
                if _worth_running(foretold, probe, voting):
                    if (actual := self._run(case, probe)) is None:
                        continue
                    faults = _borne_out(faults, foretold, actual) or faults
                    if voting and (wrong := actual != probe.expected).any():
                        applying = (codes for codes in foretold if codes is not None)
                        votes.append(any((codes == actual)[wrong].all() for codes in applying))
                if len(votes) >= CONFIRMATIONS and len({f.finding for f in faults}) == 1:
                    break
        return faults if 2 * sum(votes) >= len(votes) else []

    def _affordable(self, cases: Iterable[Case], replays: int) -> Iterator[tuple[Case, Scene]]:
        work = 0
        for number, case in enumerate(islice(cases, probes.MOST_PROBES)):
            layers = case.model.layers
            if case.model is self.scene.model or not any(map(self.culprit.target.avoids, layers)):
                yield case, self._staged(case)
            work += sum(layer.macs + 20 * layer.output.size for layer in layers) * (replays + 1)
            if work > _MOST_WORK and number >= CONFIRMATIONS:
                return

    def _staged(self, case: Case) -> Scene:
        codes = case.reference(self.scene.arithmetic.name)
        return replace(self.scene, model=case.model, codes=codes)

    def _run(self, case: Case, probe: Scene) -> Array | None:
        """The target's codes, or None if it does not give them all, or errs before that layer."""
        entrants = [self.plan.judges[self.culprit.arithmetic], self.culprit]
        try:
            comparison = compare(self.plan.for_case(*case, entrants), self.pool)
        except FirstbyteError:
            return None
        if failure := comparison.result.targets[-1].failure:
            raise TargetFailure(failure.detail)
        (pair,), (evidence,) = comparison.result.pairs, comparison.evidence.values()
        compared = next(layer for layer in pair.layers if layer.layer == probe.stage)
        kept = evidence[probe.stage].differing if probe.stage in evidence else {}
        if (compared.inputs_compared, compared.inputs_differing) != (case.size, len(kept)):
            return None
        actual = probe.expected.copy()
        for row, (_, codes) in kept.items():
            actual[row] = codes
        return actual


def _foretold(faults: list[Fault], probe: Scene) -> list[Array | None]:
    return [replayed(fault, probe) for fault in faults]


def _worth_running(foretold: list[Array | None], probe: Scene, to_confirm: bool) -> bool:
    outcomes = {codes.tobytes() for codes in foretold if codes is not None}
    return len(outcomes) > 1 or (to_confirm and bool(outcomes - {probe.expected.tobytes()}))


def _borne_out(faults: list[Fault], foretold: list[Array | None], actual: Array) -> list[Fault]:
    pairs = zip(faults, foretold, strict=True)
    return [fault for fault, codes in pairs if codes is None or np.array_equal(codes, actual)]
