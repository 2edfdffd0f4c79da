"""One sequence of frames, sent to the engine and to the model."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from ...spi.behaviour import State
from ...spi.protocol import BUSY, DONE, ERR, Op, Selector, hex_bytes, split

if TYPE_CHECKING:
    from ...target.adapters.spi import Link


class Step(NamedTuple):
    mosi: bytes
    stray_bits: int = 0
    """Of one more byte, which chip select cuts short."""
    repeated: bool = False

    def __str__(self) -> str:
        op, fields, _ = split(self.mosi)
        if op is Op.SET_BASE and fields[0] < len(Selector):
            words = [f"{op.name} {Selector(fields[0]).name.lower()} {fields[1]:X}"]
        elif self.mosi and Op(self.mosi[0]) is not op:
            words = [Op(self.mosi[0]).name, "cut short"]
        else:
            pairs = zip(op.payload.widths, fields, strict=True)
            words = [" ".join([op.name, *(f"{name} {value:X}" for name, value in pairs)])]
        words += [f"then {self.stray_bits} bits"] * bool(self.stray_bits)
        words += ["until busy falls"] * self.repeated
        return f"{hex_bytes(self.mosi):14}  ; {', '.join(words)}"


POLL = Step(Op.STATUS.frame(then=1))
WAIT = POLL._replace(repeated=True)
_PINS = {"data_ready_n": DONE, "irq_n": ERR}
"""Each is low while its bit of STATUS is set."""


@dataclass
class Coverage:
    sequences: int = 0
    frames: int = 0
    runs: int = 0
    faults: int = 0
    """Those runs that were of a faulty graph."""


class Mismatch(Exception):
    def __init__(self, steps: Sequence[Step], detail: str) -> None:
        self.steps, self.detail = list(steps), detail


class Dialogue:
    def __init__(self, link: "Link", start: State, polls: int, coverage: Coverage) -> None:
        self.link, self._polls, self._coverage = link, polls, coverage
        self.states = [start]
        self.steps: list[Step] = []

    def send(self, step: Step) -> None:
        """Raises Undefined with nothing sent, or Mismatch."""
        for attempt in range(self._polls):
            answers = [answer for state in self.states for answer in state.answers(step.mosi)]
            self.steps += [step] * (attempt == 0)
            idle = not any(state.run for state in self.states)
            levels = {pin: self.link.level(pin) for pin in _PINS if idle and step.mosi == POLL.mosi}
            miso = self.link.transfer(step.mosi, step.stray_bits)
            for place, byte in enumerate(miso):
                allowed = {expected[place] for expected, _ in answers}
                answers = [answer for answer in answers if answer[0][place] in (byte, None)]
                if not answers:
                    raise Mismatch(self.steps, _wrong_byte(step.mosi, place, byte, allowed))
            states = [state for _, state in answers]
            self.states = [state for n, state in enumerate(states) if state not in states[:n]]
            self._coverage.frames += 1
            if idle and (run := self.states[0].run):
                self._coverage.runs += 1
                self._coverage.faults += run.faults
            for pin, level in levels.items():
                if level == bool(miso[1] & _PINS[pin]):
                    detail = f"STATUS is right, but just before it {pin} was {level}"
                    raise Mismatch(self.steps, detail)
            if not (step.repeated and miso[1] & BUSY):
                return
        raise Mismatch(self.steps, f"busy is still high after {self._polls:,} polls")


def _wrong_byte(mosi: bytes, place: int, byte: int, allowed: set[int | None]) -> str:
    op, fields, rest = split(mosi)
    offset = place - (len(mosi) - len(rest))

    def spell(value: int) -> str:
        bits = [name for name, bit in [("busy", BUSY), ("done", DONE), ("err", ERR)] if value & bit]
        status = op is Op.STATUS and offset == 0
        return f"{value:02X}" + f" ({', '.join(bits) or 'idle'})" * status

    where = f"response byte {offset}" if offset >= 0 else f"MISO during request byte {place}"
    if op is Op.READ_RAM and 0 <= offset < fields[1]:
        where += f", from address {fields[0] + offset:06X},"
    expected = " or ".join(map(spell, sorted(value for value in allowed if value is not None)))
    return f"{where} is {spell(byte)}; expected {expected}"
