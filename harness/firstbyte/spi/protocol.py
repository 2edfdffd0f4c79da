"""The bytes of version 1: frames on the link, and records in RAM."""

from enum import IntEnum
from itertools import accumulate, pairwise

BUSY, DONE, ERR = 1, 2, 4
"""The bits of STATUS."""
DENSE, GRAPH = 1, 2
LINEAR, RELU = 0, 1
MAX_LAYERS = 255
MAX_COUNT = 0xFFFF
FLASH_OPCODES = range(0x40, 0x48)


class Record:
    """Unsigned big-endian fields, given by their widths in bytes."""

    def __init__(self, **widths: int) -> None:
        self.widths, self.size = widths, sum(widths.values())

    def pack(self, *values: int) -> bytes:
        """Each keeps its low bits, so that a negative one becomes two's complement."""
        pairs = zip(values, self.widths.values(), strict=True)
        return b"".join((int(value) % 256**width).to_bytes(width) for value, width in pairs)

    def unpack(self, data: bytes) -> list[int]:
        bounds = pairwise(accumulate(self.widths.values(), initial=0))
        return [int.from_bytes(data[start:end]) for start, end in bounds]


DENSE_DESCRIPTOR = Record(w_base=3, bias_addr=3, activation=1, n_inputs=2, n_neurons=2)
GRAPH_DESCRIPTOR = Record(conn_ptr=3, n_conn=2, out_id=2, activation=1, bias=1, reserved=2)
EDGE = Record(src_id=2, weight=1, reserved=1)
CONFIG = Record(
    ADDR_WIDTH=1, N_INPUTS=2, N_NEURONS=1, PARALLEL=1, DATA_WIDTH=1, VERSION=2, N_TOTAL=2, GRAPHS=1
)


class Op(IntEnum):
    NOP = 0x00
    WRITE_RAM = 0x01
    READ_RAM = 0x02
    RESET = 0x0F
    SET_BASE = 0x10
    SET_NET_TYPE = 0x11
    START = 0x20
    STATUS = 0x21
    READ_OUTPUT = 0x22
    RUN_NETWORK = 0x23
    READ_CONFIG = 0x30

    @classmethod
    def _missing_(cls, value: object) -> "Op":
        return cls.NOP

    @property
    def payload(self) -> Record:
        return _PAYLOADS.get(self, Record())

    def frame(self, *fields: int, then: bytes | int = 0) -> bytes:
        """`then` is the data to send, or the number of bytes to clock in."""
        return bytes([self]) + self.payload.pack(*fields) + bytes(then)


_PAYLOADS = {
    Op.WRITE_RAM: Record(addr=3, len=2),
    Op.READ_RAM: Record(addr=3, len=2),
    Op.SET_BASE: Record(selector=1, value=3),
    Op.SET_NET_TYPE: Record(type=1),
    Op.RUN_NETWORK: Record(num_layers=1),
}


class Selector(IntEnum):
    X_BASE = 0
    W_BASE = 1
    BIAS_ADDR = 2
    TABLE_BASE = 3
    BUF_A_BASE = 4
    BUF_B_BASE = 5
    ACTIVATION = 6
    N_INPUTS = 7
    N_NEURONS = 8
    NUM_NEURONS_GRAPH = 9
    N_OUT = 10


def write_ram(address: int, data: bytes) -> bytes:
    return Op.WRITE_RAM.frame(address, len(data), then=data)


def read_ram(address: int, length: int) -> bytes:
    return Op.READ_RAM.frame(address, length, then=length)


def set_bases(**registers: int) -> list[bytes]:
    return [Op.SET_BASE.frame(Selector[name.upper()], value) for name, value in registers.items()]


def split(frame: bytes) -> tuple[Op, list[int], bytes]:
    """A frame's command, its fields and what follows them. One cut short is a NOP."""
    if frame and len(frame) > (op := Op(frame[0])).payload.size:
        return op, op.payload.unpack(frame[1:]), frame[1 + op.payload.size :]
    return Op.NOP, [], frame[1:]


def signed(byte: int) -> int:
    return (byte ^ 128) - 128


def is_linear(activation: int) -> bool:
    return activation & 3 == LINEAR


def hex_bytes(data: bytes) -> str:
    return data.hex(" ").upper()
