"""Assemble a .netasm source into the SPI engine's frames, or disassemble them."""

import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from dataclasses import asdict
from pathlib import Path

from ...errors import FirstbyteError, about
from ...formats import atomic, netasm
from ...formats.netasm.parser import parse_integer
from ...formats.netasm.source import DenseSource
from ...spi.build import Build
from ...spi.protocol import MAX_COUNT

_LIMITS = {
    "parallel": Build.parallel,
    "max_conn": Build.max_conn,
    "n_total": Build.n_total,
    "n_inputs": MAX_COUNT,
    "n_neurons": MAX_COUNT,
    "addr_width": 24,
}
_ADDRESSES = asdict(netasm.Addresses())


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE")
    parser.add_argument(
        "-d", "--disassemble", action="store_true", help="FILE holds frames, in hex or binary"
    )
    parser.add_argument(
        "-o",
        "--out",
        type=Path,
        metavar="FILE",
        help="write the binary format, or with -d the source (default: print a frame a line)",
    )
    parser.add_argument(
        "--weights", type=Path, metavar="FILE", help="also load these raw int8 weights and biases"
    )
    for title, metavar, form, defaults in [
        ("the engine's build", "N", "{}", _LIMITS),
        ("addresses (--out-base is also buffer A)", "ADDRESS", "0x{:06X}", _ADDRESSES),
    ]:
        group = parser.add_argument_group(title)
        for name, default in defaults.items():
            group.add_argument(
                f"--{name.replace('_', '-')}",
                type=_number,
                default=default,
                metavar=metavar,
                help=f"default: {form.format(default)}",
            )


def run(arguments: Namespace) -> int:
    build = Build(**{name: getattr(arguments, name) for name in _LIMITS})
    if arguments.disassemble:
        frames = netasm.read_frames(arguments.file)
        with about(arguments.file):
            text = netasm.disassemble(frames, build)
        _put(arguments, text, f"{text}\n".encode())
        return 0

    source, weights = netasm.read(arguments.file), b""
    if arguments.weights:
        if not isinstance(source, DenseSource):
            raise FirstbyteError(f"{arguments.file} holds its own weights. Leave out --weights.")
        weights = netasm.read_weights(arguments.weights, source)
    addresses = netasm.Addresses(**{name: getattr(arguments, name) for name in _ADDRESSES})
    with about(arguments.file):
        frames, regions = netasm.assemble(source, build, addresses, weights)
    _put(arguments, netasm.to_hex(frames), netasm.to_binary(frames))
    missing = {"the inputs"} if weights else {"the inputs", "the weights"}
    left = " and ".join(str(region) for region in regions if region.content in missing)
    print(f"Before the last frame, the host must write {left}.", file=sys.stderr)
    return 0


def _put(arguments: Namespace, text: str, data: bytes) -> None:
    if not (path := arguments.out):
        print(text, flush=True)
        return
    if path.resolve() in {
        given.resolve() for given in (arguments.file, arguments.weights) if given
    }:
        raise FirstbyteError(f"{path} is an input, and --out would overwrite it.")
    if path.is_file() and path.stat().st_size and (arguments.disassemble or not _is_frames(path)):
        raise FirstbyteError(f"{path} exists, and --out replaces only frames by frames.")
    atomic.write(path, data)


def _is_frames(path: Path) -> bool:
    try:
        return netasm.to_binary(netasm.read_frames(path)) == path.read_bytes()
    except FirstbyteError:
        return False


def _number(text: str) -> int:
    value = parse_integer(text)
    if value is None or value < 0 or (text[0] == "0" and text.isdecimal() and value):
        raise ArgumentTypeError(f"write {text!r} as a decimal with no leading 0, or after 0x")
    return value
