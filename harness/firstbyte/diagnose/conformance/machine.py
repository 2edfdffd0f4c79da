"""The Hypothesis state machine that plays the host."""

from collections.abc import Callable, Iterable

from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, precondition, rule

from ...spi.build import Build
from ...spi.protocol import Op, Selector, read_ram, write_ram
from ...spi.runs import Undefined
from .commands import COMMANDS, INTERRUPTIONS, LAUNCHES, spoiled
from .dialogue import POLL, WAIT, Dialogue, Mismatch, Step
from .scenarios import Scenario, addresses, faulty_graphs, scenarios

_SOME_COMMANDS = st.lists(COMMANDS, max_size=3)
_NO_LAYERS = Op.RUN_NETWORK.frame(0)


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

        def load(self, scenario: Scenario) -> None:
            self.settle()
            self.send(scenario.setup)
            self.readback = scenario.readback

        def run(self, *steps: Step | bytes) -> None:
            self.send([*steps, WAIT, *self.readback])

        @initialize(scenario=scenarios(build), before=_SOME_COMMANDS)
        def first_run(self, scenario: Scenario, before: list[Step]) -> None:
            self.load_and_run(scenario, before)

        @rule(scenario=scenarios(build), before=_SOME_COMMANDS)
        def load_and_run(self, scenario: Scenario, before: list[Step]) -> None:
            self.load(scenario)
            self.run(*before, scenario.launch)

        @rule(scenario=scenarios(build))
        def run_with_other_n_inputs(self, scenario: Scenario) -> None:
            """Only START reads that register."""
            self.load_and_run(scenario, [Step(Op.SET_BASE.frame(Selector.N_INPUTS, 1))])

        @rule(scenario=scenarios(build))
        def interrupt(self, scenario: Scenario) -> None:
            for interruption in INTERRUPTIONS:
                self.load(scenario)
                self.run(scenario.launch, interruption)
                self.run(scenario.setup[0], scenario.launch)  # on fresh buffers
            self.run(Op.RESET.frame(), _NO_LAYERS)

        @rule(scenario=scenarios(build))
        def reset_and_run_while_done(self, scenario: Scenario) -> None:
            """RESET selects dense, where a run of no layers is done at once. It keeps the rest."""
            self.load(scenario)
            self.run(Op.RESET.frame(), _NO_LAYERS)
            self.run(_NO_LAYERS, scenario.setup[1], scenario.launch)

        @precondition(lambda _: build.graphs == 1)
        @rule(faulty=faulty_graphs(build), sound=scenarios(build), reset=st.booleans())
        def run_after_faults(self, faulty: list[Scenario], sound: Scenario, reset: bool) -> None:
            for scenario in faulty:
                self.load_and_run(scenario, [])
            self.send([POLL, *[Op.RESET.frame()] * reset])
            self.load_and_run(sound, [])

        @rule(launch=LAUNCHES, meanwhile=_SOME_COMMANDS)
        def run_again(self, launch: bytes, meanwhile: list[Step]) -> None:
            self.run(launch, *meanwhile)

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
