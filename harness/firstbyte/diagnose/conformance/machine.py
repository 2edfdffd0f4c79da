"""The Hypothesis state machine that plays the host."""

from collections.abc import Callable, Iterable

from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, rule

from ...spi.build import Build
from ...spi.protocol import read_ram, write_ram
from ...spi.runs import Undefined
from .dialogue import POLL, WAIT, Dialogue, Mismatch, Step
from .scenarios import COMMANDS, LAUNCHES, Scenario, addresses, scenarios, spoiled

_SOME_COMMANDS = st.just([]) | st.lists(COMMANDS, max_size=3)


def host(
    build: Build, begin: Callable[[], Dialogue], note: Callable[[Mismatch], None]
) -> type[RuleBasedStateMachine]:
    class Host(RuleBasedStateMachine):
        def __init__(self) -> None:
            super().__init__()
            self.dialogue = begin()
            self.readback: list[bytes] = []

        def teardown(self) -> None:
            self.dialogue.link.close()

        def send(self, steps: Iterable[Step | bytes]) -> None:
            """Whatever the protocol leaves undefined stays unsent."""
            for step in steps:
                try:
                    self.dialogue.send(step if isinstance(step, Step) else Step(step))
                except Undefined:
                    continue
                except Mismatch as mismatch:
                    note(mismatch)
                    raise

        def settle(self) -> None:
            if any(state.run for state in self.dialogue.states):
                self.send([WAIT])

        @rule(scenario=scenarios(build), before=_SOME_COMMANDS, meanwhile=_SOME_COMMANDS)
        def load_and_run(
            self, scenario: Scenario, before: list[Step], meanwhile: list[Step]
        ) -> None:
            self.settle()
            self.readback = scenario.readback
            self.send([*scenario.setup, *before])
            self.run_again(scenario.launch, meanwhile)

        @rule(launch=LAUNCHES, meanwhile=_SOME_COMMANDS)
        def run_again(self, launch: bytes, meanwhile: list[Step]) -> None:
            self.send([launch, *meanwhile, WAIT, *self.readback])

        @rule(step=COMMANDS)
        def command(self, step: Step) -> None:
            self.send([step])

        @rule(times=st.integers(1, 3))
        def poll(self, times: int) -> None:
            self.send([POLL] * times)

        @rule(address=addresses(build), old=st.binary(min_size=1, max_size=8), data=st.data())
        def use_ram(self, address: int, old: bytes, data: st.DataObject) -> None:
            self.settle()
            new = write_ram(address, data.draw(st.binary(max_size=len(old))))
            back = read_ram(address, len(old))
            self.send([write_ram(address, old), data.draw(spoiled(new)), data.draw(spoiled(back))])

    return Host
