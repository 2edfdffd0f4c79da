"""Two arithmetics side by side, for the terminal."""

from ..diagnose.versus import Versus
from .words import count, table


def versus_text(versus: Versus) -> str:
    differing = sum(bool(layer.differing) for layer in versus.layers)
    undecided = any(layer.differing is None for layer in versus.layers)
    verdict = "may differ" if undecided else "never differ"
    if differing:
        verdict = f"differ in {count(differing, 'layer')}"
    rows = [
        [each.layer, "the rules differ, on too many inputs to try them all"]
        if each.differing is None
        else [each.layer, f"{each.differing:,} of {each.of:,}", each.example or ""]
        for each in versus.layers
    ]
    lines = ["", *table([["layer", "values that differ", "for example"], *rows])] if rows else []
    return "\n".join([f"On {versus.model}, {versus.a} and {versus.b} {verdict}.", *lines])
