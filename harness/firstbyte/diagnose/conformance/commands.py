"""Strategies for single frames, whole or spoiled."""

from hypothesis import strategies as st

from ...spi.protocol import CONFIG, DENSE, FLASH_OPCODES, GRAPH, Op, Selector
from .dialogue import POLL, Step

LAUNCHES = st.just(Op.START.frame()) | st.integers(0, 4).map(Op.RUN_NETWORK.frame)

INTERRUPTIONS = [
    Op.SET_NET_TYPE.frame(DENSE),
    Op.SET_NET_TYPE.frame(GRAPH),
    Op.START.frame(),
    Op.RUN_NETWORK.frame(1),
    Op.STATUS.frame(),
    Op.RESET.frame(),
]
"""All that can matter during a run."""

_UNKNOWN = [bytes([n]) for n in range(256) if Op(n) is Op.NOP and n not in FLASH_OPCODES]
_FRAMES = st.one_of(
    st.sampled_from([POLL.mosi, *INTERRUPTIONS]),
    LAUNCHES,
    st.integers(0, 255).map(Op.SET_NET_TYPE.frame),
    st.builds(Op.SET_BASE.frame, st.sampled_from(Selector), st.integers(0, 8)),
    st.just(Op.READ_CONFIG.frame(then=CONFIG.size)),
    st.just(Op.READ_OUTPUT.frame(then=4)),
    st.sampled_from(_UNKNOWN),
)
_STRAY_SELECTORS = st.builds(
    lambda high, low: Step(Op.SET_BASE.frame(max(len(Selector), high | low), 0x010101)),
    st.sampled_from([0x10, 0x20, 0x40, 0x80, 0]),
    st.sampled_from([Selector.BUF_A_BASE, Selector.X_BASE]),
)
"""Those that an engine which decodes too few bits would take for one that every run uses."""


@st.composite
def spoiled(draw: st.DrawFn, frame: bytes) -> Step:
    """The frame whole, or cut short at any bit, or with surplus bytes that look like commands."""
    match draw(st.sampled_from(["whole", "whole", "cut", "surplus"])):
        case "cut":
            length, stray_bits = divmod(draw(st.integers(0, 8 * len(frame) - 1)), 8)
            return Step(frame[:length], stray_bits)
        case "surplus":
            return Step(frame + draw(_FRAMES))
    return Step(frame)


COMMANDS = _FRAMES.flatmap(spoiled) | _STRAY_SELECTORS
