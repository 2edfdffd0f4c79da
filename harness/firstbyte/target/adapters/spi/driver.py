"""The C host driver of firmware_c/spi, with a link for its transfer function."""

import ctypes
from collections.abc import Callable
from ctypes import c_int, c_size_t, c_void_p
from pathlib import Path

import numpy as np

import firstbyte_firmware

from ....errors import TargetFailure
from ....model import Array
from ....spi.protocol import Selector
from ...cache import cached
from ...tools import CC

SOURCE = Path(firstbyte_firmware.__file__).parent / "spi" / "engine.c"

_TRANSFER = ctypes.CFUNCTYPE(c_int, c_void_p, c_void_p, c_size_t, c_void_p, c_void_p, c_size_t)
_FAILURES = {
    2: "STATUS showed neither done nor err before the polls ran out",
    3: "STATUS showed err, though the network is sound",
    4: "the program is damaged",
}


def compile_driver() -> Path:
    def build(folder: Path) -> None:
        CC("-std=c99", "-O2", "-fPIC", "-shared", SOURCE, "-o", folder / "lib.so")

    return cached("spi-driver", lambda: [CC.version, CC("-E", "-P", SOURCE)], build) / "lib.so"


class Driver:
    def __init__(self, library: Path, transfer: Callable[[bytes], bytes]) -> None:
        self._c, self._error = ctypes.CDLL(str(library)), list[BaseException]()

        def frame(_: int, head: int, head_size: int, send: int, receive: int, size: int) -> int:
            try:
                body = ctypes.string_at(send, size) if send else bytes(size)
                miso = transfer(ctypes.string_at(head, head_size) + body)
            except BaseException as error:  # it cannot pass through C
                self._error.append(error)
                return 1
            if receive:
                ctypes.memmove(receive, miso[head_size:], size)
            return 0

        self._spi = (_TRANSFER * 2)(_TRANSFER(frame))  # an fw_spi, whose context is NULL

    def call(self, command: str, *arguments: object) -> None:
        if result := getattr(self._c, f"fw_spi_{command}")(self._spi, *arguments):
            raise self._error.pop() if self._error else TargetFailure(_FAILURES[result])

    def set_bases(self, **registers: int) -> None:
        for name, value in registers.items():
            self.call("set_base", Selector[name.upper()], value)

    def write_ram(self, address: int, data: bytes) -> None:
        self.call("write_ram", address, data, c_size_t(len(data)))

    def read_ram(self, address: int, size: int) -> Array:
        return self._read("read_ram", size, address)

    def read_output(self, size: int) -> Array:
        return self._read("read_output", size)

    def _read(self, command: str, size: int, *arguments: int) -> Array:
        data = ctypes.create_string_buffer(size)
        self.call(command, *arguments, data, c_size_t(size))
        return np.frombuffer(data.raw, np.int8)
