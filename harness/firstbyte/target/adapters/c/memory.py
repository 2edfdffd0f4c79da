"""Building arrays and structs in the test bench's memory."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from .connection import Connection, Verb
from .declarations import declarations


class Block(int):
    """An allocation's number. As a struct's member, it stands for a pointer to it."""


class Memory:
    def __init__(self, connection: Connection, pointer_size: int) -> None:
        self._connection, self._ffi = connection, declarations(pointer_size)
        self._count = 0

    def reserve(self, size: int, data: bytes = b"") -> Block:
        self._connection.send(Verb.KEEP, size, data=data)
        self._count += 1
        return Block(self._count - 1)

    def keep(self, data: bytes) -> Block:
        return self.reserve(len(data), data)

    def write(self, block: Block, data: bytes) -> None:
        self._connection.send(Verb.WRITE, block, data=data)

    def struct(self, c_type: str, members: Mapping[str, Any]) -> Block:
        """A member that is None, or left out, is 0. An array is kept, and pointed to."""
        pointers: dict[int, Block] = {}

        def without_pointers(members: Mapping[str, Any], *path: str) -> dict[str, Any]:
            plain = {}
            for name, value in members.items():
                if isinstance(value, np.ndarray):
                    value = self.keep(value.tobytes())
                if isinstance(value, Block):
                    pointers[self._ffi.offsetof(c_type, *path, name)] = value
                elif isinstance(value, dict):
                    plain[name] = without_pointers(value, *path, name)
                elif value is not None:
                    plain[name] = value
            return plain

        block = self.keep(
            self._ffi.buffer(self._ffi.new(f"{c_type} *", without_pointers(members)))[:]
        )
        for offset, target in pointers.items():
            self._connection.send(Verb.POINT, block, offset, target)
        return block
