"""List the targets, what each supports, and whether its tools are installed."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from ...errors import FirstbyteError
from ...report.words import titled
from ...target import registry


def add_options(parser: ArgumentParser) -> None:
    pass


def run(arguments: Namespace) -> int:
    print("\n".join(titled((name, _describe(name)) for name in registry.names())))
    return 0


def _describe(name: str) -> Iterator[str]:
    try:
        target = registry.find(name)
        yield target.description or type(target).__name__
        declared = target.operators, target.dtypes, target.arithmetics
        if limits := "; ".join(", ".join(each) for each in declared if each):
            yield f"  supports {limits}"
        yield from (f"  uses {tool}" for tool in target.tools())
    except FirstbyteError as error:
        yield f"  unavailable: {error}"
