"""A right design is never blamed in silence for how it was driven."""

import numpy as np
import pytest

import firstbyte

MODEL = firstbyte.Builder().input((16,)).reshape("copy", (16,)).build()
INPUT = np.arange(1, 17, dtype=np.int8)[None]
TABLE = """
[targets.mine.design]
sources = ["hdl/legacy.v"]
top = "legacy"
reset_active = "low"
[targets.mine.bus]
protocol = "wishbone-pipelined"
addresses = "byte"
address = 0x90000000
size = 4
"""
FIFO = """
    for (int i = 0; i < 16; i++) AT(uint8_t, 0x90000000) = in[i];
    for (int i = 0; i < 16; i++) out[i] = AT(uint8_t, 0x90000000) + AT(uint8_t, 0x90000002);
    out[0] += AT(uint8_t, 0x90000003) - 16;
"""
SLOW = "AT(uint8_t, 0x90000001) = in[0]; {} out[0] = AT(uint8_t, 0x90000001);"
DELAY = "for (volatile int i = 0; i < 50; i++);"
slow = pytest.mark.slow


def check(project, body, table=TABLE):
    return firstbyte.check(MODEL, INPUT, targets=["ref", project(body, table)], shrink=False)


def test_a_narrow_bus_and_a_divided_clock_work(project):
    assert check(project, FIFO)


@pytest.mark.parametrize("wait", [DELAY, 'for (int i = 0; i < 99; i++) __asm__("nop");'])
def test_a_delay_loop_can_take_time(project, wait):
    assert check(project, SLOW.format(wait), f"{TABLE}delay_cycles = 10")


@slow
def test_a_plain_store_is_not_blamed_for_the_read_that_gcc_needs(project):
    push = "{ *(uint8_t *)0x90000000 = in[i]; __sync_synchronize(); }"
    assert check(project, FIFO.replace("AT(uint8_t, 0x90000000) = in[i];", push))


@slow
def test_a_bit_field_that_cannot_be_read_back_gives_no_false_pass(project):
    body = """
        struct halves { uint8_t low : 4, high : 4; };
        AT(uint8_t, 0x90000001) = in[0];
        AT(struct halves, 0x90000001).high = 0;  /* too soon: the low half still reads as 0 */
        for (int i = 0; i < 200; i++) out[0] = AT(uint8_t, 0x90000001);
    """
    assert not check(project, body)


@slow
@pytest.mark.parametrize(
    ("body", "old", "new", "advice"),
    [
        (FIFO, "-pipelined", "", 'Set bus.protocol = "wishbone-pipelined"'),
        (FIFO, '"byte"', '"word"', 'Set bus.addresses = "byte"'),
        (FIFO, 'reset_active = "low"', "", 'Set design.reset_active = "low"'),
        (SLOW.format(DELAY), "", "", "Set bus.delay_cycles"),
        (SLOW.format(""), "", "", "right with 1,000 between a write and a read"),
    ],
    ids=["protocol", "addresses", "reset", "delay", "no wait"],
)
def test_the_setting_that_would_cure_it_is_named(project, body, old, new, advice):
    result = check(project, body, TABLE.replace(old, new))
    assert not result
    assert advice in str(result.pairs[0].causes)


def test_the_simulation_stops_after_the_last_wanted_layer(project):
    model = firstbyte.Builder().input((16,)).reshape("first", (16,)).reshape("copy", (16,)).build()
    body = 'FB_TAP("first", in, 16); while (in[0] == 2) AT(uint8_t, 0x90000002);'
    inputs = np.concatenate([INPUT, INPUT + 1])
    target = project(body, TABLE)
    assert firstbyte.check(model, inputs, targets=["ref", target], layers=["first"])
