"""List the targets, what each supports, and whether its tools are installed."""

from argparse import ArgumentParser, Namespace
from collections.abc import Collection, Iterator

from ...errors import FirstbyteError, users_code
from ...model.layers import OPERATORS
from ...report.words import series, titled
from ...target import registry


def add_options(parser: ArgumentParser) -> None:
    pass


def run(arguments: Namespace) -> int:
    print("\n".join(titled((name, _describe(name)) for name in registry.names())))
    print("\nAdd your own with `firstbyte init KIND`.")
    return 0


def _describe(name: str) -> Iterator[str]:
    try:
        with users_code():
            target = registry.find(name)
            yield target.description or type(target).__name__
            if not target.fixed_model:
                types = f", in {series(target.dtypes)}" if target.dtypes else ""
                yield f"  runs {_operators(target.operators)}{types}"
            if target.layers:
                yield f"  shows {', '.join(target.layers)}"
            if target.own_arithmetic:
                yield f"  always rounds as {target.own_arithmetic}"
            elif target.arithmetics:
                yield f"  rounds as {', '.join(target.arithmetics)}"
            yield from (f"  uses {tool}" for tool in target.tools())
    except FirstbyteError as error:
        yield from f"  unavailable: {error}".splitlines()


def _operators(supported: Collection[str] | None) -> str:
    """By naming those that it has or those that it lacks, whichever are fewer."""
    lacking = [name for name in OPERATORS if supported is not None and name not in supported]
    if supported is None or not lacking:
        return "every operator"
    if len(lacking) < len(supported):
        return f"every operator but {', '.join(lacking)}"
    return ", ".join(supported)
