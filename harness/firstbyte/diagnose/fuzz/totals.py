"""Many small checks, added up into one result. Operators take the place of layers."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable

from msgspec.structs import replace

from ...compare.check import Comparison
from ...compare.result import Fuzzing, LayerComparison, Pair, Result, TargetReport
from ...model import CLASS
from ...model.layers import OPERATORS

_PART = re.compile(r"\bn\d+_")
"""A remark that names a part of one generated model says nothing of the rest."""


class Totals:
    def __init__(self, left_out: Iterable[str]) -> None:
        self.left_out = dict.fromkeys(left_out)
        self._last: Result | None = None
        self._inputs = 0
        self._operators: Counter[str] = Counter()
        self._arithmetics: Counter[str] = Counter()
        self._targets: dict[str, TargetReport] = {}
        self._pairs: dict[tuple[str, str], Pair] = {}
        self._counts: defaultdict[tuple[str, str], Counter[tuple[str, str]]] = defaultdict(Counter)

    @property
    def networks(self) -> int:
        return self._arithmetics.total()

    @property
    def fuzzing(self) -> Fuzzing:
        operators = {op: self._operators[op] for op in OPERATORS if self._operators[op]}
        return Fuzzing(self.networks, operators, dict(self._arithmetics), list(self.left_out))

    def add(self, comparison: Comparison, networks: int) -> None:
        result = self._last = comparison.result
        ops = {layer.name: layer.op for layer in comparison.plan.model.layers} | {CLASS: CLASS}
        compared = {
            each.layer for pair in result.pairs for each in pair.layers if each.bytes_compared
        }
        self._operators.update(ops[name] for name in compared)
        self._arithmetics[comparison.plan.arithmetic] += networks
        self._inputs += result.inputs_run * networks
        for pair in result.pairs:
            self._pairs[pair.a, pair.b] = pair
            for each in pair.layers:
                self._counts[pair.a, pair.b][ops[each.layer], "inputs"] += each.inputs_compared
                self._counts[pair.a, pair.b][ops[each.layer], "bytes"] += each.bytes_compared
            for gap in pair.not_compared:
                if gap.reason in ("unsupported", "unselected") and gap.layer != CLASS:
                    self.left_out[
                        f"some {ops[gap.layer]} layers: {gap.reason} in {gap.target or 'the suite'}"
                    ] = None
        for target in result.targets:
            earlier = self._targets.get(target.name)
            offloaded = {
                *(earlier.hardware_layers if earlier else ()),
                *map(ops.get, target.hardware_layers),
            }
            self._targets[target.name] = replace(
                target,
                hardware_layers=[op for op in OPERATORS if op in offloaded],
                cycles={},
                remarks=[text for text in target.remarks if not _PART.search(text)],
                leaves_reference_at=ops.get(target.leaves_reference_at or "")
                or (earlier and earlier.leaves_reference_at),
            )

    def result(self, complete: bool) -> Result:
        """Of checks that found nothing."""
        assert self._last is not None
        pairs = list(map(self._pair, self._pairs))
        complete &= all(pair.verdict == "equal" for pair in pairs)
        return replace(
            self._last,
            verdict="equal" if complete else "incomplete",
            suspects=[],
            inputs_from=f"generated, seed {self._last.seed}",
            inputs=self._inputs,
            inputs_run=self._inputs,
            targets=list(self._targets.values()),
            pairs=pairs,
            fuzzing=self.fuzzing,
        )

    def _pair(self, labels: tuple[str, str]) -> Pair:
        counts = self._counts[labels]
        layers = [
            LayerComparison(op, counts[op, "inputs"], 0, counts[op, "bytes"], 0, 1.0, 0.0, 0, None)
            for op in (*OPERATORS, CLASS)
            if counts[op, "inputs"] or op == CLASS
        ]
        compared = sum(layer.bytes_compared for layer in layers)
        return replace(
            self._pairs[labels],
            verdict="equal" if compared else "incomplete",
            bytes_compared=compared,
            not_compared=[],
            layers=layers,
        )
